"""Which language a short text is probably in, from its script and its common words.

Chat is often too short to say, so the questions here are slow to commit: `language_of` answers
None, and `could_be` answers True.
"""

import re
from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from unsnarl.errors import UsageError
from unsnarl.models import open_model

#: Scripts that name a language, or its commonest user. Kana comes first: Japanese also uses Han.
SCRIPTS = {
    "ja": "\u3040-\u30ff",
    "zh": "\u3400-\u9fff",
    "ko": "\u3130-\u318f\uac00-\ud7af",
    "th": "\u0e00-\u0e7f",
    "ar": "\u0600-\u06ff",
    "he": "\u05d0-\u05ea",
    "el": "\u0370-\u03ff",
    "hi": "\u0900-\u097f",
}
#: Fewer common words than this tell nothing: "die" and "no problem" belong to many languages.
MIN_WORDS = 3
#: The lead that a language needs, in tenths of a power of ten of likelihood.
MARGIN = 30
#: More words than this would not change the answer.
MAX_WORDS = 60

_AS_DETECTED = {"bs": "sh", "hr": "sh", "sr": "sh", "no": "nb", "ms": "id", "tl": "fil"}
_SCRIPT_RUNS = {language: re.compile(f"[{letters}]") for language, letters in SCRIPTS.items()}
_ANY_SCRIPT = re.compile(f"[{''.join(SCRIPTS.values())}]")


def language_of(tokens: Sequence[str]) -> str | None:
    """The ISO 639-1 code for lower-case tokens, or None if there is too little to tell by.

    Bosnian, Croatian and Serbian are all `sh`.

    >>> language_of("wie kann ich das wieder ändern".split()), language_of(["ok", "thanks"])
    ('de', None)
    """
    scores = _scores(tokens)
    if not scores:
        return None
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    return best if not others or scores[best] - scores[others[0]] >= MARGIN else None


def could_be(tokens: Sequence[str], language: str) -> bool:
    """False only if another language is clearly likelier, even where it is unclear which.

    >>> could_be("c u tmrw".split(), "en"), could_be("jeg kan ikke se det".split(), "en")
    (True, False)
    """
    scores = _scores(tokens)
    return not scores or scores.get(language, 0) - max(scores.values()) > -MARGIN


def lead_of(tokens: Sequence[str], languages: Sequence[str]) -> int | None:
    """How far the likeliest of some languages is ahead of all others, on the scale of `MARGIN`."""
    scores = _scores(tokens)
    if not scores:
        return None
    own = max((scores.pop(language, 0) for language in languages), default=0)
    return own - max(scores.values(), default=0)


def language_code(given: str) -> str:
    """The code for a value of `--lang`. It need not be a language that can be detected.

    >>> language_code("en-GB"), language_code("DE")
    ('en', 'de')
    """
    if not (code := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)?", given.strip().lower())):
        raise UsageError(f"--lang takes a language's code, such as en or de, and not {given!r}.")
    return code[1]


def same_language(code: str, other: str) -> bool:
    return _AS_DETECTED.get(code, code) == _AS_DETECTED.get(other, other)


def _scores(tokens: Sequence[str]) -> dict[str, int]:
    tokens = tokens[:MAX_WORDS]
    if script := _script("".join(tokens)):
        return {script: MARGIN}
    return _table().scores(tokens)


def _script(text: str) -> str | None:
    """Only a script with a fair share of the letters counts, so that an emoticon does not."""
    if text.isascii():
        return None
    letters = len(_ANY_SCRIPT.findall(text))
    if letters < 2 or 3 * letters < sum(map(str.isalpha, text)):
        return None
    counts = {language: len(run.findall(text)) for language, run in _SCRIPT_RUNS.items()}
    return "ja" if counts["ja"] else max(counts, key=counts.__getitem__)


class _Table:
    """How common each word is in each language: naive Bayes is then a sum of rows."""

    def __init__(self) -> None:
        model = open_model("language", "language")
        self.languages = model.manifest.features
        words = msgspec.json.decode(model.read("words.json"), type=list[str])
        self._rows = dict(zip(words, range(len(words)), strict=True))
        self._tenths = model.arrays("frequencies.safetensors")["zipf_tenths"]

    def scores(self, tokens: Sequence[str]) -> dict[str, int]:
        rows = [self._rows[token] for token in set(tokens) if token in self._rows]
        if len(rows) < MIN_WORDS:
            return {}
        totals = self._tenths.take(rows, axis=0).sum(axis=0, dtype=np.int32)
        return dict(zip(self.languages, totals.tolist(), strict=True))


@cache
def _table() -> _Table:
    return _Table()
