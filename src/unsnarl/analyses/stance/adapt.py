"""Adapts a student to a community's own labels. It needs no torch, and no data but those labels.

The last layer is refitted, and the words of the replies get weights of their own, since a local
word for yes or no is just what the network has never seen.
"""

from collections import Counter
from collections.abc import Sequence

import msgspec
import numpy as np
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer

from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.settings import Positive, Share
from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.pairs import LABELS, Pair, Probabilities, one_hot
from unsnarl.analyses.stance.student import Student, cue_strengths
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.training.descent import cautious_change


class Settings(msgspec.Struct, frozen=True):
    #: How strongly the last layer is held to what it was. A few labels then move it only a little.
    caution: Positive = 20.0
    #: The same for the weights of words.
    word_caution: Positive = 0.5
    #: How far rare labels are raised: see `balance.pair_weights`.
    balance: Share = 0.5


def adapt(student: Student, pairs: Sequence[Pair], settings: Settings) -> Student:
    exchanges = [exchange(pair.parent, pair.reply) for pair in pairs]
    uses = Counter(word for each in exchanges for word in dict.fromkeys(each.words.tokens))
    cues = {word: [0.0] * len(LABELS) for word, count in uses.items() if count > 1} | student.cues
    hidden, second_opinion = student.read(exchanges)
    hidden = np.column_stack([hidden[:, 0], np.ones(len(pairs))])
    heard = DictVectorizer(sort=False).fit([dict.fromkeys(cues, 1)])
    strengths = heard.transform(cue_strengths(each) for each in exchanges)
    inputs = sparse.hstack([sparse.csr_array(hidden), strengths], "csr")
    start = np.vstack([student.weights["output"], student.weights["output_bias"], *cues.values()])
    caution = np.repeat([settings.caution, settings.word_caution], [hidden.shape[1], len(cues)])
    targets = one_hot(pairs) * pair_weights(pairs, settings.balance)[:, None]

    refitted = refit(start, caution[:, None], inputs, targets, second_opinion)
    layer, words = np.split(refitted, [hidden.shape[1]])
    output = {"output": layer[:-1].astype(np.float32), "output_bias": layer[-1].astype(np.float32)}
    cues = dict(zip(cues, words.round(4).tolist(), strict=True))
    return Student(student.vocabulary, student.weights | output, student.wording, cues)


def refit(
    start: np.ndarray,
    caution: np.ndarray | float,
    inputs: sparse.csr_array,
    targets: Probabilities,
    offset: np.ndarray | float = 0.0,
    steps: int = 1000,
) -> np.ndarray:
    """Logistic regression that is pulled towards `start`, where the usual one is pulled to zero."""

    def misfit(change: np.ndarray) -> tuple[float, np.ndarray]:
        scores = softmax(inputs @ (start + change) + offset)
        gradient = inputs.T @ (targets.sum(1, keepdims=True) * scores - targets)
        return -(targets * np.log(scores + 1e-12)).sum(), gradient

    change = cautious_change(misfit, np.broadcast_to(caution, start.shape), steps, memory=5)
    refitted: np.ndarray = start + change
    return refitted
