"""From logits to probabilities, and whether those mean what they say."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def softmax[Real: np.floating](
    logits: NDArray[Real], allowed: NDArray[np.bool_] | None = None
) -> NDArray[Real]:
    """Over the last axis. SciPy has this and the next, but is slow to import."""
    if allowed is not None:
        logits = np.where(allowed, logits, -np.inf)
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: NDArray[Real] = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def sigmoid[Real: np.floating](logits: NDArray[Real]) -> NDArray[Real]:
    chances: NDArray[Real] = np.divide(1 + np.tanh(logits / 2), 2)
    return chances


def calibration_error(scores: ArrayLike, right: ArrayLike) -> float:
    """The mean gap between confidence and accuracy, over ten bins of confidence, in percent."""
    confidence = np.asarray(scores)
    gaps = np.bincount((confidence * 10).astype(int).clip(max=9), confidence - np.asarray(right))
    return 100 * float(np.abs(gaps).sum()) / len(confidence)
