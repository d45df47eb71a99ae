"""Compact tables: counts of word pairs, and words filed under the keys that find them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import zstandard
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from unsnarl.analyses.normalize.spelling import folded, skeleton, sound

Numbers = NDArray[np.uint32]
Reals = NDArray[np.float64]
Arrays = dict[str, NDArray[Any]]

_T = TypeVar("_T")
#: Counts are kept in one byte, as this many steps for each factor of e.
_STEPS = 16
#: Only so many of the commonest words are found by a slip of the finger or by their sound.
_LOOSELY_FOUND = 30_000
_PER_KEY = 4


def compressed(content: bytes) -> NDArray[np.uint8]:
    """As an array, which safetensors can hold."""
    return np.frombuffer(zstandard.compress(content, 17), np.uint8)


def decompressed(array: NDArray[np.uint8]) -> bytes:
    return zstandard.decompress(array.tobytes())


def pack(value: object) -> NDArray[np.uint8]:
    return compressed(msgspec.json.encode(value))


def unpack(array: NDArray[np.uint8], kind: type[_T]) -> _T:
    return msgspec.json.decode(decompressed(array), type=kind)


def pair_keys(first: Numbers, second: Numbers) -> Numbers:
    return first * np.uint32(0x9E3779B1) + second


class PairCounts(NamedTuple):
    """How often pairs were seen. Only hashes are kept, so no text can be read back."""

    keys: Numbers
    steps: NDArray[np.uint8]

    @classmethod
    def of(cls, keys: Numbers, counts: Reals | None = None, least: int = 1) -> "PairCounts":
        distinct, places = np.unique(keys, return_inverse=True)
        totals = np.bincount(places, counts, len(distinct))
        kept = totals.round() >= least
        steps = (_STEPS * np.log1p(totals[kept])).round().clip(max=255)
        return cls(distinct[kept], steps.astype(np.uint8))

    def plus(self, keys: Numbers) -> "PairCounts":
        counts = np.concatenate([np.expm1(self.steps / _STEPS), np.ones(len(keys))])
        return self.of(np.concatenate([self.keys, keys]), counts)

    def logs(self, keys: Numbers) -> Reals:
        """log(1 + count) for each key."""
        if not len(self.keys):
            return np.zeros(keys.shape)
        places = self.keys.searchsorted(keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.steps[places] / _STEPS, 0)

    def arrays(self) -> Arrays:
        """The gaps between sorted keys are small, so their high bytes compress very well."""
        gaps = np.diff(self.keys, prepend=np.uint32(0)).astype("<u4").view(np.uint8)
        planes = np.vstack([gaps.reshape(-1, 4).T, self.steps])
        return {"pairs": compressed(planes.tobytes())}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PairCounts":
        planes = np.frombuffer(decompressed(arrays["pairs"]), np.uint8).reshape(5, -1)
        gaps = np.ascontiguousarray(planes[:4].T).view("<u4").ravel()
        return cls(gaps.cumsum(dtype=np.uint32), planes[4])


NO_PAIRS = PairCounts.of(np.zeros(0, np.uint32))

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


_PLACE_BITS = 20
_PLACE = (1 << _PLACE_BITS) - 1


def _filed(keys: Sequence[str], way: int, places: NDArray[np.intp]) -> NDArray[np.int64]:
    hashes = np.fromiter(map(hash, keys), np.int64, len(places))
    entries: NDArray[np.int64] = (hashes ^ way << _PLACE_BITS) & ~_PLACE | places
    return entries
