"""The default method's model: from a passage to the chance that each sentence opens a segment."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.probabilities import sigmoid
from unsnarl.analyses.segments import features
from unsnarl.analyses.segments.cohesion import REACH
from unsnarl.analyses.segments.network import DILATIONS, Network, neighbours
from unsnarl.analyses.segments.passage import UNITS, Passage, Unit
from unsnarl.analyses.segments.words import UNKNOWN, Lexicon
from unsnarl.models import Model
from unsnarl.text.encoder import Floats


class Tagger:
    window = 512
    margin = REACH + sum(DILATIONS) + 1

    def __init__(self, vocabulary: list[str], weights: Mapping[str, Floats]) -> None:
        self.vocabulary = vocabulary
        self.network = Network({name: array.astype(np.float32) for name, array in weights.items()})
        self._lexicon = Lexicon(vocabulary)

    @classmethod
    def load(cls, model: Model) -> "Tagger":
        model.check_features(features.NAMES)
        vocabulary = msgspec.json.decode(model.read("vocabulary.json"))
        return cls(vocabulary, model.arrays("weights.safetensors"))

    def files(self) -> dict[str, bytes]:
        halved = {name: array.astype(np.float16) for name, array in self.network.weights.items()}
        return {
            "vocabulary.json": msgspec.json.encode(self.vocabulary),
            "weights.safetensors": safetensors.numpy.save(halved),
        }

    def hidden(self, passages: Sequence[Passage], unit: Unit) -> Floats:
        """The last hidden layer, as [reading, sentence, number], with the passages end to end.

        Labelled talk is scarce, and the network learns its subjects by heart. So for topics there
        is a second reading, blind to what is talked about, as some of its training was.
        """
        readings = [seen := features.describe(passages, self._lexicon)]
        if unit == "topic":
            cues = np.where(seen.echoes > 0, UNKNOWN, seen.cues)
            readings.append(seen._replace(cues=cues, vectors=np.zeros_like(seen.vectors)))
        cues, echoes, vectors, numbers = map(np.concatenate, zip(*readings, strict=True))
        around = neighbours(list(map(len, passages)) * len(readings))
        hidden: Floats = self.network.hidden(cues, echoes, vectors, numbers, around)
        return hidden.reshape(len(readings), -1, hidden.shape[1])

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> list[Floats]:
        logits = self.network.logits(self.hidden(passages, unit))[..., UNITS.index(unit)]
        return np.split(sigmoid(logits).mean(0), list(accumulate(map(len, passages[:-1]))))
