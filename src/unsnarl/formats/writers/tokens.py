"""Removing export tokens: a file link in a Slack export opens that file for anyone who has it."""

import re
from collections.abc import Iterable, Iterator

from unsnarl.formats.writers.jsonl import to_json
from unsnarl.formats.writers.strings import map_strings
from unsnarl.types import Analyzed

_AND = r"(?:&amp;|&|%26)"
_PARAMETER = r"\w{1,20}(?:=|%3D)xox[a-z](?:\.xox[a-z])?-[\w%-]+"
_TOKEN = re.compile(
    rf"(?<=\?){_PARAMETER}{_AND}|(?:\?(?!{_PARAMETER}{_AND})|%3F|{_AND}){_PARAMETER}",
    re.IGNORECASE | re.ASCII,
)


def without_tokens(results: Iterable[Analyzed]) -> Iterator[Analyzed]:
    """The results, with no token left in any field of a message or of an annotation."""
    for result in results:
        if b"xox" in to_json(result):
            # Annotations may point into the text by offset, so there its length must not change.
            yield map_strings(result, _blank if result.annotations else _strip)
        else:
            yield result


def _strip(text: str) -> str:
    return _TOKEN.sub("", text)


def _blank(text: str) -> str:
    return _TOKEN.sub(lambda token: re.sub(r"[^?&]", "_", token[0]), text)
