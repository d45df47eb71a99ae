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
_AT_ONCE = 1024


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
    def load(cls, thresholds: Mapping[str, float], unit: Unit) -> Rule | None:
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
    parts = (slice(first, first + _AT_ONCE) for first in range(0, len(chances), _AT_ONCE))
    strength = np.concatenate([_contested(chances, part, reach[part], rule) for part in parts])
    strength /= strength + (1 - strength) * np.maximum(length / SHORT, 1) ** rule.thrift
    return strength


def _contested(chances: Floats, part: slice, reach: Floats, rule: Rule) -> Floats:
    """Some gaps' chances, once each has met its neighbours. Of two equals, the earlier wins."""
    furthest = min(int(reach.max()), len(chances) - 1)
    steps = np.arange(-furthest, furthest + 1)[:, None]
    rows = steps + np.arange(*part.indices(len(chances)))
    own, other = chances[part], chances.take(rows, mode="clip")
    nearness = np.maximum(1 - abs(steps).astype(np.float32) / reach, 0)
    nearness *= (steps != 0) & (rows >= 0) & (rows < len(chances))
    wins = (own > other) | (own == other) & (steps > 0)
    gathered = own + rule.pooling * (nearness * other * wins).sum(0)
    strength: Floats = np.minimum(gathered * (1 - rule.rivalry * nearness * ~wins).prod(0), 1)
    return strength


def _local_length(chances: Floats) -> Floats:
    rows, running = np.arange(len(chances)), np.append(0, np.cumsum(chances, dtype=float))
    first, stop = np.maximum(rows - LOCAL, 0), np.minimum(rows + LOCAL, len(chances))
    length: Floats = (stop - first) / (running[stop] - running[first] + 1)
    return length.astype(np.float32)
