"""The field's measures of disentanglement, in percent. `docs/threads.md` defines each one."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

#: The conversation of each message.
Partition = Sequence[Hashable]


def link_f1(gold: Sequence[Collection[Hashable]], predicted: Sequence[Hashable]) -> float:
    """Each message has one predicted parent, and may have several right ones."""
    right = sum(parent in parents for parents, parent in zip(gold, predicted, strict=True))
    return _f1(right, sum(map(len, gold)), len(predicted))


def inverse_vi(gold: Partition, predicted: Partition) -> float:
    """One minus the variation of information, scaled by its maximum."""
    if len(gold) < 2:
        return 100.0
    joint = _entropy(list(zip(gold, predicted, strict=True)))
    return 100 * (1 - (2 * joint - _entropy(gold) - _entropy(predicted)) / math.log(len(gold)))


def one_to_one(gold: Partition, predicted: Partition) -> float:
    """The overlap under the best pairing of gold with predicted conversations."""
    shared = Counter(zip(_numbered(gold), _numbered(predicted), strict=True))
    rows, columns = np.array(list(shared), np.int32).T
    height, width = rows.max() + 1, columns.max() + 1
    # The solver pairs every row, so each gets a spare column. It also needs non-zero weights.
    spare = np.arange(height, dtype=np.int32)
    weights = [*(count + 1 for count in shared.values()), *[1] * height]
    table = coo_array((weights, (np.r_[rows, spare], np.r_[columns, width + spare]))).tocsr()
    pairs = min_weight_full_bipartite_matching(table, maximize=True)
    return 100 * sum(shared[pair] for pair in zip(*pairs, strict=True)) / len(gold)


def exact_f(gold: Partition, predicted: Partition) -> float:
    """F1 over conversations of two or more messages that are reproduced exactly."""
    gold_sizes, predicted_sizes = Counter(gold), Counter(predicted)
    shared = Counter(zip(gold, predicted, strict=True))
    right = sum(1 < n == gold_sizes[g] == predicted_sizes[p] for (g, p), n in shared.items())
    wanted, given = (sum(n > 1 for n in sizes.values()) for sizes in (gold_sizes, predicted_sizes))
    return _f1(right, wanted, given)


def shen_f(gold: Partition, predicted: Partition) -> float:
    """Each gold conversation's best F1, weighted by its size."""
    gold_sizes, predicted_sizes = Counter(gold), Counter(predicted)
    best = dict.fromkeys(gold_sizes, 0.0)
    for (g, p), shared in Counter(zip(gold, predicted, strict=True)).items():
        best[g] = max(best[g], _f1(shared, gold_sizes[g], predicted_sizes[p]))
    return sum(best[g] * size for g, size in gold_sizes.items()) / len(gold)


def pair_accuracy(gold: Partition, predicted: Partition, pairs: Sequence[tuple[int, int]]) -> float:
    """Agreement on whether two messages share a conversation. Over near pairs, this is loc3."""
    agreed = sum((gold[a] == gold[b]) == (predicted[a] == predicted[b]) for a, b in pairs)
    return 100 * agreed / len(pairs) if pairs else 100.0


def _f1(right: int, wanted: int, given: int) -> float:
    return 200 * right / (wanted + given) if right else 0.0


def _entropy(partition: Partition) -> float:
    shares = [size / len(partition) for size in Counter(partition).values()]
    return -sum(share * math.log(share) for share in shares)


def _numbered(partition: Partition) -> list[int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(label, len(numbers)) for label in partition]
