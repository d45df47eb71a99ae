"""Batches of one length. A text's padding then depends on itself alone, and so does its score."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

_STEP = 4


def padded(length: int) -> int:
    return -(-length // _STEP) * _STEP


def batches(lengths: Sequence[int], tokens: int) -> Iterator[NDArray[np.intp]]:
    """The rows of each batch: of one padded length, and about so many tokens in all."""
    widths = np.array(list(map(padded, lengths)))
    for width in sorted(set(widths.tolist())):
        rows = np.flatnonzero(widths == width)
        yield from np.array_split(rows, -(-len(rows) // max(1, tokens // width)))
