"""Documents as lines of `[[sentence, label], ...]`, where 1 opens a segment."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import DamagedError
from unsnarl.formats.files import list_files
from unsnarl.formats.writers.jsonl import to_json

_SHAPE = 'Each line is one document: [["A sentence.", 1], ["The next.", 0]].'
_OPENING = re.compile(r"\s*\[\s*[\[\]]")

Labelled = list[tuple[str, Any]]


def json_lines(source: str | Path, encoding: str | None = None) -> Iterator[tuple[str, Any]]:
    """Each line's position and value. None is skipped, which would shift all later results."""
    with ExitStack() as stack:
        for file in list_files(source, encoding, stack)[0]:
            for number, line in enumerate(file.lines(file.encoding), 1):
                if line.strip("\ufeff\x1a \t"):
                    position = f"{file.name}, line {number}"
                    try:
                        yield position, jsonio.loads(line, position)
                    except DamagedError as error:
                        raise InputError(f"{position}: {error}. {_SHAPE}") from None


def read_sentences(
    source: str | Path, encoding: str | None = None
) -> Iterator[tuple[str, Labelled]]:
    """Each document's position and sentences. A bare sentence has the label None."""
    for position, document in json_lines(source, encoding):
        match document:
            case list():
                yield position, [_labelled(entry, position) for entry in document]
            case _:
                raise InputError(f"{position}: this is not a list of sentences. {_SHAPE}")


def holds_sentences(path: Path, encoding: str | None = None) -> bool:
    with ExitStack() as stack:
        files, is_folder = list_files(path, encoding, stack)
        return not is_folder and _OPENING.match(files[0].head) is not None


def to_line(sentences: Iterable[str], labels: Iterable[int]) -> bytes:
    return to_json(list(zip(sentences, labels, strict=True))) + b"\n"


def _labelled(entry: Any, position: str) -> tuple[str, Any]:
    if isinstance(entry, str):
        return entry, None
    if isinstance(entry, list) and len(entry) in (1, 2) and isinstance(entry[0], str):
        return entry[0], entry[1] if entry[1:] else None
    raise InputError(f"{position}: {str(entry)[:40]} is not a sentence with a label. {_SHAPE}")
