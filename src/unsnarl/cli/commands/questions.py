"""The command that lists questions."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Literal

from unsnarl.cli.display import counted, printable, progress, show_receipt
from unsnarl.cli.options import (
    Inputs,
    Location,
    Models,
    Privacy,
    Reading,
    Workers,
    keywords,
    option,
    output_of,
)
from unsnarl.cli.runs import check_paths

if TYPE_CHECKING:
    from unsnarl.insights import Question


def questions(
    inputs: Inputs,
    /,
    *,
    status: Annotated[
        Literal["unanswered", "unknown", "answered", "solved", "all"],
        option("STATUS", "Which questions to list.", show_default=True),
    ] = "unanswered",
    output: Annotated[
        Location | None,
        output_of("A .csv, .tsv or .jsonl file. - is JSON Lines. Without it, a list to read."),
    ] = None,
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    models: Models = Models(),
    workers: Workers = None,
) -> None:
    from unsnarl.api import insights
    from unsnarl.formats.options import zone_named
    from unsnarl.insights.listing import COLUMNS, entry, record
    from unsnarl.output import write_records, write_text
    from unsnarl.types import Receipt

    check_paths(inputs, output)
    receipt, counts = Receipt(), Counter[str]()
    options = keywords(privacy, reading, models, workers=workers)

    def listed() -> Iterator[Question]:
        found = insights.questions(inputs, receipt=receipt, **options)
        # All the work is done before the first question comes.
        with progress("Working"):
            first = list(islice(found, 1))
        for question in chain(first, found):
            counts[question.status] += 1
            if status in (question.status, "all"):
                yield question

    zone = zone_named(reading.timezone)
    if output:
        write_records((record(question, zone) for question in listed()), output, COLUMNS)
    else:
        write_text((printable(entry(question, zone)) for question in listed()), "-")
    parts = "".join(f", {count:,} {name}" for name, count in counts.most_common())
    lines = [("Asked", counted(counts.total(), "question") + parts)]
    if counts["unknown"] and status == "unanswered":
        unknown = "The export ends too soon, or lacks a thread, to judge some: --status unknown"
        lines.append(("Note", unknown))
    show_receipt(receipt, *lines, output=output)
