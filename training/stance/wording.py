"""Fits the linear model of wording, and weighs it against the network."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize, minimize_scalar

from training.stance import corpus
from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.stance import wording
from unsnarl.analyses.stance.adapt import refit
from unsnarl.analyses.stance.inputs import Inputs
from unsnarl.analyses.stance.pairs import LABELS, Pair, Probabilities, one_hot
from unsnarl.analyses.stance.student import Student
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.stance.wording import Wording

#: The kinds of talk. Whatever is from no forum is chat.
KINDS = (*corpus.FORUMS, "chat")
FORUM_PENALTY, CHAT_PENALTY, KIND_PENALTY = 1.0, 0.3, 0.1
#: The network has the rest of the say.
SHARE = 0.55


def kinds_of(pairs: Sequence[Pair]) -> np.ndarray:
    return np.array([KINDS.index(p.source if p.source in KINDS else "chat") for p in pairs])


def fit(pairs: Sequence[Pair], targets: Probabilities, vocabulary: dict[str, int]) -> Wording:
    inputs, kinds = _inputs(pairs, vocabulary), kinds_of(pairs)
    width = wording.width(len(vocabulary))
    uses = np.bincount(_matrix(inputs, np.ones(width, np.float32)).indices, None, width)
    rarities = ((np.log(len(pairs) / (uses + 1)) + 1) * (uses > 1)).astype(np.float32)
    rows = _matrix(inputs, rarities)

    weights = np.zeros((width, len(KINDS), len(LABELS) + 1), np.float32)
    weights[..., -1] = _regression(rows, np.eye(len(KINDS))[kinds], KIND_PENALTY)
    # The parent's words tell the kind of talk. For the stance they only add noise.
    kept = np.ones(width, np.float32)
    kept[wording.FIRST_WORD : wording.FIRST_WORD + len(vocabulary)] = 0
    rows = rows @ sparse.diags_array(kept)
    for number, kind in enumerate(KINDS):
        own = np.flatnonzero(kinds == number)
        wanted, penalty = targets[own], CHAT_PENALTY
        if kind in corpus.FORUMS:
            labels = one_hot([pairs[at] for at in own])
            wanted, penalty = labels / labels.mean(0) / len(LABELS), FORUM_PENALTY
        weights[:, number, :-1] = _regression(rows[own], wanted, penalty)
    return Wording(rarities, weights)


def joined(student: Student, second: Wording, dev: Sequence[Pair]) -> Student:
    """Set each forum's leanings for macro-F1, and then one temperature. Each kind counts alike."""
    inputs, kinds, wanted = _inputs(dev, student.vocabulary), kinds_of(dev), one_hot(dev)
    outputs = second.outputs(wording.features(inputs, second.rarities))
    first = np.log(student.score([exchange(pair.parent, pair.reply) for pair in dev]))
    blend = (1 - SHARE) * first + SHARE * wording.mixed(outputs)
    chances, forums = softmax(outputs[..., -1])[:, :-1], range(len(corpus.FORUMS))

    def shortfall(leanings: np.ndarray) -> float:
        scores = softmax(5 * (blend + chances @ leanings.reshape(-1, len(LABELS))))
        f1 = sum(_smooth_f1(scores[kinds == kind], wanted[kinds == kind]) for kind in forums)
        return 0.02 * leanings @ leanings - f1

    leanings = minimize(shortfall, np.zeros(len(forums) * len(LABELS))).x.reshape(len(forums), -1)
    blend += chances @ leanings
    shares = wanted / np.bincount(kinds)[kinds, None]
    scale = minimize_scalar(lambda s: -(shares * np.log(softmax(s * blend))).sum(), bounds=(0.3, 3))

    weights = second.weights.copy()
    weights[..., :-1] *= SHARE * scale.x
    weights[wording.CONSTANT, :-1, :-1] += leanings * scale.x
    own = float((1 - SHARE) * scale.x)
    scaled = {name: student.weights[name] * own for name in ("output", "output_bias")}
    return replace(
        student, weights=student.weights | scaled, wording=second._replace(weights=weights)
    )


def _inputs(pairs: Sequence[Pair], vocabulary: dict[str, int]) -> Inputs:
    return Inputs([exchange(pair.parent, pair.reply) for pair in pairs], vocabulary)


def _matrix(inputs: Inputs, rarities: np.ndarray) -> sparse.csr_array:
    matrix = sparse.csr_array(
        tuple(wording.features(inputs, rarities)), (len(inputs.lengths), len(rarities))
    )
    matrix.sum_duplicates()
    return matrix


def _regression(rows: sparse.csr_array, targets: Probabilities, penalty: float) -> np.ndarray:
    rows.eliminate_zeros()
    used, weights = np.unique(rows.indices), np.zeros((rows.shape[1], targets.shape[1]))
    weights[used] = refit(weights[used], penalty, rows[:, used], targets, steps=60)
    return weights


def _smooth_f1(scores: Probabilities, wanted: Probabilities) -> float:
    return (2 * (scores * wanted).sum(0) / (scores + wanted).sum(0)).mean()
