"""Whether a model's probabilities mean what they say, measured alike for every analysis."""

import numpy as np
from numpy.typing import ArrayLike


def calibration_error(scores: ArrayLike, right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence, in percent."""
    confidence = np.asarray(scores)
    gaps = np.bincount((confidence * 10).astype(int).clip(max=9), confidence - np.asarray(right))
    return 100 * float(np.abs(gaps).sum()) / len(confidence)
