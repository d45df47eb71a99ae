"""Whether the passages on the two sides of a gap share a topic, after Aumiller et al. (2021)."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.probabilities import sigmoid
from unsnarl.analyses.segments.passage import Passage, Unit
from unsnarl.models import Model
from unsnarl.text.encoder import Floats, unit_rows


def pair_features(vectors: Floats, span: int) -> Floats:
    """Both passages' mean vectors, their difference, and their cosine."""
    running = np.cumsum(np.concatenate([0 * vectors[:1], vectors]), axis=0, dtype=float)
    rows = np.arange(len(vectors))
    before = unit_rows(running[rows] - running[np.maximum(rows - span, 0)])
    after = unit_rows(running[np.minimum(rows + span, len(rows))] - running[rows])
    cosines = (before * after).sum(1, keepdims=True)
    return np.concatenate([before, after, abs(before - after), cosines], axis=1, dtype=np.float32)


class Pairwise:
    window = 1024

    def __init__(self, weights: Floats, span: int) -> None:
        """The bias is the last of `weights`."""
        self._weights, self.margin = weights, span

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> list[Floats]:
        features = (pair_features(passage.vectors, self.margin) for passage in passages)
        return [sigmoid(rows @ self._weights[:-1] + self._weights[-1]) for rows in features]


def load(model: Model) -> Pairwise:
    arrays = model.arrays("weights.safetensors")
    return Pairwise(arrays["weights"], int(arrays["span"][0]))
