"""The ranker: a few small networks that score each candidate against leaving the word alone."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.normalize.tables import Arrays

Array = NDArray[Any]

#: The arrays of one network. A model stacks those of its members.
LAYERS = ("first", "first_bias", "second", "second_bias", "last", "last_bias")


def forward(weights: Arrays, rows: Array) -> tuple[Array, Array, Array]:
    """One network's hidden layers and logits."""
    first = np.maximum(rows @ weights["first"] + weights["first_bias"], 0)
    second = np.maximum(first @ weights["second"] + weights["second_bias"], 0)
    return first, second, second @ weights["last"] + weights["last_bias"]


def shares(logits: Array, starts: Array) -> Array:
    """A softmax over each place's candidates and the word itself, whose logit is 0."""
    odds = np.exp(logits.clip(-30, 30))
    sizes = np.diff(starts, append=len(odds))
    probabilities: Array = odds / (1 + np.add.reduceat(odds, starts)).repeat(sizes)
    return probabilities


class Network:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = {name: arrays[name] for name in ("mean", "scale", *LAYERS)}
        # In double precision, the size of a batch cannot reach the digits that are kept.
        self.members = [
            {name: arrays[name][member].astype(np.float64) for name in LAYERS}
            for member in range(len(arrays["first"]))
        ]

    def standardized(self, rows: Array) -> Array:
        scaled: Array = (rows - self.arrays["mean"]) / self.arrays["scale"]
        return scaled

    def probabilities(self, rows: Array, starts: Array) -> Array:
        rows = self.standardized(rows)
        each = [shares(forward(member, rows)[2], starts) for member in self.members]
        mean: Array = np.mean(each, axis=0).round(6)
        return mean
