"""The default model: small enough to keep up with any chat, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.inputs import FEATURES, REPLY_WORDS, Inputs
from unsnarl.analyses.stance.network import Lookups, Network
from unsnarl.analyses.stance.pairs import Probabilities, softmax
from unsnarl.analyses.stance.voice import Exchange
from unsnarl.models import Model
from unsnarl.text.encoder import Floats

_WORDS, _WEIGHTS, _CUES = "words.json", "weights.safetensors", "cues.json"
#: Small enough for a batch's layers to stay in the processor's cache.
_BATCH_TOKENS = 512


@dataclass(frozen=True)
class Student:
    vocabulary: dict[str, int]
    weights: dict[str, Floats]
    #: What a word adds to each label's logit. Only a model adapted to a community has any.
    cues: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def load(cls, model: Model) -> "Student":
        model.check_features(FEATURES)
        words, weights = msgspec.json.decode(model.read(_WORDS)), model.arrays(_WEIGHTS)
        for table in Lookups._fields:
            weights[table] = weights[table] * weights.pop(f"{table}_scales")
        cues = msgspec.json.decode(model.read(_CUES))
        return cls({word: number for number, word in enumerate(words)}, weights, cues)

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
            _CUES: msgspec.json.encode(self.cues),
        }

    def score(self, exchanges: Sequence[Exchange]) -> Probabilities:
        logits = self._network.logits(self.hidden(exchanges))
        for row, each in enumerate(exchanges if self.cues else ()):
            strengths = cue_strengths(each)
            if heard := [word for word in strengths if word in self.cues]:
                logits[row] += np.dot([strengths[w] for w in heard], [self.cues[w] for w in heard])
        return softmax(logits)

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


def cue_strengths(exchange: Exchange) -> dict[str, float]:
    """A word counts for more in a short reply."""
    words = dict.fromkeys(exchange.words.tokens[:REPLY_WORDS])
    return dict.fromkeys(words, max(len(words), 1) ** -0.5)
