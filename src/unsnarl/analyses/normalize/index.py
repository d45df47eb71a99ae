"""Words filed under the keys that find them from another spelling."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from unsnarl.analyses.normalize.spelling import folded, skeleton, sound

#: Only so many of the commonest words are found by a slip of the finger or by their sound.
_LOOSELY_FOUND = 30_000
_PER_KEY = 4
_PLACE_BITS = 20
_PLACE = (1 << _PLACE_BITS) - 1

#: The ways in which a word can be found, as bits.
NEAR, FOLDED, SKELETON, SOUND = 1, 2, 4, 8


def search_keys(word: str) -> list[tuple[str, int]]:
    """The keys to look a spelling up by, each with its way."""
    plain = folded(word)
    near = [word, plain, *(word[:at] + word[at + 1 :] for at in range(len(word)))]
    return [
        *((plain, FOLDED), (skeleton(plain), SKELETON), (sound(plain), SOUND)),
        *((key, NEAR) for key in dict.fromkeys(near) if len(key) > 1),
    ]


class Index:
    """Finds words that are spelled like another. Words come, and are found, commonest first.

    Two words are near when dropping at most one letter from each makes them equal.
    """

    def __init__(self, words: Sequence[str]) -> None:
        self._words = words
        common = words[:_LOOSELY_FOUND]
        plain = folded("\n".join(words)).split("\n")[: len(words)]
        plain_common = "\n".join(plain[:_LOOSELY_FOUND])
        every = np.arange(len(common))
        parts = [
            _filed(plain, FOLDED, np.arange(len(words))),
            _filed(skeleton(plain_common).split("\n"), SKELETON, every),
            _filed(sound(plain_common).split("\n"), SOUND, every),
            _filed(common, NEAR, every),
        ]
        lengths = np.array([len(word) for word in common])
        for at in range(lengths.max(initial=0)):
            common = [word for word in common if len(word) > at]
            shorter = [word[:at] + word[at + 1 :] for word in common]
            parts.append(_filed(shorter, NEAR, every[lengths > at]))
        # The word's place rides in the key's low bits, so one sort orders both. The last
        # entries are past every key, so that a search always lands on a whole run.
        self._entries = np.sort(np.concatenate([*parts, [np.iinfo(np.int64).max] * _PER_KEY]))
        self._runs = sliding_window_view(self._entries, _PER_KEY)

    def find(self, keys: Sequence[tuple[str, int]], found: dict[str, int]) -> None:
        """Add to `found` each word, with the ways in which it was found."""
        hashes = [(hash(text) ^ way << _PLACE_BITS) & ~_PLACE for text, way in keys]
        runs = self._runs[self._entries.searchsorted(hashes)].tolist()
        for (_, way), key, run in zip(keys, hashes, runs, strict=True):
            for entry in run:
                if entry - key > _PLACE:
                    break
                word = self._words[entry - key]
                found[word] = found.get(word, 0) | way


def _filed(keys: Sequence[str], way: int, places: NDArray[np.intp]) -> NDArray[np.int64]:
    hashes = np.fromiter(map(hash, keys), np.int64, len(places))
    entries: NDArray[np.int64] = (hashes ^ way << _PLACE_BITS) & ~_PLACE | places
    return entries
