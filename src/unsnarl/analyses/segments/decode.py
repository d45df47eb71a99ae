"""From probabilities to the strength of the case for cutting at each gap."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields

import numpy as np

from unsnarl.analyses.segments.passage import Unit
from unsnarl.text.encoder import Floats

#: The local length of segments is estimated from this many sentences each way.
LOCAL = 128
MAX_REACH = 64
#: Up to this local length, thrift has no effect.
SHORT = 5


@dataclass(frozen=True)
class Rule:
    """How one unit's probabilities become cuts. The default is a plain threshold."""

    threshold: float = 0.5
    #: How far gaps affect each other, as a share of the local length of segments.
    reach: float = 0.0
    #: How much of a weaker neighbour's probability a gap takes over.
    pooling: float = 0.0
    #: How much a stronger neighbour holds a gap down.
    rivalry: float = 0.0
    #: How much more a gap needs where segments are long, since a wrong cut costs more there.
    thrift: float = 0.0

    @classmethod
    def load(cls, thresholds: Mapping[str, float], unit: Unit) -> "Rule | None":
        keys = [f"{unit} {field.name}" for field in fields(cls)]
        return cls(*(thresholds[key] for key in keys)) if set(keys) <= set(thresholds) else None

    def named(self, unit: Unit) -> dict[str, float]:
        return {f"{unit} {name}": value for name, value in asdict(self).items()}


def strengths(probabilities: Floats, rule: Rule) -> Floats:
    """The case for cutting before each sentence, from 0 to 1.

    In a meeting a change of topic is sure but its place is not, so no single gap is likely. The
    likeliest therefore gathers its neighbours' probability, and holds them down in turn.
    """
    chances = np.concatenate([np.zeros(1, np.float32), probabilities[1:]])[: len(probabilities)]
    if len(chances) < 2 or not rule.reach:
        return chances
    length = _local_length(chances)
    reach = np.minimum(1 + rule.reach * length, MAX_REACH)
    gathered, kept = chances.copy(), np.ones_like(chances)
    for step in range(1, min(int(reach.max()) + 1, len(chances))):
        nearness = np.maximum(1 - step / reach, 0)
        earlier, later = slice(None, -step), slice(step, None)
        first_wins = chances[earlier] >= chances[later]
        for own, other, wins in ((earlier, later, first_wins), (later, earlier, ~first_wins)):
            gathered[own] += rule.pooling * nearness[own] * chances[other] * wins
            kept[own] *= 1 - rule.rivalry * nearness[own] * ~wins
    strength: Floats = np.minimum(gathered * kept, 1)
    strength /= strength + (1 - strength) * np.maximum(length / SHORT, 1) ** rule.thrift
    return strength


def _local_length(chances: Floats) -> Floats:
    rows, running = np.arange(len(chances)), np.append(0, np.cumsum(chances, dtype=float))
    first, stop = np.maximum(rows - LOCAL, 0), np.minimum(rows + LOCAL, len(chances))
    length: Floats = (stop - first) / (running[stop] - running[first] + 1)
    return length.astype(np.float32)
