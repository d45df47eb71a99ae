"""Text as pieces of words, so that a name is found however it is cased, accented or joined."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote

#: Commonest first. `training/ordinary_words.py` counts them.
ORDINARY_WORDS = Path(__file__).with_name("ordinary_words.txt")
_VERY_COMMON = 200
# Words of chat that the counting misses, as they open a sentence or have a capital.
_CHAT_WORDS = "hi hey hello thanks thx ok okay yes yeah yep nope lol hmm oh ah atm whatsapp"

#: Thai, Japanese, Chinese and Korean, in which no space marks the end of a name.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_LOWER = rf"(?:[^\W\d_A-Z{UNSPACED}]+|[{_MARKS}]|%[89A-F][0-9A-F])"
_PIECE = re.compile(rf"%[0-7][0-9A-Fa-f]|([A-Z]*+{_LOWER}++|[A-Z]+|\d+|[{UNSPACED}])")
_ACCENT = re.compile("[\u0300-\u036f]")


def pieces(text: str) -> list[tuple[str, int, int]]:
    """Each run of letters or of digits, folded, with its start and end.

    >>> [piece for piece, _, _ in pieces("TomásQuillar_99%20Ren%C3%A9")]
    ['tomas', 'quillar', '99', 'rene']
    """
    return [(fold(found[1]), *found.span()) for found in _PIECE.finditer(text) if found[1]]


@lru_cache(maxsize=1 << 16)
def fold(piece: str) -> str:
    """Without case, accents, decorative alphabets or the escapes of a link."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", unquote(piece)).casefold())


def spelling(name: str) -> str:
    """What every way of writing a name has in common."""
    return "".join(piece for piece, _, _ in pieces(name))


def is_ordinary(folded: str) -> bool:
    """Whether this is more likely a word, an initial or a small number than a name."""
    if folded.isdigit():
        return len(folded) < 6
    return len(folded) < 2 or folded in _ranks()


def is_very_common(folded: str) -> bool:
    return len(folded) < 2 or _ranks().get(folded, _VERY_COMMON) < _VERY_COMMON


@cache
def _ranks() -> dict[str, int]:
    words = ORDINARY_WORDS.read_text(encoding="utf-8").split()
    return {word: rank for rank, word in enumerate(words)} | dict.fromkeys(_CHAT_WORDS.split(), 0)
