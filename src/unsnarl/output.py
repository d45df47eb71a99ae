"""Writing results to a path, in the format that its extension names."""

import errno
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from unsnarl.errors import OutputError, UsageError
from unsnarl.formats import remote
from unsnarl.formats.export_tokens import strip_tokens
from unsnarl.formats.writers import (
    convokit,
    delimited,
    documents,
    jsonl,
    markdown,
    parquet,
    records,
    trees,
)
from unsnarl.formats.writers.atomic import atomic_file, atomic_folder, atomic_text, check_file
from unsnarl.formats.writers.tokens import safe_lines, stripped, without_tokens
from unsnarl.text.sizes import UNLIMITED, Limits
from unsnarl.types import Analyzed, Link, Receipt, first_of

Per = Literal["message", "conversation"]

STANDARD_OUTPUT = "-"
_FORMATS = {
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".csv": "CSV",
    ".tsv": "TSV",
    ".parquet": "Parquet",
    ".convokit": "ConvoKit",
    ".md": "Markdown",
    ".html": "HTML",
    "": "ConvoKit",
}
_HOLD_CONVERSATIONS = ("JSON Lines", "Markdown", "HTML")


def is_json_lines(path: str | Path) -> bool:
    return str(path) == STANDARD_OUTPUT or _FORMATS.get(_named(path).suffix.lower()) == "JSON Lines"


def check(path: str | Path, per: Per = "message", limits: Limits = UNLIMITED) -> None:
    """Raise now what `write` would raise later, so that no work is wasted on a bad path."""
    if per not in ("message", "conversation"):
        raise UsageError(f"--per is message or conversation, not {per!r}.")
    if limits and (per != "conversation" or _named(path).suffix.lower() == ".html"):
        raise UsageError(
            "A size cuts conversations into chunks. Give --per conversation too, and -o with a "
            ".jsonl or .md file."
        )
    if str(path) == STANDARD_OUTPUT:
        return
    name = _format(path)
    if per == "conversation" and name not in _HOLD_CONVERSATIONS:
        raise UsageError(
            f"--per conversation cannot be written as {name}. Name a .md or .jsonl file instead."
        )
    if name == "ConvoKit":
        if remote.is_url(path):
            raise UsageError("A ConvoKit corpus goes in a local folder. End a URL in .parquet/.")
        convokit.check(Path(path))
    elif name == "Parquet" and parquet.is_folder(path):
        parquet.check_parts(path)
    else:
        check_file(path)
    if name == "Parquet":
        parquet.check_arrow()


def write(
    results: Iterable[Analyzed],
    path: str | Path,
    *,
    per: Per = "message",
    receipt: Receipt | None = None,
    flush: bool = False,
    limits: Limits = UNLIMITED,
) -> None:
    """Write results to a file or a corpus folder, or as JSON Lines to standard output (`-`).

    Nothing at `path` changes until the last result is written. `receipt` is shown in the HTML
    report, and `flush` sends each line to standard output as soon as it is ready.
    """
    check(path, per, limits)
    if str(path) == STANDARD_OUTPUT or (name := _format(path)) == "JSON Lines":
        write_lines(_json_lines(results, per, limits), path, flush)
        return
    results = without_tokens(results)
    match name:
        case "CSV" | "TSV":
            with atomic_text(path) as text:
                delimited.write(results, text, "," if name == "CSV" else "\t")
        case "Parquet" if parquet.is_folder(path):
            with atomic_folder(path) as folder:
                parquet.write_parts(results, folder)
                parquet.check_parts(path)
        case "Parquet":
            with atomic_file(path) as file:
                parquet.write(results, file)
        case "ConvoKit":
            with atomic_folder(path) as folder:
                convokit.write(results, folder)
                # A run can take long enough for someone to have saved a file there.
                convokit.check(Path(path))
        case "Markdown":
            with atomic_text(path) as text:
                markdown.write(_conversations(results, limits, markdown.render), text)
        case "HTML":
            from unsnarl.report import render

            with atomic_text(path) as text:
                render(_linked(results), receipt or Receipt(), text)


