"""Fitting with NumPy and SciPy alone, so that a core install can learn from a user's own data."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from scipy.optimize import minimize

Weights = dict[str, np.ndarray]


def cautious_change(
    misfit: Callable[[np.ndarray], tuple[float, np.ndarray]],
    caution: np.ndarray,
    steps: int = 1000,
    memory: int = 10,
) -> np.ndarray:
    """The change of some weights that best trades `misfit` against its own size, by L-BFGS.

    `misfit` gives a change's loss and gradient. `caution` has the shape of the weights, and says
    how firmly each is held where it was.
    """

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(caution.shape)
        cost, gradient = misfit(change)
        return cost + (caution * change**2).sum() / 2, (gradient + caution * change).ravel()

    options = {"maxiter": steps, "maxcor": memory}
    best: np.ndarray = minimize(
        loss, np.zeros(caution.size), jac=True, method="L-BFGS-B", options=options
    ).x
    return best.reshape(caution.shape)


def adam[Batch](
    start: Mapping[str, np.ndarray],
    gradients: Callable[[Weights, Batch], Weights],
    batches: Sequence[Batch],
    rate: float,
    decay: float = 0.0,
) -> Weights:
    """AdamW, with a rate that falls to nothing so that the last batches leave no noise."""
    weights = {name: array.astype(np.float32) for name, array in start.items()}
    means = {name: np.zeros_like(array) for name, array in weights.items()}
    squares = {name: np.zeros_like(array) for name, array in weights.items()}
    for step, batch in enumerate(batches):
        stride, unbiased = rate * (1 - step / len(batches)), (1 - 0.99 ** (step + 1)) ** 0.5
        for name, gradient in gradients(weights, batch).items():
            means[name] += 0.1 * (gradient - means[name])
            squares[name] += 0.01 * (gradient**2 - squares[name])
            direction = unbiased * means[name] / (np.sqrt(squares[name]) + 1e-6)
            shrinking = 0 if name.endswith("bias") else decay
            weights[name] -= stride * (direction + shrinking * weights[name])
    return weights
