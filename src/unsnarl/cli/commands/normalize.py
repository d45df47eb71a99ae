"""The command that puts text, or the messages of an export, into standard spelling."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from unsnarl.cli.display import counting, note, progress, show_receipt
from unsnarl.cli.options import (
    Lang,
    Live,
    Location,
    Models,
    Privacy,
    Reading,
    Spelling,
    Workers,
    inputs_of,
    keywords,
    option,
    output_of,
)
from unsnarl.cli.runs import check_paths, run_on_messages, write_rows
from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from unsnarl.types import Receipt


def normalize(
    inputs: Annotated[
        list[Location] | None, inputs_of("A file of plain text, or exports. No INPUT or")
    ] = None,
    /,
    *,
    tokens: Annotated[
        Location | None,
        option("FILE", 'In place of INPUT: lines of {"input": [tokens]}.', allow_config=False),
    ] = None,
    output: Annotated[
        Location | None,
        output_of(
            "A .txt file for text, or any output of analyze. - is JSON Lines with the edits. "
            "Without it, text in gives text out."
        ),
    ] = None,
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    lang: Lang = None,
    models: Models = Models(),
    live: Live = False,
    spelling: Spelling = Spelling(),
    workers: Workers = None,
) -> None:
    from unsnarl.api import normalizing, plain
    from unsnarl.api.analysis import analyze
    from unsnarl.types import Receipt

    if tokens is not None and inputs:
        raise UsageError("Give either an INPUT or --tokens FILE.")
    choices = keywords(models, spelling, lang=lang, workers=workers)
    how: Any = keywords(privacy, reading)
    receipt = Receipt()
    if lang and not models.model and not normalizing.has_model(lang):
        note("Note", f"No model knows {lang}. `unsnarl models` lists those that there are")
    if tokens is not None:
        check_paths([tokens], output)
        options = plain.options_for_text("--tokens takes each line as it is", how)
        rows = normalizing.normalize_token_file(tokens, options, receipt, **choices)
        write_rows(rows, receipt, output or "-")
        return
    with ExitStack() as stack:
        sources = plain.rereadable(inputs or ["-"], stack)
        if lines := plain.text_lines(sources, reading.keywords(), receipt, stack):
            check_paths(sources, output)
            _write_text(lines, output, receipt, choices | privacy.keywords())
        else:
            work = partial(analyze, tasks=["normalize"])
            run_on_messages(work, sources, how | choices | {"live": live}, output or "-")


def _write_text(
    lines: Iterator[list[str]], output: str | None, receipt: Receipt, options: dict[str, Any]
) -> None:
    from unsnarl.api.normalizing import normalize_lines
    from unsnarl.output import write, write_text

    as_text = output is None or output.lower().endswith(".txt")
    batches = normalize_lines(lines, keep_ends=as_text, receipt=receipt, **options)
    with progress("Working", output or "-") as show:
        if as_text:
            pieces = ("".join(line.normalized for line in batch) for batch in batches)
            write_text(pieces, output or "-")
        else:
            results = counting(chain.from_iterable(batches), receipt, show)
            write(results, output or "-", receipt=receipt, flush=True)
    # A filter speaks up only if it had to guess.
    if output or receipt.guesses:
        show_receipt(receipt, output=output)
