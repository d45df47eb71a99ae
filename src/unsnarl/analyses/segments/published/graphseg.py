"""GraphSeg (Glavaš et al. 2016), with the cosine of sentence vectors as relatedness.

Two sentences share a maximal clique exactly when an edge joins them, so the method's tests on
cliques are made on edges, and the cliques, which can be exponentially many, are never listed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from unsnarl.analyses.segments.passage import Passage, Unit
from unsnarl.models import Model
from unsnarl.text.encoder import Floats


@dataclass(frozen=True)
class GraphSeg:
    relatedness: float
    min_size: int
    window: int = 512
    margin: int = 64

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> list[Floats]:
        """The method gives no scores, so these are 0 or 1."""
        return list(map(self._opens, passages))

    def _opens(self, passage: Passage) -> Floats:
        opens = np.zeros(len(passage), np.float32)
        opens[self.starts(passage.vectors @ passage.vectors.T)] = 1
        return opens

    def starts(self, cosines: Floats) -> list[int]:
        joined, count = cosines > self.relatedness, len(cosines)
        seeds = [0, *(np.flatnonzero(~joined.diagonal(1)) + 1).tolist(), count]
        edges = [0]
        for before, start, stop in zip(seeds, seeds[1:], seeds[2:], strict=False):
            if not joined[before:start, start:stop].any():
                edges.append(start)
        edges.append(count)

        at = 0
        while at < len(edges) - 1 and len(edges) > 2:
            start, stop = edges[at : at + 2]
            if stop - start >= self.min_size:
                at += 1
                continue
            left = cosines[start:stop, edges[at - 1] : start].mean() if at else -2
            right = cosines[start:stop, stop : edges[at + 2]].mean() if stop < count else -2
            del edges[at if left > right else at + 1]
        return edges[:-1]


def load(model: Model) -> GraphSeg:
    thresholds = model.manifest.thresholds
    return GraphSeg(thresholds["relatedness"], int(thresholds["min size"]))
