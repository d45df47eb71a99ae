"""Replies with their parents: what stance is trained and measured on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

#: The order of the columns of every array of scores.
LABELS = ("attack", "support", "neutral")

#: One row for each pair, and one column for each label.
Probabilities = NDArray[np.float64]


class Pair(NamedTuple):
    parent: str
    reply: str
    label: str | None = None
    #: The thread or debate. No group is ever divided between training and measuring.
    group: str = ""
    #: The data set. Each has its own mix of labels, so each is balanced on its own.
    source: str = ""


def one_hot(pairs: Sequence[Pair]) -> Probabilities:
    return np.array([[pair.label == label for label in LABELS] for pair in pairs], np.float64)
