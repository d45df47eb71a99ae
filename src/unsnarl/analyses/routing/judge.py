"""Weighs the kinds of evidence against each other. This is the only part that is bundled."""

from typing import NamedTuple

import numpy as np

from unsnarl.analyses.routing import habits, meanings, profiles, words
from unsnarl.analyses.routing.scorer import Doubles, Indexes

KINDS = (*words.KINDS, *meanings.KINDS, *profiles.KINDS, *habits.KINDS, "channel size")
#: The network looks again at this many of the likeliest channels.
FINALISTS = 6
#: These have no natural zero, so the network sees them relative to the average channel.
_RELATIVE = [KINDS.index(kind) for kind in ("naive bayes", "plain bayes", "discriminant", "cosine")]
#: Every finalist is shown these of the leader's.
_LEADER = [*_RELATIVE, *map(KINDS.index, ("votes", "telling terms", "most telling terms", "focus"))]
_LENGTH = KINDS.index("length")
INPUTS = len(KINDS) + len(_LEADER) + 4

#: For each of `KINDS`, a table of messages by channels.
Evidence = Doubles


class Judge(NamedTuple):
    """A weighted sum ranks the channels, and a small network then corrects the finalists.

    A sum is too sure of itself when one channel has many weak signs and another a single telling
    one: "kayaking in Iowa" is at home in both. The network is the same for every channel, and has
    seen no word, so it serves any workspace.
    """

    #: Two rows: a weight for each kind, and how it changes with the length of the message.
    linear: Doubles
    hidden: Doubles
    bias: Doubles
    output: Doubles

    def logits(self, evidence: Evidence) -> Doubles:
        logits = first_ranking(evidence, self.linear)
        places, inputs = finalists(evidence, logits)
        hidden = np.maximum(inputs.reshape(-1, INPUTS) @ self.hidden + self.bias, 0)
        corrections = (hidden @ self.output).reshape(places.shape)
        logits[np.arange(len(logits))[:, None], places] += corrections
        return logits


def length_of(evidence: Evidence) -> Doubles:
    """A column that is near zero for a message of average length."""
    length: Doubles = evidence[_LENGTH][:, :1] - 3.0
    return length


def first_ranking(evidence: Evidence, linear: Doubles) -> Doubles:
    """Log-probabilities by the weighted sum."""
    weights = linear[0] + length_of(evidence) * linear[1]
    logits: Doubles = np.einsum("mk,kmc->mc", weights, evidence)
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return logits


def finalists(evidence: Evidence, logits: Doubles) -> tuple[Indexes, Doubles]:
    """The likeliest channels of each message, best first, and the network's inputs for them."""
    rows, count = np.arange(len(logits))[:, None], logits.shape[1]
    # Rounding errors must not choose between channels of which the same is known.
    ranks = np.arange(count) * 1e-9 - logits
    places = np.argpartition(ranks, min(FINALISTS, count) - 1, axis=1)[:, :FINALISTS]
    places = places[rows, np.argsort(ranks[rows, places], axis=1)]
    own = evidence[:, rows, places]
    own[_RELATIVE] -= evidence[_RELATIVE].sum(axis=2, keepdims=True) / count
    ranked = np.maximum(logits[rows, places], -12.0)
    inputs = np.empty((INPUTS, *places.shape))
    inputs[: len(KINDS)], inputs[len(KINDS) : -4] = own, own[_LEADER, :, :1]
    inputs[-4], inputs[-3] = ranked, np.exp(ranked)
    # The runner-up's standing, and the size of the field.
    inputs[-2], inputs[-1] = ranked[:, min(1, count - 1), None], np.log(count)
    return places, inputs.transpose(1, 2, 0)
