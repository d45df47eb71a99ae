"""The default model: small enough to keep up with any chat, in NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.stance.batches import batches
from unsnarl.analyses.stance.inputs import FEATURES, REPLY_WORDS, Inputs
from unsnarl.analyses.stance.network import Network
from unsnarl.analyses.stance.pairs import Probabilities
from unsnarl.analyses.stance.voice import Exchange
from unsnarl.analyses.stance.wording import Wording
from unsnarl.models import Model
from unsnarl.text.encoder import Floats

_WORDS, _WEIGHTS, _CUES = "words.json", "weights.safetensors", "cues.json"
#: Small enough for a batch's layers to stay in the processor's cache.
_BATCH_TOKENS = 1024
#: These are kept in eight bits a number, with one scale for each row.
_TABLES = ("words", "wording")


@dataclass(frozen=True)
class Student:
    vocabulary: dict[str, int]
    weights: dict[str, Floats]
    #: Only the bundled model, and those adapted from it, have this second opinion.
    wording: Wording | None = None
    #: What a word adds to each label's logit. Only a model adapted to a community has any.
    cues: dict[str, list[float]] = field(default_factory=dict)

    @classmethod
    def load(cls, model: Model) -> Student:
        model.check_features(FEATURES)
        words, weights = msgspec.json.decode(model.read(_WORDS)), model.arrays(_WEIGHTS)
        for table in weights.keys() & _TABLES:
            weights[table] = weights[table] * weights.pop(f"{table}_scales")
        wording = None
        if "wording" in weights:
            wording = Wording(weights.pop("rarities").astype(np.float32), weights.pop("wording"))
        cues = msgspec.json.decode(model.read(_CUES))
        return cls({word: number for number, word in enumerate(words)}, weights, wording, cues)

    def files(self) -> dict[str, bytes]:
        arrays: dict[str, np.ndarray] = dict(self.weights)
        if self.wording:
            arrays["rarities"] = self.wording.rarities.astype(np.float16)
            arrays["wording"] = self.wording.weights
        for table in arrays.keys() & _TABLES:
            row = tuple(range(1, arrays[table].ndim))
            scales = np.abs(arrays[table]).max(row, keepdims=True).clip(min=1e-9) / 127
            arrays[table] = (arrays[table] / scales).round().astype(np.int8)
            arrays[f"{table}_scales"] = scales
        return {
            _WORDS: msgspec.json.encode(list(self.vocabulary)),
            _WEIGHTS: safetensors.numpy.save(arrays),
            _CUES: msgspec.json.encode(self.cues),
        }

    def score(self, exchanges: Sequence[Exchange]) -> Probabilities:
        hidden, second_opinion = self.read(exchanges)
        logits = self._network.logits(hidden) + second_opinion
        for row, each in enumerate(exchanges if self.cues else ()):
            strengths = cue_strengths(each)
            if heard := [word for word in strengths if word in self.cues]:
                logits[row] += np.dot([strengths[w] for w in heard], [self.cues[w] for w in heard])
        return softmax(logits.astype(np.float64))

    def read(self, exchanges: Sequence[Exchange]) -> tuple[Floats, np.ndarray | float]:
        """The network's last hidden layer, and what the wording adds to its logits."""
        inputs, network = Inputs(exchanges, self.vocabulary), self._network
        hidden = np.empty((len(exchanges), 1, len(self.weights["output"])), np.float32)
        for rows in batches(inputs.lengths, _BATCH_TOKENS):
            hidden[rows] = network.hidden(inputs[rows])
        return hidden, self.wording.logits(inputs) if self.wording else 0.0

    @property
    def _network(self) -> Network:
        return Network(self.weights, np, lambda numbers: self.weights["words"].take(numbers, 0))


def cue_strengths(exchange: Exchange) -> dict[str, float]:
    """A word counts for more in a short reply."""
    words = dict.fromkeys(exchange.words.tokens[:REPLY_WORDS])
    return dict.fromkeys(words, max(len(words), 1) ** -0.5)
