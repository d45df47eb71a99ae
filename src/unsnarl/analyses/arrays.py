"""Large tables that a short stream hardly touches."""

import mmap
from math import prod

import numpy as np
from numpy.typing import NDArray

# By default the pages would be shared with a process that is forked from this one.
_PRIVATE = mmap.ACCESS_COPY


def blank(*shape: int) -> NDArray[np.float32]:
    """Zeros that cost neither time nor memory until they are written to.

    `np.zeros` is like that only at first: later it reuses freed memory, and must clear all of it.
    """
    pages = mmap.mmap(-1, 4 * prod(shape), access=_PRIVATE)
    return np.frombuffer(pages, np.float32).reshape(shape)
