"""Compact tables for a model's files: compressed JSON, and counts of word pairs."""

from compression import zstd
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.uint32]
Reals = NDArray[np.float64]
Arrays = dict[str, NDArray[Any]]

#: Counts are kept in one byte, as this many steps for each factor of e.
_STEPS = 16


def compressed(content: bytes) -> NDArray[np.uint8]:
    """As an array, which safetensors can hold."""
    return np.frombuffer(zstd.compress(content, 17), np.uint8)


def decompressed(array: NDArray[np.uint8]) -> bytes:
    return zstd.decompress(array.tobytes())


def pack(value: object) -> NDArray[np.uint8]:
    return compressed(msgspec.json.encode(value))


def unpack[T](array: NDArray[np.uint8], kind: type[T]) -> T:
    return msgspec.json.decode(decompressed(array), type=kind)


def pair_keys(first: Numbers, second: Numbers) -> Numbers:
    return first * np.uint32(0x9E3779B1) + second


class PairCounts(NamedTuple):
    """How often pairs were seen. Only hashes are kept, so no text can be read back."""

    keys: Numbers
    steps: NDArray[np.uint8]

    @classmethod
    def of(cls, keys: Numbers, counts: Reals | None = None, least: int = 1) -> PairCounts:
        distinct, places = np.unique(keys, return_inverse=True)
        totals = np.bincount(places, counts, len(distinct))
        kept = totals.round() >= least
        steps = (_STEPS * np.log1p(totals[kept])).round().clip(max=255)
        return cls(distinct[kept], steps.astype(np.uint8))

    def plus(self, keys: Numbers) -> PairCounts:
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
    def from_arrays(cls, arrays: Arrays) -> PairCounts:
        planes = np.frombuffer(decompressed(arrays["pairs"]), np.uint8).reshape(5, -1)
        gaps = np.ascontiguousarray(planes[:4].T).view("<u4").ravel()
        return cls(gaps.cumsum(dtype=np.uint32), planes[4])


NO_PAIRS = PairCounts.of(np.zeros(0, np.uint32))
