"""What people see on standard error: receipts, progress and errors."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from unsnarl.types import Receipt

#: Takes a stage's name, how much of it is done, and how much there is, or 0 if that is unknown.
Progress = Callable[[str, int, int], None]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text from the input is shown too, and must not be able to drive the terminal."""
    return _CONTROL.sub("?", text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def note(heading: str, text: str) -> None:
    """One line of a receipt."""
    say(f"{heading:8} {text}")


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'s' * (number != 1)}"


def show_receipt(receipt: Receipt, *more: tuple[str, str], output: str | None = None) -> None:
    """`more` are the command's own lines."""
    for heading, text in (*receipt.lines(), *more):
        note(heading, text)
    note_output(output)


def note_output(output: str | None) -> None:
    if output and output != "-":
        from unsnarl.formats.remote import shown

        note("Wrote", shown(output))


@contextmanager
def progress(stage: str, output: str | None = None) -> Iterator[Progress]:
    """A bar, if someone is watching and the results are not on their way to the same screen."""
    if not sys.stderr.isatty() or (output == "-" and sys.stdout.isatty()):
        yield lambda stage, done, total: None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = [
        bars.TextColumn("{task.description}"),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[count]}"),
        bars.TimeElapsedColumn(),
    ]
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(stage, total=None, count="")

        def show(stage: str, done: int, total: int) -> None:
            count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
            bar.update(task, description=stage, completed=done, total=total or None, count=count)

        yield show


def counting[T](results: Iterable[T], receipt: Receipt, show: Progress) -> Iterator[T]:
    for done, result in enumerate(results):
        if done % 256 == 0:
            show("Working", done, receipt.total)
        yield result
