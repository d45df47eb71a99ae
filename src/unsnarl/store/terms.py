"""Text to search terms. Doing it here makes both databases agree, and every query plain text."""

import re
import unicodedata
from functools import lru_cache
from itertools import pairwise

#: Raise it when `terms` changes.
VERSION = 1
_LONGEST = 60

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_VOWEL_MARKS = "\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0981-\u0dff\u0e31-\u0e4e"
_WORD = re.compile(
    rf"(?:[^\W_{_UNSPACED}]|[{_VOWEL_MARKS}])+(?:\+\+|#(?!\w))?"
    rf"|[{_UNSPACED}\u2600-\u27bf\U0001f000-\U0001faff]"
)
_ENDING = re.compile(
    r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)$"
    r"|(?<=[а-я]{3})(?:[ая]ми|[ое]го|[ое]му|[ыи]ми?|[аяыи]х|[ое][вйм]|[аяуюое][яюе]|[ыи][йе]"
    r"|[аяуюоеыиь])$"
)


def terms(text: str) -> list[str]:
    """Each word without its ending, and each pair of words that no space parts.

    >>> terms("Can't build C++ drivers: foo-bar")
    ['can', 't', 'can_t', 'build', 'c++', 'driver', 'foo', 'bar', 'foo_bar']
    """
    chunks = dict.fromkeys(_folded(text).split())
    return list(dict.fromkeys(term for chunk in chunks for term in _chunk_terms(chunk)))


def words(text: str) -> list[str]:
    return _WORD.findall(_folded(text))


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u0305\u0307-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    return _short_chunk_terms(chunk) if len(chunk) < 30 else _short_chunk_terms.__wrapped__(chunk)


@lru_cache(maxsize=50_000)
def _short_chunk_terms(chunk: str) -> tuple[str, ...]:
    stems = [_ENDING.sub("", word[:_LONGEST]) for word in _WORD.findall(chunk)]
    return *stems, *map("_".join, pairwise(stems))
