"""The default model: small enough to keep up with any chat, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.inputs import FEATURES, Inputs
from unsnarl.analyses.stance.network import Lookups, Network
from unsnarl.analyses.stance.pairs import Probabilities, softmax
from unsnarl.analyses.stance.voice import Exchange
from unsnarl.models import Model
from unsnarl.text.encoder import Floats

_WORDS, _WEIGHTS = "words.json", "weights.safetensors"
#: Small enough for a batch's layers to stay in the processor's cache.
_BATCH_TOKENS = 512


@dataclass(frozen=True)
class Student:
    vocabulary: dict[str, int]
    weights: dict[str, Floats]

    @classmethod
    def load(cls, model: Model) -> "Student":
        model.check_features(FEATURES)
        words, weights = msgspec.json.decode(model.read(_WORDS)), model.arrays(_WEIGHTS)
        for table in Lookups._fields:
            weights[table] = weights[table] * weights.pop(f"{table}_scales")
        return cls({word: number for number, word in enumerate(words)}, weights)

    def files(self) -> dict[str, bytes]:
        """The two tables are kept in eight bits a number, with one scale for each row."""
        arrays = dict(self.weights)
        for table in Lookups._fields:
            scales = np.abs(arrays[table]).max(1, keepdims=True).clip(min=1e-9) / 127
            arrays[table] = (arrays[table] / scales).round().astype(np.int8)
            arrays[f"{table}_scales"] = scales
        return {
            _WORDS: msgspec.json.encode(list(self.vocabulary)),
            _WEIGHTS: safetensors.numpy.save(arrays),
        }

    def score(self, exchanges: Sequence[Exchange]) -> Probabilities:
        return softmax(self._network.logits(self.hidden(exchanges)))

    def hidden(self, exchanges: Sequence[Exchange]) -> Floats:
        inputs, network = Inputs(exchanges, self.vocabulary), self._network
        hidden = np.empty((len(exchanges), 1, len(self.weights["output"])), np.float32)
        for rows in batches(inputs.lengths, _BATCH_TOKENS):
            hidden[rows] = network.hidden(inputs[rows])
        return hidden

    @property
    def _network(self) -> Network:
        words, bigrams = self.weights["words"], self.weights["bigrams"]
        embed = Lookups(lambda n: words.take(n, 0), lambda n: bigrams.take(n % len(bigrams), 0))
        return Network(self.weights, np, embed)
