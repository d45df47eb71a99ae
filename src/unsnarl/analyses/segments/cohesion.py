"""How much the two sides of each gap have in common, from one sentence to many."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.segments.words import Ints
from unsnarl.text.encoder import Floats

LAGS = np.array([1, 2, 3, 4, 5, 6])
SPANS = np.array([1, 2, 3, 5, 8, 16, 32, 64])
#: No feature looks further than this many sentences either way.
REACH = int(SPANS[-1])
#: A word's distance in sentences to its last or next use falls in one of these bins.
_BINS = np.searchsorted([0, 1, 2, 4, 8, 20, REACH], np.arange(REACH + 2))
BINS = int(_BINS[-1]) + 1

NAMES = [
    *(f"lag {lag}" for lag in LAGS),
    *(f"{kind} {span}" for kind in ("across", "gain", "before", "after") for span in SPANS),
]


def bounds(lengths: Sequence[int] | Ints) -> tuple[Ints, Ints]:
    """For passages laid end to end: where each sentence's passage starts and ends."""
    ends = np.repeat(np.cumsum(lengths), lengths)
    return ends - np.repeat(lengths, lengths), ends


def across_gaps(products: Floats, weights: Floats, starts: Ints, ends: Ints) -> Floats:
    """The features in `NAMES`, from the cosines between all sentences and each one's weight.

    These two and the result have a first axis for the kinds of likeness. `starts` and `ends` bound
    each sentence's passage. Sums over two runs of sentences come from one table of running sums.
    """
    kinds, count = weights.shape
    table = np.zeros((kinds, count + 1, count + 1))
    table[:, 1:, 1:] = products * weights[:, None] * weights[..., None]
    for axis in (2, 1):
        table.cumsum(axis, out=table)
    here, starts, ends = np.arange(count)[:, None], starts[:, None], ends[:, None]
    # The edges of the run before the gap, the sentence itself, and the run that it opens.
    edges = np.empty((4, count, len(SPANS)), np.intp)
    edges[0], edges[1] = np.maximum(here - SPANS, starts), here
    edges[2], edges[3] = here + 1, np.minimum(here + SPANS, ends)
    corners = table.reshape(kinds, -1).take(edges[:, None] * (count + 1) + edges, axis=1)
    corners = corners.transpose(1, 2, 0, 3, 4)
    corners = corners[1:] - corners[:-1]
    sums = (corners[:, 1:] - corners[:, :-1]).astype(np.float32)
    left, own, rest = (np.maximum(sums[n, n], 0) + 1e-3 for n in range(3))
    right = np.maximum(own + rest + 2 * sums[1, 2], 1e-3)
    across = (sums[0, 1] + sums[0, 2]) / np.sqrt(left * right)
    before, after = sums[0, 1] / np.sqrt(left * own), sums[1, 2] / np.sqrt(own * rest)
    without = sums[0, 2] / np.sqrt(left * rest)
    lags = products[:, here, np.maximum(here - LAGS, 0)] * (here - LAGS >= starts)
    return np.concatenate([lags, across, across - without, before, after], axis=2)


def word_cosines(rows: Ints, stems: Ints, weights: Floats, count: int) -> tuple[Floats, Floats]:
    """Cosines between the sentences' weighted stems, and the length of each one's vector.

    The tokens are sorted by stem. A stem used once adds to no product, so it gets no column.
    """
    fresh = np.ones(len(stems) + 1, bool)
    fresh[1:-1] = stems[1:] != stems[:-1]
    distinct = fresh[:-1].copy()
    distinct[1:] |= rows[1:] != rows[:-1]
    rows, weights, fresh = rows[distinct], weights[distinct], np.append(fresh[:-1][distinct], True)
    lengths = np.sqrt(np.bincount(rows, weights**2, count)).astype(np.float32)
    shared = ~(fresh[:-1] & fresh[1:])
    columns = np.cumsum(fresh[:-1][shared])
    matrix = np.zeros((count, columns[-1] + 1 if len(columns) else 1), np.float32)
    matrix[rows[shared], columns] = (weights / lengths[rows])[shared]
    cosines = matrix @ matrix.T
    np.fill_diagonal(cosines, 1)
    return cosines, lengths


def recurrence(rows: Ints, stems: Ints) -> tuple[Ints, Ints]:
    """For tokens sorted by stem: the bin of the distance to the use before, and to the next."""
    gaps = np.full(len(rows) + 1, REACH + 1)
    gaps[1:-1] = np.where(stems[1:] == stems[:-1], rows[1:] - rows[:-1], REACH + 1)
    bins = _BINS[np.minimum(gaps, REACH + 1)]
    return bins[:-1], bins[1:]
