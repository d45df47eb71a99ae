"""How much a word says about a topic, from the lists in `words/`."""

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

_RUSSIAN_ENDING = re.compile(
    r"(?<=\w{3})(?:[аяуюи]?(?:ть|ет|ит|ют|ут|ят|ем|им|ешь|ете|л[аио]?)(?:ся|сь)?"
    r"|[ая]ми|[ое]го|[ое]му|[ыи]ми|[ыио][йехм]|[ая][яхм]|ую|[ое]в|е[йем]|и[яию]|[аяыиуюоеьй])$"
)
_ENGLISH_ENDING = re.compile(r"(?<=\w{3})(?:'s|ing|ie[sd]|e[sd]|(?<!s)s|e|y)$")
_CYRILLIC = re.compile("[а-яё]")
_CONTRACTION = re.compile(r"'(?:ll|ve|re|d|m|t)$")
_NOISE = re.compile(
    r"[\\=]|^/|/.*/|\d{5}|^\d+(?:[.:]\d+){3}|^(?=.*\d.*\d.*\d)[\da-fx-]{7,}$|(\D)\1\1"
    r"|^a?(?:[hjх][aeiаеи]){2,}[hх]?$|\.(?:com|org|net|ru)\b"
)
_TECHNICAL = re.compile(r"[a-z]\d|\d[a-z]|[a-z][_.+#]")
_VERSION = re.compile(r"\d{3,4}|\d+(?:\.\d+)+")

#: What each kind of word adds to a phrase. Words below zero can only stand inside one.
BREAK, FILLER, JOINER, NUMBER, COMMON, TOPICAL = -9.0, -0.55, -0.15, 0.05, 0.4, 1.0
_LISTS = {"common": COMMON, "fillers": FILLER, "joiners": JOINER, "breaks": BREAK}


class Word(NamedTuple):
    #: The same for the inflections of one word, near enough to count its repeats.
    stem: str
    weight: float


def stem(word: str) -> str:
    """Cut the ending off a lower-case English or Russian word.

    >>> [stem(word) for word in ("drivers", "updating", "updated", "сборка", "сборки")]
    ['driver', 'updat', 'updat', 'сборк', 'сборк']
    """
    if _CYRILLIC.match(word):
        return _RUSSIAN_ENDING.sub("", word.replace("ё", "е"))
    return _ENGLISH_ENDING.sub("", word)


@cache
def _listed() -> tuple[dict[str, float], set[str]]:
    """The weight of each listed word, and the stems of the common ones."""
    weights = {}
    for name, weight in _LISTS.items():
        text = (files("unsnarl.insights") / "words" / f"{name}.txt").read_text(encoding="utf-8")
        weights.update(dict.fromkeys(re.sub("#.*", "", text).split(), weight))
    return weights, {stem(word) for word, weight in weights.items() if weight == COMMON}


@lru_cache(maxsize=1 << 16)
def look_up(written: str) -> Word:
    """Weigh a word or mark as it was written."""
    word = written.lower().replace("ё", "е")
    root = stem(word)
    weights, common_stems = _listed()
    if word in weights:
        return Word(root, weights[word])
    if not word[-1].isalnum() and not word[0].isalnum():
        return Word(root, BREAK)
    if (
        len(word) > (30 if word.isascii() else 50)
        or _NOISE.search(word)
        or _CONTRACTION.search(word)
    ):
        return Word(root, BREAK)
    if word[0].isdigit() and not _TECHNICAL.search(word):
        return Word(root, COMMON if _VERSION.fullmatch(word) else NUMBER)
    if len(word) == 1:
        return Word(root, NUMBER)
    if root in common_stems:
        return Word(root, COMMON)
    if _TECHNICAL.search(word) or not written[1:].islower():
        return Word(root, 1.2 * TOPICAL)
    # In a language with no list, the short words are mostly its grammar.
    return Word(root, TOPICAL if len(word) > 3 else 0.7 * TOPICAL)


def stems(words: list[str]) -> set[str]:
    """The stems of those words that say something."""
    return {word.stem for word in map(look_up, words) if word.weight >= COMMON}
