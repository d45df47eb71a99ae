"""The command that puts text, or the messages of an export, into standard spelling."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from cyclopts import Parameter

from unsnarl.cli.chat import check_output, run_analyses
from unsnarl.cli.display import say, show_receipt
from unsnarl.cli.options import Lang, Live, Models, Privacy, Reading, Spelling, Workers
from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from unsnarl.api.reading import Options
    from unsnarl.formats import base
    from unsnarl.types import Receipt

_READING, _MODELS, _PRIVACY, _SPELLING = Reading(), Models(), Privacy(), Spelling()
_FOR_TEXT = ("format", "encoding", "strict", "include_system", "include_private")


def normalize(
    inputs: Annotated[list[str] | None, Parameter(name="INPUT")] = None,
    /,
    *,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    tokens: str | None = None,
    lang: Lang = None,
    spelling: Spelling = _SPELLING,
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    live: Live = False,
    workers: Workers = None,
) -> None:
    """Put noisy text into standard spelling: "c u tmrw" becomes "see you tomorrow".

    Parameters
    ----------
    inputs
        A file of plain text, or exports. By default, standard input.
    output
        A .txt file for text, or any output of analyze. - is JSON Lines with the edits. By
        default, text in gives text out.
    tokens
        A file with lines of {"input": [tokens]}, to read in place of INPUT.
    """
    from unsnarl import registry
    from unsnarl.api.reading import read_options
    from unsnarl.formats import BUILT_IN, base, plain
    from unsnarl.models import BUNDLED
    from unsnarl.text.language import language_code
    from unsnarl.types import Receipt

    choices = models.options() | spelling.options() | {"lang": lang, "workers": workers}
    receipt = Receipt()
    state = base.Reading(read_options(cast("Options", reading.options())), receipt)
    if lang and not models.model and not (BUNDLED / language_code(lang)).is_dir():
        say(f"Note     No model knows {lang}. `unsnarl models` lists those that there are")
    if tokens is not None:
        if inputs or privacy != _PRIVACY:
            raise UsageError("--tokens takes no INPUT and no --pseudonymize. Leave them out.")
        _tokens(tokens, output or "-", state, choices)
        return
    with ExitStack() as stack:
        sources = [_rereadable(source, stack) for source in inputs or ["-"]]
        formats = [*registry.formats(), *BUILT_IN]
        lines = plain.open_lines(sources[0], formats, state, stack) if len(sources) == 1 else None
        if lines is None:
            options = privacy.options() | reading.options() | choices
            run_analyses(["normalize"], sources, output or "-", "message", live, options)
            return
        for name, value in reading.options().items():
            if value and name not in _FOR_TEXT:
                raise UsageError(f"This input is plain text, so it has no use for {name}.")
        as_text = output is None or output.lower().endswith(".txt")
        check_output(sources, output or "-", None if as_text else "message")
        _text(lines, output or "-", as_text, receipt, privacy, choices)


def _text(
    lines: Iterator[list[str]],
    output: str,
    as_text: bool,
    receipt: "Receipt",
    privacy: Privacy,
    choices: dict[str, Any],
) -> None:
    """Nothing looks ahead, so that a file gives the same result as a pipe."""
    from itertools import chain, count

    from unsnarl.api.reading import read
    from unsnarl.loading import Plan
    from unsnarl.output import write, write_text
    from unsnarl.types import Message, Normalized

    plan, numbers = Plan(["normalize"], live=True, **choices), map(str, count(1))
    receipt.models.update(plan.describe())

    def messages(batch: list[str]) -> list[Message]:
        receipt.messages += len(batch)
        texts = batch if as_text else (line.removesuffix("\n").removesuffix("\r") for line in batch)
        return [Message(id=next(numbers), text=text) for text in texts]

    batches: Iterator[list[Message]] = map(messages, lines)
    if privacy != _PRIVACY:
        masked = read(chain.from_iterable(batches), receipt=receipt, **privacy.options())
        batches = ([message] for message in masked)
    results = map(plan.pipeline().feed, batches)
    if as_text:
        write_text(
            ("".join(r.get(Normalized).normalized for r in each) for each in results), output
        )
    else:
        write(chain.from_iterable(results), output, receipt=receipt, flush=True)
    # A filter speaks up only if it had to guess.
    if output != "-" or not as_text or receipt.guesses:
        _conclude(receipt, output)


def _tokens(source: str, output: str, reading: "base.Reading", choices: dict[str, Any]) -> None:
    from itertools import tee

    from unsnarl.api.normalizing import normalize_tokens
    from unsnarl.formats.token_lists import read_token_lists
    from unsnarl.output import write_records

    check_output([source], output, None)
    records, again = tee(read_token_lists(source, reading))
    forms = normalize_tokens((each["input"] for each in again), receipt=reading.receipt, **choices)
    write_records((r | {"output": f} for r, f in zip(records, forms, strict=True)), output)
    _conclude(reading.receipt, output)


def _conclude(receipt: "Receipt", output: str) -> None:
    show_receipt(receipt)
    if output != "-":
        say(f"Wrote    {output}")


def _rereadable(source: str, stack: ExitStack) -> str:
    """A named pipe would be spent by finding out what it holds."""
    from tempfile import TemporaryDirectory

    if source == "-" or not Path(source).is_fifo():
        return source
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="unsnarl-")), Path(source).name)
    with Path(source).open("rb") as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file)
    return str(copy)
