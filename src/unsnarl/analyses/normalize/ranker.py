"""The default method: candidates for each token that can change, ranked in context."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.normalize.context import Reader
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.network import Network
from unsnarl.analyses.normalize.posts import Proposal, Shut, apart

WEIGHTS = "weights.safetensors"


class Ranker:
    def __init__(self, lexicon: Lexicon, memory: Memory, network: Network) -> None:
        self.lexicon, self.memory, self._network = lexicon, memory, network
        self._reader = Reader(lexicon, memory)

    def propose(
        self, posts: Sequence[Sequence[str]], threshold: float, shut: Shut = None
    ) -> list[list[Proposal]]:
        found: list[list[Proposal]] = [[] for _ in posts]
        for places, rows, starts in self._reader.blocks(posts, shut):
            scores = self._network.probabilities(rows, starts)
            passed = np.flatnonzero(scores >= threshold)
            for row, at in zip(passed.tolist(), starts.searchsorted(passed, "right"), strict=True):
                post, start, end, forms = places[at - 1]
                form = forms[row - starts[at - 1]]
                found[post].append(Proposal(start, end, form, scores.item(row)))
        return [apart(proposals) if len(proposals) > 1 else proposals for proposals in found]
