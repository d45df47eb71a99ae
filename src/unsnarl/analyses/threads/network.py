"""The ranker: a small network that scores each candidate parent of a message.

It uses only operations that NumPy and torch spell alike, so that one definition serves both
inference and training. Every product is taken message by message, which keeps a score exactly the
same whatever else is in the batch.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from unsnarl.analyses.threads.notes import PLACES
from unsnarl.analyses.threads.rooms import Ints
from unsnarl.text.encoder import Floats

#: A NumPy array or a torch tensor.
Array = Any


class Network:
    def __init__(
        self, weights: Mapping[str, Array], dropout: Callable[[Array], Array] = lambda x: x
    ) -> None:
        self.weights = weights
        self._dropout = dropout

    def describe(self, profile: Array, words: Array, shares: Array) -> Array:
        """Sum up each message in a short vector, which is used whenever it is a candidate."""
        w = self.weights
        worded = shares[:, None] @ w["words"][words]
        hidden = self._activate(profile[:, None] @ w["profile"] + w["profile_bias"] + worded)
        return (hidden @ w["summary"])[:, 0]

    def hidden(self, pairs: Array, summaries: Array, style: Array = 0) -> Array:
        """The last hidden layer, from [message, candidate, ...] features and summaries."""
        w, own = self.weights, summaries[:, :1]
        total = pairs @ w["pairs"]
        total += summaries @ w["other"]
        total += (own * summaries) @ w["product"]
        total += own @ w["own"] + w["pairs_bias"] + style
        deep = self._activate(total) @ w["deep"]
        deep += w["deep_bias"]
        return self._activate(deep)

    def logits(self, pairs: Array, hidden: Array) -> Array:
        return (pairs @ self.weights["direct"] + hidden @ self.weights["output"])[..., 0]

    def _activate(self, total: Array) -> Array:
        return self._dropout(total.clip(min=0))


def word_shares(words: Ints) -> Floats:
    """The weight of each word: whole for those in a place of their own, shared in the bag."""
    shares = (words > 0).astype(np.float32)
    shares[:, PLACES:] /= np.sqrt(1 + shares[:, PLACES:].sum(1, keepdims=True))
    return shares
