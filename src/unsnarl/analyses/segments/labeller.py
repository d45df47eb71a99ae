"""A model with its decoding rules: says how much is gained by cutting before each sentence."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from unsnarl.analyses.segments.decode import Rule, strengths
from unsnarl.analyses.segments.passage import UNITS, Scorer, Sentence, Unit, read_all
from unsnarl.errors import ModelError, UsageError
from unsnarl.models import Model
from unsnarl.text.cutting import best_cuts
from unsnarl.text.encoder import Encoder, Floats
from unsnarl.text.sizes import UNLIMITED, Limits

Granularity = float | Literal["coarse", "medium", "fine"]
_NAMED = {"coarse": 0.5, "medium": 1.0, "fine": 2.0}


@dataclass(frozen=True)
class Cutting:
    """What a user asks for."""

    unit: Unit
    #: Cut where a gap's strength passes this, in place of the model's own threshold.
    threshold: float | None = None
    #: Divides the odds that a gap needs: over 1 gives more segments, and under 1 fewer.
    granularity: Granularity | None = None
    limits: Limits = UNLIMITED

    def __post_init__(self) -> None:
        if self.unit not in UNITS:
            raise UsageError(f"--unit is one of {', '.join(UNITS)}, not {self.unit!r}.")
        if self.threshold is not None and self.granularity is not None:
            raise UsageError("--threshold and --granularity set the same thing. Give one of them.")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise UsageError("--threshold is a probability, from 0 to 1.")
        if not 0 < self.fineness < float("inf"):
            raise UsageError(f"--granularity is {', '.join(_NAMED)}, or a number above 0.")

    @property
    def fineness(self) -> float:
        if isinstance(self.granularity, str):
            return _NAMED.get(self.granularity, 0)
        return 1 if self.granularity is None else self.granularity


@dataclass(frozen=True)
class Labeller:
    model: Model
    scorer: Scorer
    encoder: Encoder

    def rule(self, unit: Unit) -> Rule:
        thresholds = self.model.manifest.thresholds
        if rule := Rule.load(thresholds, unit):
            return rule
        known = " or ".join(other for other in UNITS if Rule.load(thresholds, other))
        raise ModelError(
            f"The model {self.model.name} was not trained to find a {unit}. Give --unit {known}."
        )

    def probabilities(self, documents: Iterable[Iterable[Sentence]], unit: Unit) -> list[Floats]:
        return read_all(documents, self.encoder, self.scorer, unit)

    def strengths(self, chances: Floats, unit: Unit) -> list[float]:
        found: list[float] = strengths(chances, self.rule(unit)).tolist()
        return found

    def threshold(self, cutting: Cutting) -> float:
        """The strength that a gap must pass to be worth a cut."""
        own = self.rule(cutting.unit).threshold
        if cutting.threshold is None:
            return own / (own + (1 - own) * cutting.fineness)
        return cutting.threshold

    def labels(self, documents: Sequence[Sequence[Sentence]], cutting: Cutting) -> list[list[int]]:
        """1 for each sentence that opens a segment. None is broken, even if it passes the cap."""
        limits, threshold, unit = cutting.limits, self.threshold(cutting), cutting.unit
        labels = []
        for sentences, chances in zip(documents, self.probabilities(documents, unit), strict=True):
            gains = [each - threshold for each in self.strengths(chances, unit)]
            sizes = [limits.share(f"{text} ") for text, _ in sentences] if limits else []
            starts = set(best_cuts(gains, sizes, *limits.room))
            labels.append([int(at in starts) for at in range(len(sentences))])
        return labels
