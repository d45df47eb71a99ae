"""The student's network: two convolutions over the reply's words, read in the parent's light.

Like the threads ranker, it is one definition for NumPy and torch, and every product is taken pair
by pair, which keeps a score exactly the same whatever else is in the batch.
"""

from collections.abc import Callable, Mapping
from typing import Any

from unsnarl.analyses.stance.inputs import NONE, PARENT_OPENING, Batch

#: A NumPy array or a torch tensor.
Array = Any

#: The start marker and the first words, where most replies take their side.
OPENING = 4


class Network:
    def __init__(
        self,
        weights: Mapping[str, Array],
        library: Any,
        embed: Callable[[Array], Array],
        dropout: Callable[[Array], Array] = lambda x: x,
    ) -> None:
        """`library` is the module `numpy` or `torch`."""
        self.weights, self._library, self._embed, self._dropout = weights, library, embed, dropout

    def hidden(self, batch: Batch) -> Array:
        """The last hidden layer, as [pair, 1, unit]."""
        join, present = self._library.concatenate, (batch.reply != NONE)[..., None]
        words = self._embed(batch.reply) * present
        phrases = self._layer("phrases", self._neighbours(words)) * present
        # The second layer spans five words: enough for "not" to reach what it negates.
        clauses = self._layer("clauses", self._neighbours(phrases)) * present + phrases

        parent = self._embed(batch.parent)
        sketch = [parent[:, place] for place in (*range(PARENT_OPENING), -1)]
        asked = self._layer("parent", join([*sketch, parent.mean(1), batch.facts], -1)[:, None])
        strongest = self._library.amax(clauses, 1), self._library.amax(clauses[:, :OPENING], 1)
        summary = join([*strongest, clauses.mean(1), asked[:, 0], batch.facts], -1)
        return self._layer("hidden", self._dropout(summary[:, None]))

    def logits(self, hidden: Array) -> Array:
        return (hidden @ self.weights["output"])[:, 0] + self.weights["output_bias"]

    def _neighbours(self, vectors: Array) -> Array:
        """Each place's vector beside those before and after it."""
        join, edge = self._library.concatenate, 0 * vectors[:, :1]
        wide = join([edge, vectors, edge], 1)
        return join([wide[:, :-2], vectors, wide[:, 2:]], -1)

    def _layer(self, name: str, inputs: Array) -> Array:
        return (inputs @ self.weights[name] + self.weights[f"{name}_bias"]).clip(min=0)
