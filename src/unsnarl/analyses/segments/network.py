"""The tagger: it sums up each sentence, then mixes neighbours with dilated, gated convolutions.

It uses only operations that NumPy and torch spell alike, so that one definition serves both
inference and training. Its view is finite, so overlapping windows give the scores that a whole
document would.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from unsnarl.analyses.segments.cohesion import bounds
from unsnarl.analyses.segments.words import Ints

#: A NumPy array or a torch tensor.
Array = Any

DILATIONS = (1, 2, 4, 8, 16, 32, 1)
#: This many of a sentence's tokens are read in their places; all are also read as pairs.
PLACED = 12

_STEPS = np.multiply.outer(DILATIONS, [-1, 0, 1])[:, None]


def neighbours(lengths: Sequence[int] | Ints) -> Ints:
    """For documents laid end to end: the rows that each layer reads, or -1 outside a document."""
    starts, ends = (edge[:, None] for edge in bounds(lengths))
    rows = np.arange(len(ends))[:, None] + _STEPS
    return np.where((rows >= starts) & (rows < ends), rows, -1)


class Network:
    def __init__(
        self,
        weights: Mapping[str, Array],
        dropout: Callable[[Array], Array] = lambda x: x,
        gather: Callable[[Array, Array], Array] = lambda table, rows: table.take(rows, axis=0),
        distinct: Callable[[Array], Any] = lambda keys: np.unique(keys, return_inverse=True),
    ) -> None:
        """`distinct` gives a flat list of keys and each one's place in it. It may keep repeats."""
        self.weights = weights
        self._dropout, self._gather, self._distinct = dropout, gather, distinct

    def hidden(
        self, cues: Array, echoes: Array, vectors: Array, numbers: Array, rows: Array
    ) -> Array:
        """The last hidden layer, from `Features` and `neighbours`."""
        w, count = self.weights, len(cues)
        gather, kinds = self._gather, len(w["echoes"])
        # Most tokens are padding or common words, and each kind is worked out once.
        keys, places = self._distinct(cues * kinds + echoes)
        tokens = self._dropout(gather(w["cues"], keys // kinds) + gather(w["echoes"], keys % kinds))
        pairs = gather(tokens @ w["pair_first"], places[:, :-1])
        pairs += gather(tokens @ w["pair_second"], places[:, 1:])
        pooling = (cues[:, None, 1:] > 0) * w["pooling"]
        sentence = (
            gather(tokens, places[:, :PLACED]).reshape(count, -1) @ w["placed"]
            + (pooling @ pairs.clip(min=0))[:, 0] @ w["pairs"]
            + vectors @ w["vectors"]
            + numbers @ w["numbers"]
            + w["sentence_bias"]
        )
        state = self._dropout(sentence.clip(min=0)) @ w["state"] + numbers @ w["direct"]
        inside, rows = (rows >= 0)[..., None], rows % count
        for layer in range(len(DILATIONS)):
            seen = gather(_normalized(state), rows[layer]) * inside[layer]
            mixed = seen.reshape(count, -1) @ w[f"mix{layer}"]
            mixed += w[f"mix{layer}_bias"]
            half = mixed.shape[1] // 2
            gated = self._dropout(mixed[:, :half].clip(min=0) * mixed[:, half:])
            state = state + gated @ w[f"back{layer}"]
        return _normalized(state)

    def logits(self, hidden: Array) -> Array:
        """One column for each unit."""
        return hidden @ self.weights["output"] + self.weights["output_bias"]


def _normalized(state: Array) -> Array:
    return state * ((state * state).sum(1)[:, None] / state.shape[1] + 1e-5) ** -0.5
