"""Keys under which different spellings of a word meet, and what sets two spellings apart."""

import re
import unicodedata
from zlib import crc32

from rapidfuzz.distance import Postfix, Prefix

#: Nothing longer is a misspelt word, and the limit keeps the work on each token constant.
MAX_LENGTH = 32
#: Stands for the start and the end of a post.
EDGE = "^"

TRIPLE = re.compile(r"([^\W\d])\1\1")
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]*)*")
_REPEATS = re.compile(r"(.)(?=\1)")
_MARKS = re.compile("[\u0300-\u036f]")
_PLAIN = {"ı": "i", "đ": "dj", "ø": "o", "æ": "ae", "ß": "ss"}
_LATER_VOWELS = re.compile(r"[aeiouy](?<=\w.)")
_SOUNDS = (
    {"ph": "f", "gh": "", "ce": "s", "ci": "s", "ng": "n"}
    | {"v": "f", "c": "k", "q": "k", "d": "t", "z": "s", "x": "ks", "h": "", "w": ""}
    | {"1": "on", "2": "to", "4": "for", "8": "at"}
)


def lowered(token: str) -> str:
    return token.lower() if token.isascii() else token.replace("İ", "i").replace("’", "'").lower()


def is_word(token: str) -> bool:
    return len(token) <= MAX_LENGTH and (
        token.isalpha() or (not token.isdigit() and bool(_WORD.fullmatch(token)))
    )


def looks_spoken(word: str) -> bool:
    """Drawn out, as "sooo" is, or clipped, as "goin" is."""
    return word.endswith("in") or bool(TRIPLE.search(word))


def as_neighbour(word: str) -> str:
    """What a lower-case token counts as in context: all links are alike, as are all numbers."""
    if is_word(word) or not word:
        return word
    if word[0].isdigit():
        return "0"
    return "/" if word[0].isalpha() else word[0]


def number(text: str) -> int:
    """A hash that is the same in every process."""
    return crc32(text.encode(errors="replace"))


def folded(text: str) -> str:
    """Without accents, apostrophes and repeats. Like the next two, it takes many lines at once.

    >>> folded("cafééé"), skeleton(folded("tomorrow")), sound("gr8") == sound("great")
    ('cafe', 'tmrw', True)
    """
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFD", _replaced(text, _PLAIN)))
    return _REPEATS.sub("", text.replace("'", ""))


def core(word: str) -> str:
    """What is left of a drawn-out word, or of laughter, however long it goes on.

    >>> core("plsss"), core("jajajjaja") == core("ajajaj")
    ('pls', True)
    """
    plain = folded(word)
    return "*" + "".join(sorted(set(plain))) if len(plain) >= 2 * len(set(plain)) else plain


def skeleton(text: str) -> str:
    return _LATER_VOWELS.sub("", text)


def sound(text: str) -> str:
    return skeleton(_replaced(text, _SOUNDS))


def _replaced(text: str, changes: dict[str, str]) -> str:
    """On a whole lexicon, this is many times quicker than `str.translate`."""
    for old, new in changes.items():
        text = text.replace(old, new)
    return text


def difference(word: str, other: str) -> tuple[int, str, str]:
    """Where two spellings part, and what each has until they agree again.

    >>> difference("goin", "going"), difference("wat", "what")
    ((4, '', 'g'), (1, '', 'h'))
    """
    start = Prefix.similarity(word, other)
    word, other = word[start:], other[start:]
    shared = Postfix.similarity(word, other)
    return start, word[: len(word) - shared], other[: len(other) - shared]
