"""The tagger: it sums up each sentence, then mixes neighbours with dilated, gated convolutions.

It uses only operations that NumPy and torch spell alike, so that one definition serves both
inference and training. Its view is finite, so overlapping windows give the scores that a whole
document would.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from unsnarl.analyses.segments.words import Ints

#: A NumPy array or a torch tensor.
Array = Any

DILATIONS = (1, 2, 4, 8, 16, 32, 1)
#: This many of a sentence's tokens are read in their places; all are also read as pairs.
PLACED = 12

_STEPS = np.multiply.outer(DILATIONS, [-1, 0, 1])[:, None]


def neighbours(lengths: Sequence[int] | Ints) -> Ints:
    """For documents laid end to end: the rows that each layer reads, or -1 outside a document."""
    ends = np.repeat(np.cumsum(lengths), lengths)[:, None]
    starts = ends - np.repeat(lengths, lengths)[:, None]
    rows = np.arange(len(ends))[:, None] + _STEPS
    return np.where((rows >= starts) & (rows < ends), rows, -1)


class Network:
    def __init__(
        self,
        weights: Mapping[str, Array],
        dropout: Callable[[Array], Array] = lambda x: x,
        gather: Callable[[Array, Array], Array] = lambda table, rows: table.take(rows, axis=0),
    ) -> None:
        self.weights = weights
        self._dropout, self._gather = dropout, gather

    def hidden(
        self, cues: Array, echoes: Array, vectors: Array, numbers: Array, rows: Array
    ) -> Array:
        """The last hidden layer, from `Features` and `neighbours`."""
        w, count = self.weights, len(cues)
        tokens = self._dropout(self._gather(w["cues"], cues) + self._gather(w["echoes"], echoes))
        flat = tokens.reshape(-1, tokens.shape[-1])
        first, second = ((flat @ w[name]).reshape(count, len(cues[0]), -1) for name in _PAIR)
        pairs = (first[:, :-1] + second[:, 1:]).clip(min=0)
        sentence = (
            tokens[:, :PLACED].reshape(count, -1) @ w["placed"]
            + (((cues[:, None, 1:] > 0) * w["pooling"]) @ pairs)[:, 0] @ w["pairs"]
            + vectors @ w["vectors"]
            + numbers @ w["numbers"]
            + w["sentence_bias"]
        )
        state = self._dropout(sentence.clip(min=0)) @ w["state"] + numbers @ w["direct"]
        inside = (rows >= 0)[..., None]
        for layer in range(len(DILATIONS)):
            seen = self._gather(_normalized(state), rows[layer] % count) * inside[layer]
            mixed = seen.reshape(count, -1) @ w[f"mix{layer}"] + w[f"mix{layer}_bias"]
            half = mixed.shape[1] // 2
            gated = self._dropout(mixed[:, :half].clip(min=0) * mixed[:, half:])
            state = state + gated @ w[f"back{layer}"]
        return _normalized(state)

    def logits(self, hidden: Array) -> Array:
        """One column for each unit."""
        return hidden @ self.weights["output"] + self.weights["output_bias"]


_PAIR = ("pair_first", "pair_second")


def _normalized(state: Array) -> Array:
    return state * ((state * state).sum(1)[:, None] / state.shape[1] + 1e-5) ** -0.5