def documents_of(results: Iterable[Analyzed], limits: Limits) -> Iterator[documents.Document]:
    """What `per="conversation"` writes as JSON Lines."""
    return map(documents.document, _conversations(without_tokens(results), limits, documents.text))


def check_records(path: str | Path) -> None:
    """Like `check`, for `write_records`."""
    if str(path) != STANDARD_OUTPUT:
        if _FORMATS.get(_named(path).suffix.lower()) not in ("JSON Lines", "CSV", "TSV"):
            raise UsageError(
                f"These results cannot be written as {_named(path).name}. Name a .jsonl file, or a "
                ".csv file, which a spreadsheet opens."
            )
        check_file(path)


def write_records(
    rows: Iterable[Mapping[str, Any]], path: str | Path, columns: Sequence[str] = ()
) -> None:
    """Like `write`, for results that are not messages. A table has `columns` even if empty."""
    check_records(path)
    rows = map(stripped, rows)
    if str(path) == STANDARD_OUTPUT or (name := _format(path)) == "JSON Lines":
        write_lines((jsonl.to_json(row) + b"\n" for row in rows), path, flush=False)
    else:
        with atomic_text(path) as text:
            records.write(rows, text, "," if name == "CSV" else "\t", columns)


def write_text(pieces: Iterable[str], path: str | Path) -> None:
    """Like `write`, for plain text. On standard output, each piece is sent when it is ready."""
    write_lines((strip_tokens(piece).encode(errors="replace") for piece in pieces), path)


def write_lines(lines: Iterable[bytes], path: str | Path, flush: bool = True) -> None:
    if str(path) == STANDARD_OUTPUT:
        _print(lines, flush)
    else:
        with atomic_file(path) as file:
            file.writelines(lines)


def _named(path: str | Path) -> Path:
    """Without a URL's query, which would hide the extension and may hold a secret."""
    return Path(remote.shown(path) if isinstance(path, str) else path)


def _format(path: str | Path) -> str:
    name = _FORMATS.get(_named(path).suffix.lower())
    if name is None:
        raise UsageError(
            f"Cannot tell which format to write from the name {_named(path).name}. "
            f"End it in one of {', '.join(filter(None, _FORMATS))}, or give - for standard output."
        )
    return name


def _json_lines(results: Iterable[Analyzed], per: Per, limits: Limits) -> Iterable[bytes]:
    if per == "message":
        return safe_lines(results)
    return (jsonl.to_json(document) + b"\n" for document in documents_of(results, limits))


def _conversations(
    results: Iterable[Analyzed], limits: Limits, render: Callable[[documents.Conversation], str]
) -> Iterable[documents.Conversation]:
    from unsnarl.insights import conversations

    whole = conversations(_linked(results))
    if not limits:
        return whole
    from unsnarl.insights.chunks import chunks

    return chunks(whole, limits, render)


def _linked(results: Iterable[Analyzed]) -> Iterator[Analyzed]:
    """Where no links were inferred, conversations are the ones that the platform recorded."""
    stream = iter(results)
    for result in stream:
        if first_of(Link, result.annotations):
            yield result
            continue
        for unlinked, place in trees.placed(chain([result], stream)):
            link = Link(place.parent or place.id, place.conversation, 1.0, 1.0, "recorded")
            yield Analyzed(unlinked.message, (*unlinked.annotations, link))


def _print(lines: Iterable[bytes], flush: bool) -> None:
    """Write bytes where that is possible, since a console's own encoding may not be UTF-8."""
    stream = sys.stdout
    binary = getattr(stream, "buffer", None)
    try:
        stream.flush()
        for line in lines:
            if binary is None:
                stream.write(line.decode())
            else:
                binary.write(line)
            if flush:
                stream.flush()
        stream.flush()
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. That is the caller's to handle, quietly.
        raise
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:
            raise BrokenPipeError from error  # That is how Windows reports one.
        raise OutputError(
            f"Cannot write to standard output: {error.strerror or error}. "
            "Check that the disk it leads to has room."
        ) from error
