"""Adapts a student to a community's own labels, by refitting its last layer. It needs no torch."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import msgspec
import numpy as np
from scipy.optimize import minimize

from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.pairs import Pair, one_hot, softmax
from unsnarl.analyses.stance.student import Student
from unsnarl.analyses.stance.voice import exchange


class Settings(msgspec.Struct, frozen=True):
    #: How strongly the layer is held to what it was. A few labels then move it only a little.
    caution: Annotated[float, msgspec.Meta(gt=0)] = 20.0
    #: How far rare labels are raised: see `balance.pair_weights`.
    balance: float = 0.5


def adapt(student: Student, pairs: Sequence[Pair], settings: Settings) -> Student:
    hidden = student.hidden([exchange(pair.parent, pair.reply) for pair in pairs])[:, 0]
    inputs = np.column_stack([hidden, np.ones(len(pairs))])
    start = np.vstack([student.weights["output"], student.weights["output_bias"]])
    targets, weights = one_hot(pairs), pair_weights(pairs, settings.balance)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change = flat.reshape(start.shape)
        scores = softmax(inputs @ (start + change))
        misfit = -(weights * targets * np.log(scores + 1e-12)).sum()
        gradient = inputs.T @ (weights * (scores - targets)) + settings.caution * change
        return misfit + settings.caution * (flat @ flat) / 2, gradient.ravel()

    change = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B").x
    layer = (start + change.reshape(start.shape)).astype(np.float32)
    return replace(
        student, weights=student.weights | {"output": layer[:-1], "output_bias": layer[-1]}
    )
