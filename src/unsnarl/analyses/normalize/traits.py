"""What is known of a token wherever it stands, packed so that a batch of them is one array."""

from collections.abc import Iterable
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.normalize.candidates import can_change
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.spelling import (
    EDGE,
    MAX_LENGTH,
    as_neighbour,
    is_word,
    lowered,
    number,
)

_FIELDS = {
    # The numbers of the token, and of the first and last word of its likeliest form.
    "written": "I",
    "first": "I",
    "last": "I",
    "first_count": "f",
    "last_count": "f",
    # The share of its uses that were changed, and how much commoner it is in another language.
    "noise": "f",
    "abroad": "f",
    "open": "?",
    # A word that nobody knows; no word at all; a mention or a hashtag; the end of a sentence.
    "odd": "?",
    "mark": "?",
    "tag": "?",
    "ends": "?",
    # 0 for lower case, 1 for a capital first, 2 for more.
    "capitals": "B",
}
_RECORD = np.dtype([(name, f"<{code}") for name, code in _FIELDS.items()])
_pack = Struct("<" + "".join(_FIELDS.values())).pack
_ENDS = frozenset({EDGE, ".", "?", "!", ":"})
#: The cache is emptied at this size, which bounds memory and changes no result.
_CACHED = 200_000


class Traits(dict[str, bytes]):
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self._lexicon, self._memory = lexicon, memory

    def of(self, tokens: Iterable[str]) -> NDArray[Any]:
        return np.frombuffer(b"".join(map(self.__getitem__, tokens)), _RECORD)

    def __missing__(self, token: str) -> bytes:
        lexicon, word = self._lexicon, lowered(token[: MAX_LENGTH + 1])
        mark, seen = not is_word(word), self._memory.forms.get(word)
        neighbour = as_neighbour(word) if mark else word
        zipf, first_count, *_, zipf_abroad = lexicon.about(neighbour)
        written = first = last = number(neighbour)
        last_count, noise = first_count, 0.0
        if seen and (len(seen) > 1 or word not in seen):
            noise = 1 - seen.get(word, 0) / sum(seen.values())
            usual = max(seen, key=seen.__getitem__).split(" ")
            ends = as_neighbour(usual[0]), as_neighbour(usual[-1])
            first, last = map(number, ends)
            first_count, last_count = (lexicon.about(each)[1] for each in ends)
        record = _pack(
            *(written, first, last, first_count, last_count, noise),
            0 if mark else max(zipf_abroad - zipf, 0),
            bool(seen or not mark) and can_change(word, lexicon, self._memory),
            not (mark or seen or lexicon.is_target(word)),
            *(mark, word.startswith(("@", "#")), word in _ENDS),
            0 if mark or token.islower() else 1 + (token[1:] != token[1:].lower()),
        )
        if len(self) >= _CACHED:
            self.clear()
        if len(token) <= 4 * MAX_LENGTH:
            self[token] = record
        return record
