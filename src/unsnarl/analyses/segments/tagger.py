"""The default method's model: from a passage to the chance that each sentence opens a segment."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.probabilities import sigmoid
from unsnarl.analyses.segments import features
from unsnarl.analyses.segments.cohesion import REACH
from unsnarl.analyses.segments.features import Features
from unsnarl.analyses.segments.network import DILATIONS, Network, neighbours
from unsnarl.analyses.segments.passage import UNITS, Passage, Unit
from unsnarl.analyses.segments.words import UNKNOWN, Ints, Lexicon
from unsnarl.models import Model
from unsnarl.text.encoder import Floats

#: A passage in which no gap is this likely has one topic, and is not worth a second reading.
DOUBT = 0.1


class Tagger:
    window = 512
    margin = REACH + sum(DILATIONS) + 1

    def __init__(self, vocabulary: list[str], weights: Mapping[str, Floats]) -> None:
        self.vocabulary = vocabulary
        self.network = Network({name: array.astype(np.float32) for name, array in weights.items()})
        self._lexicon = Lexicon(vocabulary)

    @classmethod
    def load(cls, model: Model) -> Tagger:
        model.check_features(features.NAMES)
        vocabulary = msgspec.json.decode(model.read("vocabulary.json"))
        return cls(vocabulary, model.arrays("weights.safetensors"))

    def files(self) -> dict[str, bytes]:
        halved = {name: array.astype(np.float16) for name, array in self.network.weights.items()}
        return {
            "vocabulary.json": msgspec.json.encode(self.vocabulary),
            "weights.safetensors": safetensors.numpy.save(halved),
        }

    def hidden(self, passage: Passage, unit: Unit) -> Floats:
        """The last hidden layer, as [reading, sentence, number]."""
        seen = features.describe([passage], self._lexicon)
        readings = [seen, _blind(seen)] if unit == "topic" else [seen]
        return np.stack([self.network.hidden(*r, neighbours([len(passage)])) for r in readings])

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> list[Floats]:
        """Labelled talk is scarce, and the network learns its subjects by heart. So for topics
        there is a second reading, blind to what is talked about, as some of its training was.
        """
        seen, lengths = features.describe(passages, self._lexicon), np.array([*map(len, passages)])
        chances = self._read(seen, lengths, unit)
        ends = lengths.cumsum()[:-1]
        in_doubt = [(part[1:] >= DOUBT).any() for part in np.split(chances, ends)]
        if unit == "topic" and any(in_doubt):
            rows = np.repeat(in_doubt, lengths)
            blind = _blind(Features._make(array[rows] for array in seen))
            chances[rows] = (chances[rows] + self._read(blind, lengths[in_doubt], unit)) / 2
        return np.split(chances, ends)

    def _read(self, seen: Features, lengths: Ints, unit: Unit) -> Floats:
        logits = self.network.logits(self.network.hidden(*seen, neighbours(lengths)))
        return sigmoid(logits[:, UNITS.index(unit)])


def _blind(seen: Features) -> Features:
    cues = np.where(seen.echoes > 0, UNKNOWN, seen.cues)
    return seen._replace(cues=cues, vectors=np.zeros_like(seen.vectors))
