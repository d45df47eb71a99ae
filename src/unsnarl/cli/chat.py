"""The commands that take chat and write it out again, with or without results."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unsnarl.cli.display import say, show_receipt, with_progress
from unsnarl.cli.options import (
    Inputs,
    Lang,
    Live,
    Models,
    Output,
    Per,
    Privacy,
    Reading,
    Scheduler,
    Sizes,
    Spelling,
    Workers,
)
from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from unsnarl.types import Analyzed, Receipt

REPORT = "unsnarl-report.html"
_READING, _MODELS, _PRIVACY = Reading(), Models(), Privacy()
_SIZES, _SPELLING = Sizes(), Spelling()


def analyze(
    inputs: Inputs,
    /,
    *,
    output: Output = REPORT,
    per: Per = "message",
    sizes: Sizes = _SIZES,
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    live: Live = False,
    lang: Lang = None,
    spelling: Spelling = _SPELLING,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Run every analysis on an export, and write a report."""
    options = privacy.options() | reading.options() | models.options() | spelling.options()
    options |= {"lang": lang, "workers": workers, "scheduler": scheduler}
    run_analyses(None, inputs, output, per, live, options, sizes)


def threads(
    inputs: Inputs,
    /,
    *,
    output: Output = "-",
    per: Per = "message",
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    live: Live = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Find the message that each one answers, and its conversation."""
    options = privacy.options() | reading.options() | models.options()
    options |= {"workers": workers, "scheduler": scheduler}
    run_analyses(["threads"], inputs, output, per, live, options)


def convert(
    inputs: Inputs,
    /,
    *,
    output: Output = "-",
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
) -> None:
    """Write an export's messages in another format, with no analysis."""
    from unsnarl.api.reading import read
    from unsnarl.types import Analyzed, Receipt

    check_output(inputs, output, "message")
    receipt = Receipt()
    messages = read(inputs, receipt=receipt, **privacy.options(), **reading.options())
    write_results(map(Analyzed, messages), output, "message", receipt)


def demo(*, output: Output = REPORT) -> None:
    """Write a report on a bundled sample of chat."""
    from unsnarl.api.analysis import SAMPLE

    analyze([str(SAMPLE)], output=output)


def run_analyses(
    tasks: Sequence[str] | None,
    inputs: list[str],
    output: str,
    per: Per,
    live: bool,
    options: dict[str, Any],
    sizes: Sizes = _SIZES,
) -> None:
    from unsnarl.api import analysis
    from unsnarl.text.sizes import Limits
    from unsnarl.types import Receipt

    check_output(inputs, output, per)
    limits, receipt = Limits(**asdict(sizes)), Receipt()
    results = analysis.analyze(inputs, tasks, live=live, receipt=receipt, **options)
    write_results(results, output, per, receipt, flush=live, limits=limits)


def check_output(inputs: list[str], output: str, per: Per | None) -> None:
    """`per` is None where the results are not messages."""
    from unsnarl.output import check

    if per:
        check(output, per)
    if Path(output).exists() and any(Path(i).exists() and Path(i).samefile(output) for i in inputs):
        raise UsageError(f"{output} is one of the inputs. Write to another file.")


def write_results(
    results: "Iterable[Analyzed]", output: str, per: Per, receipt: "Receipt", **how: Any
) -> None:
    from unsnarl.output import write

    if output != "-" or not sys.stdout.isatty():
        results = with_progress(results, receipt)
    write(results, output, per=per, receipt=receipt, **how)
    show_receipt(receipt)
    if output != "-":
        say(f"Wrote    {output}")
