"""The student's second opinion: a linear model of the reply's words and word pairs.

It knows far more idioms than the network does. And since debate forums and chat take sides in
different words, it holds one model for each kind of talk, and guesses the kind from the text.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.stance.inputs import FACTS, Inputs
from unsnarl.analyses.stance.pairs import LABELS
from unsnarl.text.encoder import Floats

#: The first columns are hashed word pairs, then come the facts and a constant, then the parent's
#: words, and last the reply's.
PAIRS = 1 << 17
CONSTANT = PAIRS + len(FACTS)
FIRST_WORD = CONSTANT + 1
_MIX = 1_000_003
_PARENT_WORD, _FACT = 0.2, 0.5


class Rows(NamedTuple):
    """A sparse matrix, row by row. SciPy's takes longer to import than a small input takes."""

    values: Floats
    columns: NDArray[np.intp]
    #: Where each row starts in the two arrays above, and where the last ends. None is empty.
    edges: NDArray[np.intp]


class Wording(NamedTuple):
    #: For each column, how rare it is; 0 for one that training hardly saw.
    rarities: Floats
    #: [column, kind of talk, output]. The outputs are the labels, and then the kind itself.
    weights: Floats

    def logits(self, inputs: Inputs) -> np.ndarray:
        return mixed(self.outputs(features(inputs, self.rarities)))

    def outputs(self, rows: Rows) -> Floats:
        terms = self.weights.take(rows.columns, axis=0)
        terms *= rows.values[:, None, None]
        sums: Floats = np.add.reduceat(terms, rows.edges[:-1])
        return sums


def mixed(outputs: Floats) -> np.ndarray:
    """Each kind's logits count by the chance that the talk is of that kind."""
    kinds = softmax(outputs[..., len(LABELS)])
    logits: np.ndarray = (kinds[..., None] * outputs[..., : len(LABELS)]).sum(1)
    return logits


def width(vocabulary_size: int) -> int:
    return FIRST_WORD + 2 * vocabulary_size


def features(inputs: Inputs, rarities: Floats) -> Rows:
    """TF-IDF of each reply, beside its parent's sketch."""
    count, first_reply_word = len(inputs.lengths), (FIRST_WORD + len(rarities)) // 2
    words = np.fromiter(chain.from_iterable(inputs.replies), np.intp)
    rows = np.repeat(np.arange(count), inputs.lengths)
    # A pair that runs from one reply's end to the next one's start is the same for every reply.
    terms = np.stack([first_reply_word + words, (np.roll(words, 1) * _MIX + words) % PAIRS], 1)
    values = rarities[terms]
    values /= np.sqrt(np.bincount(rows, np.square(values).sum(1), count) + 1e-9)[rows, None]

    facts = np.broadcast_to(np.arange(PAIRS, FIRST_WORD), (count, len(FACTS) + 1))
    context = np.hstack([facts, FIRST_WORD + inputs.parents])
    strengths = np.full(context.shape, _PARENT_WORD, np.float32)
    strengths[:, : len(FACTS)], strengths[:, len(FACTS)] = _FACT * inputs.facts, 1
    owners = np.concatenate([rows.repeat(2), np.arange(count).repeat(context.shape[1])])
    order = np.argsort(owners, kind="stable")
    return Rows(
        np.concatenate([values, strengths], None)[order],
        np.concatenate([terms, context], None)[order],
        np.searchsorted(owners[order], np.arange(count + 1)),
    )
