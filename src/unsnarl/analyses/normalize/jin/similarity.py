"""The likeness of two spellings: a weighted Jaccard index over their pairs of letters."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

END_WEIGHT = 3


@lru_cache(maxsize=50_000)
def pairs(word: str) -> dict[str, int]:
    """Bigrams and 1-skip bigrams with their weights. The first and last bigram are marked.

    >>> pairs("chat")
    {'$ch': 3, 'ha': 1, 'at$': 3, 'c|a': 1, 'h|t': 1}
    """
    last = max(len(word) - 2, 0)
    bigrams = {
        "$" * (at == 0) + word[at : at + 2] + "$" * (at == last): END_WEIGHT
        if at in (0, last)
        else 1
        for at in range(last + 1)
    }
    return bigrams | {f"{word[at]}|{word[at + 2]}": 1 for at in range(len(word) - 2)}


def similarity(word: str, other: str) -> float:
    first, second = pairs(word), pairs(other)
    shared = sum(weight for pair, weight in first.items() if pair in second)
    return shared / (sum(first.values()) + sum(second.values()) - shared)


class Neighbours:
    """Finds the most similar of some forms."""

    def __init__(self, forms: Iterable[str]) -> None:
        self._forms = sorted(forms)
        self._sizes = np.array([sum(pairs(form).values()) for form in self._forms])
        holders: dict[str, list[int]] = {}
        for at, form in enumerate(self._forms):
            for pair in pairs(form):
                holders.setdefault(pair, []).append(at)
        self._holders = {pair: np.array(places) for pair, places in holders.items()}

    def nearest(self, word: str, count: int) -> list[str]:
        shared = np.zeros(len(self._forms))
        for pair, weight in pairs(word).items():
            if pair in self._holders:
                shared[self._holders[pair]] += weight
        near = np.flatnonzero(shared)
        scores = shared[near] / (self._sizes[near] + sum(pairs(word).values()) - shared[near])
        best = (self._forms[at] for at in near[np.argsort(-scores, kind="stable")[: count + 1]])
        return [form for form in best if form != word][:count]
