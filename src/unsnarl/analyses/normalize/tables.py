"""Compact tables: counts of word pairs, and words filed under the keys that find them."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
import zstandard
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


def search_keys(word: str) -> list[tuple[int, int]]:
    """The keys to look a spelling up by, each with its way."""
    plain = folded(word)
    near = [word, plain, *(word[:at] + word[at + 1 :] for at in range(len(word)))]
    return [
        (hash(f"={plain}"), FOLDED),
        (hash(f"#{skeleton(plain)}"), SKELETON),
        (hash(f"~{sound(plain)}"), SOUND),
        *((hash(key), NEAR) for key in dict.fromkeys(near) if len(key) > 1),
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
        parts = [
            _filed((f"={key}" for key in plain), range(len(words))),
            _filed((f"#{key}" for key in skeleton(plain_common).split("\n")), range(len(common))),
            _filed((f"~{key}" for key in sound(plain_common).split("\n")), range(len(common))),
            _filed(common, range(len(common))),
        ]
        lengths = np.array([len(word) for word in common])
        for at in range(lengths.max(initial=0)):
            places = np.flatnonzero(lengths > at).tolist()
            longer = map(common.__getitem__, places)
            parts.append(_filed([word[:at] + word[at + 1 :] for word in longer], places))
        # The word's place rides in the key's low bits, so one sort orders both.
        self._entries = np.sort(np.concatenate(parts)).data

    def find(self, keys: Iterable[tuple[int, int]], found: dict[str, int]) -> None:
        """Add to `found` each word, with the ways in which it was found."""
        entries, words = self._entries, self._words
        for key, way in keys:
            key &= ~_PLACE
            start = bisect_left(entries, key)
            for entry in entries[start : start + _PER_KEY]:
                if entry - key > _PLACE:
                    break
                word = words[entry - key]
                found[word] = found.get(word, 0) | way


_PLACE = (1 << 20) - 1


def _filed(keys: Iterable[str], places: Sequence[int]) -> NDArray[np.int64]:
    hashes = np.fromiter(map(hash, keys), np.int64, len(places))
    entries: NDArray[np.int64] = hashes & ~_PLACE | np.array(places, np.int64)
    return entries
