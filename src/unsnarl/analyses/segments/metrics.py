"""Pk, WindowDiff and boundary F1. No one of them is enough, so they are always given together."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike


class Truth:
    """True labels, laid out once so that many predictions can be scored quickly."""

    def __init__(self, documents: Sequence[Sequence[int]]) -> None:
        firsts, lasts, shares, start = [], [], [], 0
        for labels in documents:
            width = max(2, round(len(labels) / (1 + sum(labels[1:])) / 2))
            if (probes := len(labels) - width) > 0:
                firsts.append(start + np.arange(probes))
                lasts.append(firsts[-1] + width)
                shares.append(np.full(probes, 1 / probes))
            start += len(labels)
        none = np.empty(0, int)
        self._firsts, self._lasts = np.concatenate([none, *firsts]), np.concatenate([none, *lasts])
        self._shares = np.concatenate([none, *shares]) / max(1, len(shares))
        # A document's first sentence always opens a segment, so it is never scored.
        self._scored = np.array([n > 0 for labels in documents for n in range(len(labels))], bool)
        self._labels = np.array([x for labels in documents for x in labels], bool) & self._scored
        self._counts = self._between(self._labels)

    def score(self, predicted: ArrayLike) -> dict[str, float]:
        """Percentages, for the predicted labels of all the documents, end to end."""
        found = np.asarray(predicted, bool) & self._scored
        counts, total = self._between(found), found.sum() + self._labels.sum()
        return {
            "Pk": 100 * float(self._shares @ ((counts > 0) != (self._counts > 0))),
            "WD": 100 * float(self._shares @ (counts != self._counts)),
            "F1": 200 * float((found & self._labels).sum() / total) if total else 100.0,
        }

    def _between(self, labels: np.ndarray) -> np.ndarray:
        running = np.cumsum(labels)
        counts: np.ndarray = running[self._lasts] - running[self._firsts]
        return counts


def score(truth: Sequence[Sequence[int]], predicted: Sequence[Sequence[int]]) -> dict[str, float]:
    """Pk and WindowDiff weigh each document alike; F1 is pooled over all gaps.

    >>> score([[1, 0, 0, 1, 0, 0]], [[1, 0, 1, 0, 0, 0]])
    {'Pk': 50.0, 'WD': 50.0, 'F1': 0.0}
    """
    return Truth(truth).score([label for labels in predicted for label in labels])
