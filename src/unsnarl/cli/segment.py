"""The command that cuts text, captions and chat into segments."""

from collections.abc import Iterable
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from unsnarl.cli import chat
from unsnarl.cli.display import say, show_receipt
from unsnarl.cli.options import Models, Privacy, Reading, Scheduler, Sizes, Unit, Workers
from unsnarl.errors import InputError, UsageError

if TYPE_CHECKING:
    from unsnarl.api.segmenting import Segmenter
    from unsnarl.types import Chapter, Receipt

_READING, _MODELS, _PRIVACY, _SIZES = Reading(), Models(), Privacy(), Sizes()
_RECORDS = (".jsonl", ".ndjson", ".csv", ".tsv")
_CAPTIONS = {"vtt", "srt"}


def segment(
    inputs: Annotated[list[str] | None, Parameter(name="INPUT")] = None,
    /,
    *,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    unit: Unit = None,
    granularity: Literal["coarse", "medium", "fine"] | float | None = None,
    threshold: float | None = None,
    sentences: str | None = None,
    lang: str | None = None,
    sizes: Sizes = _SIZES,
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Find where a new paragraph, section or topic begins.

    Parameters
    ----------
    inputs
        Text, Markdown, captions or any export. - is standard input.
    output
        .jsonl, .csv, .txt or .md; for captions also .vtt. - is JSON Lines on standard output.
        Without it, text gives paragraphed text and captions give a list of chapters.
    granularity
        A number above 1 gives more segments, and one below it fewer.
    threshold
        Cut where a gap's score, from 0 to 1, is above this.
    sentences
        In place of INPUT, a file whose lines are lists of pairs: a sentence and a label.
    lang
        The language whose abbreviations to expect, such as ru. By default it is detected.
    """
    from unsnarl.api.segmenting import Segmenter
    from unsnarl.types import Receipt

    if (sentences is None) == (not inputs):
        raise UsageError("Give either an INPUT or --sentences FILE. - is standard input.")
    choices: dict[str, Any] = {"unit": unit, "granularity": granularity, "threshold": threshold}
    segmenter = Segmenter(
        lang=lang,
        workers=workers,
        scheduler=scheduler,
        **choices,
        **asdict(sizes),
        **models.options(),
    )
    given = (f"--{k} {v}" for k, v in (choices | asdict(sizes)).items() if v and k != "tokenizer")
    described = " ".join([segmenter.describe()["segments"], *given]).replace("_", "-")
    receipt, options = (
        Receipt(models={"segments": described}),
        privacy.options() | reading.options(),
    )
    chat.check_output(inputs or [sentences or "-"], output or "-", None)
    if inputs:
        _segment(segmenter, inputs, output, options, receipt, titled=unit in ("section", "topic"))
    elif privacy != _PRIVACY:
        raise UsageError("--pseudonymize applies only to messages, and not to --sentences.")
    else:
        _label(segmenter, sentences or "-", output or "-", reading.encoding)
    show_receipt(receipt)
    if output not in (None, "-"):
        say(f"Wrote    {output}")


def _segment(
    segmenter: "Segmenter",
    inputs: list[str],
    output: str | None,
    options: Any,
    receipt: "Receipt",
    titled: bool,
) -> None:
    from msgspec.structs import asdict

    from unsnarl.api.reading import read
    from unsnarl.api.segmenting import read_text
    from unsnarl.formats import UnrecognizedError
    from unsnarl.formats.writers import chapters
    from unsnarl.output import write, write_records, write_text

    if len(inputs) == 1 and (text := read_text(inputs[0], options, receipt)) is not None:
        say(f"Read     {receipt.sources.popitem()[0]} as text")
        kind = _kind(output, ".txt", ".md")
        if kind == ".md" and titled:
            write_text(chapters.titled(list(segmenter.segments(text))), output or "-")
        elif kind:
            write_text(chapters.paragraphs(segmenter.split_text(text)), output or "-")
        else:
            write_records(map(asdict, segmenter.segments(text)), output or "-")
        return
    messages = read(inputs, receipt=receipt, **options)
    # The formats are known once the first message has come.
    try:
        first = list(islice(messages, 1))
    except UnrecognizedError as error:
        raise InputError(f"{error} Plain text is cut one file at a time.") from None
    if _CAPTIONS.issuperset(", ".join(receipt.sources.values()).split(", ")):
        _write_chapters(segmenter.chapters(chain(first, messages)), output)
    else:
        chat.check_output(inputs, output or "-", "message")
        write(segmenter.messages(chain(first, messages)), output or "-", receipt=receipt)


def _write_chapters(found: "Iterable[Chapter]", output: str | None) -> None:
    from msgspec.structs import asdict

    from unsnarl.formats.writers import chapters
    from unsnarl.output import write_records, write_text

    writers = {".txt": chapters.listing, ".md": chapters.transcript, ".vtt": chapters.track}
    if kind := _kind(output, *writers):
        write_text(writers[kind](found), output or "-")
    else:
        write_records(map(asdict, found), output or "-")


def _label(segmenter: "Segmenter", source: str, output: str, encoding: str | None) -> None:
    from unsnarl.formats.sentences import read_sentences, to_line
    from unsnarl.output import write_lines

    if output != "-" and Path(output).suffix.lower() not in _RECORDS[:2]:
        raise UsageError("--sentences writes JSON Lines. Name a .jsonl file, or give -o -.")
    documents = ([text for text, _ in rows] for _, rows in read_sentences(source, encoding))
    write_lines((to_line(texts, segmenter.labels(texts)) for texts in documents), output)


def _kind(output: str | None, *for_people: str) -> str | None:
    """Which kind of text to write, or None for records."""
    suffix = for_people[0] if output is None else Path(output).suffix.lower()
    if output != "-" and suffix not in (*_RECORDS, *for_people):
        kinds = ", ".join([*for_people, *_RECORDS])
        raise UsageError(f"These segments cannot be written to {output}. End it in one of {kinds}.")
    return suffix if suffix in for_people else None
