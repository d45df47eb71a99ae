"""What the vectors of a channel's conversations show: two separate topics, or a moving one."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unsnarl.text.encoder import Floats

#: Fewer conversations than this show nothing but noise.
ENOUGH = 60
_SMALLER_SIDE = 0.2
#: See `Division`. Chosen on pairs of real channels, so that a single one is seldom divided.
_LEAST_GAP, _MOST_LIKENESS = 3.3, 0.5


class Division(NamedTuple):
    #: Which of the two topics each conversation is in.
    sides: NDArray[np.bool_]
    #: How far apart the topics lie, in standard deviations.
    gap: float
    likeness: float

    @property
    def is_clear(self) -> bool:
        smaller = min(self.sides.mean(), 1 - self.sides.mean())
        return bool(
            smaller >= _SMALLER_SIDE and self.gap >= _LEAST_GAP and self.likeness <= _MOST_LIKENESS
        )


def divide(vectors: Floats) -> Division:
    """The best cut in two. Any cloud can be cut, so each point is placed by the others alone."""
    centred = vectors - vectors.mean(axis=0)
    sides = _two_means(centred)
    signed = centred * np.where(sides, 1, -1)[:, None]
    axes = signed.sum(axis=0) - signed
    places = (centred * axes).sum(axis=1) / np.linalg.norm(axes, axis=1).clip(1e-9)
    sides = places > 0
    if min(sides.sum(), (~sides).sum()) < 2:
        return Division(sides, 0.0, 1.0)
    first, second = places[sides], places[~sides]
    gap = (first.mean() - second.mean()) / np.sqrt((first.var() + second.var()) / 2 + 1e-9)
    return Division(sides, float(gap), likeness(vectors[sides], vectors[~sides]))


def likeness(first: Floats, second: Floats) -> float:
    """The cosine between two groups' centres, corrected so that two samples of one topic give 1."""

    def cohesion(group: Floats) -> float:
        pairs = np.square(group.sum(axis=0)).sum() - np.square(group).sum()
        return max(float(pairs) / (len(group) * (len(group) - 1)), 1e-6)

    across = float(first.mean(axis=0) @ second.mean(axis=0))
    return float(np.clip(across / np.sqrt(cohesion(first) * cohesion(second)), 0, 1))


def _two_means(centred: Floats) -> NDArray[np.bool_]:
    """Lloyd's algorithm from the first principal axis, so that it needs no random start."""
    places = centred @ centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(20):
        places = centred @ (places @ centred)
        places /= np.abs(places).max() + 1e-9
    sides: NDArray[np.bool_] = places > 0
    for _ in range(10):
        if sides.all() or not sides.any():
            break
        first, second = centred[sides].mean(axis=0), centred[~sides].mean(axis=0)
        sides = (centred - (first + second) / 2) @ (first - second) > 0
    return sides
