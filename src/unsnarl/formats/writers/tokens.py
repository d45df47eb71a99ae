"""Keeps export tokens out of every output, whichever format they came in."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from unsnarl.formats.export_tokens import blank_tokens, strip_tokens
from unsnarl.formats.writers.jsonl import line, to_json
from unsnarl.formats.writers.strings import map_strings
from unsnarl.types import Analyzed


def without_tokens(results: Iterable[Analyzed]) -> Iterator[Analyzed]:
    """The results, with no token left in any field of a message or of an annotation."""
    return (_cleaned(result) if b"xox" in to_json(result) else result for result in results)


def safe_lines(results: Iterable[Analyzed]) -> Iterator[bytes]:
    """The same as JSON Lines. Looking in the line itself saves encoding each result twice."""
    for result in results:
        encoded = line(result)
        yield line(_cleaned(result)) if b"xox" in encoded else encoded


def stripped(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """The same for a plain record. One that has offsets keeps its lengths."""
    if b"xox" not in to_json(record):
        return record
    has_offsets = not {"start", "edits"}.isdisjoint(record)
    return map_strings(dict(record), blank_tokens if has_offsets else strip_tokens)


def _cleaned(result: Analyzed) -> Analyzed:
    # Annotations may point into the text by offset, so there its length must not change.
    return map_strings(result, blank_tokens if result.annotations else strip_tokens)
