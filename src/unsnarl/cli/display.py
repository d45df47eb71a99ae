"""What people see on standard error: receipts, progress and errors."""

import re
import sys
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from unsnarl.types import Receipt

_T = TypeVar("_T")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from the input is shown too, and must not be able to drive the terminal."""
    return _CONTROL.sub("?", text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def show_receipt(receipt: "Receipt") -> None:
    if receipt.sources:
        for source, kind in receipt.sources.items():
            say(f"Read     {source} as {kind}")
        counts = {
            "message": receipt.messages,
            "system row": receipt.system,
            "repeat": receipt.repeats,
            "skipped row": sum(receipt.skipped.values()),
        }
        say("Found    " + ", ".join(f"{n:,} {what}{'s' * (n != 1)}" for what, n in counts.items()))
    sections = {
        "Left out": [f"{count:,}: {reason}" for reason, count in receipt.left_out.items()],
        "Skipped": [f"{count:,}: {reason}" for reason, count in receipt.skipped.items()],
        "  at": receipt.skipped_at,
        "Guessed": receipt.guesses,
        "Note": receipt.notes,
        "Model": [f"{task}: {model}" for task, model in receipt.models.items()],
    }
    for heading, lines in sections.items():
        for line in lines:
            say(f"{heading:9}{line}")


def with_progress(results: Iterable[_T], receipt: "Receipt") -> Iterator[_T]:
    """Show a progress bar, if someone is watching."""
    if not sys.stderr.isatty():
        yield from results
        return
    from rich import progress
    from rich.console import Console

    columns = [
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,} messages"),
        progress.TimeElapsedColumn(),
    ]
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=None)
        for done, result in enumerate(results):
            if done % 256 == 0:
                bar.update(task, description="Working", completed=done, total=receipt.total or None)
            yield result
