"""Of the candidates that the forest accepts, the most confident wins."""

from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np

from unsnarl.analyses.normalize.jin import forest
from unsnarl.analyses.normalize.jin.candidates import NAMES, Candidates
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Proposal, Shut, apart
from unsnarl.analyses.normalize.speller import Speller
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.normalize.tables import Arrays, unpack
from unsnarl.errors import UsageError
from unsnarl.models import Model

CONSTRAINED, UNCONSTRAINED = "constrained.safetensors", "unconstrained.safetensors"
Pairs = dict[str, list[str]]
_BLOCK = 2048


def outside_pairs(lexicon: Lexicon, *dictionaries: Mapping[str, list[str]]) -> Pairs:
    """Han's pairs, as far as the lexicon keeps them, and those of any dictionaries."""
    pairs = {variant: [form] for variant, form in lexicon.mined.items()}
    for dictionary in dictionaries:
        for variant, forms in dictionary.items():
            pairs.setdefault(variant, []).extend(map(lowered, forms))
    return pairs


def load(model: Model, dictionary: Pairs, *, constrained: bool) -> Speller:
    model.check_features(NAMES)
    constrained = constrained or UNCONSTRAINED not in model.manifest.files
    if constrained and dictionary:
        raise UsageError("The constrained method uses no outside pairs. Leave out --dictionary.")
    trees = model.arrays(CONSTRAINED if constrained else UNCONSTRAINED)

    def method(lexicon: Lexicon, memory: Memory) -> Jin:
        outside = outside_pairs(lexicon, unpack(trees["pairs"], Pairs), dictionary)
        return Jin(lexicon, memory, Candidates(memory, outside, constrained), trees)

    return Speller(model, method)


class Jin:
    def __init__(
        self, lexicon: Lexicon, memory: Memory, candidates: Candidates, trees: Arrays
    ) -> None:
        self.lexicon, self.memory = lexicon, memory
        self._candidates, self._trees = candidates, trees

    def propose(
        self, posts: Sequence[Sequence[str]], threshold: float, shut: Shut = None
    ) -> list[list[Proposal]]:
        found: list[list[Proposal]] = [[] for _ in posts]
        described = (
            (post, *each)
            for post, tokens in enumerate(posts)
            for each in self._candidates.described(tokens, shut)
        )
        for block in batched(described, _BLOCK):
            scores = forest.accepted(self._trees, np.array([row for *_, row in block])).tolist()
            for (post, at, form, _), score in zip(block, scores, strict=True):
                if score >= threshold:
                    found[post].append(Proposal(at, at + 1, form, score))
        return [
            [best for best in apart(accepted) if best.form != lowered(tokens[best.start])]
            for tokens, accepted in zip(posts, found, strict=True)
        ]
