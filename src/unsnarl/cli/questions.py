"""The command that lists questions."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from unsnarl.cli.chat import check_output
from unsnarl.cli.display import printable, say, show_receipt
from unsnarl.cli.options import Inputs, Models, Privacy, Reading

if TYPE_CHECKING:
    from unsnarl.insights import Question

_READING, _MODELS, _PRIVACY = Reading(), Models(), Privacy()


def questions(
    inputs: Inputs,
    /,
    *,
    output: Annotated[
        str | None,
        Parameter(
            name=["--output", "-o"],
            help="A .csv, .tsv or .jsonl file, or - for JSON Lines. By default, a list to read.",
        ),
    ] = None,
    status: Annotated[
        Literal["unanswered", "unknown", "answered", "solved", "all"],
        Parameter(help="Which questions to list.", show_default=True),
    ] = "unanswered",
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
) -> None:
    """List the questions that nobody answered."""
    from unsnarl.api import insights
    from unsnarl.formats.options import zone_named
    from unsnarl.insights.listing import COLUMNS, entry, record
    from unsnarl.output import check_records, write_records, write_text
    from unsnarl.types import Receipt

    if output:
        check_output(inputs, output, None)
        check_records(output)
    receipt, counts = Receipt(), Counter[str]()
    options = privacy.options() | reading.options() | models.options()

    def listed() -> "Iterator[Question]":
        for question in insights.questions(inputs, receipt=receipt, **options):
            counts[question.status] += 1
            if status in (question.status, "all"):
                yield question

    zone = zone_named(reading.timezone)
    if output:
        write_records((record(question, zone) for question in listed()), output, COLUMNS)
    else:
        write_text((printable(entry(question, zone)) for question in listed()), "-")
    show_receipt(receipt)
    parts = "".join(f", {count:,} {name}" for name, count in counts.most_common())
    say(f"Asked    {counts.total():,} question{'s' * (counts.total() != 1)}{parts}")
    if counts["unknown"] and status == "unanswered":
        say("Note     The export ends too soon, or lacks a thread, to judge some: --status unknown")
    if output not in (None, "-"):
        say(f"Wrote    {output}")
