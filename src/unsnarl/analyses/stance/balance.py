"""How much each labelled pair counts in training."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.stance.pairs import Pair


def pair_weights(pairs: Sequence[Pair], strength: float) -> NDArray[np.float64]:
    """Raise each set's rare labels: not at all at strength 0, to an equal share at 1.

    Every set keeps its total weight.
    """
    counts = Counter((pair.source, pair.label) for pair in pairs)
    weights = np.array([counts[pair.source, pair.label] ** -strength for pair in pairs])
    sources = np.array([pair.source for pair in pairs])
    for source in np.unique(sources):
        weights[sources == source] /= weights[sources == source].mean()
    return weights
