"""Chooses each unit's decoding rule on held-out documents."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from unsnarl.analyses.segments.decode import Rule, strengths
from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.metrics import Truth
from unsnarl.analyses.segments.passage import UNITS, Scorer, Unit, read_all
from unsnarl.text.encoder import Encoder, Floats

THRESHOLDS = np.arange(0.04, 0.92, 0.02).round(2).tolist()
POOLED = [
    Rule(),
    *(Rule(0.5, *rest) for rest in product((0.3, 0.6), (0, 0.5), (0.3, 0.6, 1), (0, 0.7, 1))),
]

#: How good one data set's Pk, WD and F1 are, given its name.
Merit = Callable[[str, dict[str, float]], float]


def balanced(_source: str, scores: dict[str, float]) -> float:
    """F1 alone favours cutting too often, and WindowDiff alone too seldom."""
    return scores["F1"] - scores["WD"]


def thresholds(
    documents: Sequence[Document],
    scorer: Scorer,
    encoder: Encoder,
    shapes: Mapping[Unit, Sequence[Rule]],
    merit: Merit = balanced,
) -> dict[str, float]:
    """The manifest's entries for every unit that the documents label."""
    chosen: dict[str, float] = {}
    for unit in UNITS:
        own = [d for d in documents if d.units[0] == unit]
        if own := own or [d for d in documents if unit in d.units]:
            chances = read_all((d.sentences for d in own), encoder, scorer, unit)
            scored = list(zip(own, chances, strict=True))
            chosen |= best_rule(scored, shapes[unit], merit).named(unit)
    return chosen


def best_rule(
    scored: Sequence[tuple[Document, Floats]], shapes: Sequence[Rule], merit: Merit
) -> Rule:
    by_source = defaultdict[str, list[tuple[Document, Floats]]](list)
    for document, chances in scored:
        by_source[document.source].append((document, chances))
    merits = defaultdict[Rule, float](float)
    for source, pairs in by_source.items():
        truth = Truth([document.labels for document, _ in pairs])
        for shape in shapes:
            strength = np.concatenate([strengths(chances, shape) for _, chances in pairs])
            for threshold in THRESHOLDS:
                scores = truth.score(strength > threshold)
                merits[replace(shape, threshold=threshold)] += merit(source, scores)
    # Where several are as good, as on easy data, the middle one is the safest.
    top = max(merits.values())
    best = [rule for rule, total in merits.items() if total == top]
    return best[len(best) // 2]
