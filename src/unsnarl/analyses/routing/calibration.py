"""Cues to probabilities that hold in this workspace, learned from its own openers."""

import numpy as np

from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.analyses.routing.settings import Settings

#: In openers: how soon the weights, and the spills, forget.
_QUICK_HALF_LIFE, _SLOW_HALF_LIFE = 3000, 50_000
#: How firmly each weight is held to where it started, and how far one block may move it.
_FIRMNESS, _LONGEST_STEP = 8.0, 0.3
#: Each channel starts with this many spills, at the workspace's rate. That starts at 2 in 20.
_PRIOR_SPILLS, _FIRST_SPILLS, _FIRST_OPENERS = 10, 2, 20
#: An opener counts as being on a channel's subject by its probability to this power.
_CLEARLY = 16


class Calibration:
    """How far the text can be trusted here, and where each channel's subjects spill.

    The weights are an online logistic regression. The spills are where openers that were clearly
    on a channel's subject were really posted: if half the questions about a build tool are asked in
    #beginners, none can be more than half sure to belong in that tool's channel.

    Cues are a stack of tables, messages by channels: first log-odds from the context, which count
    as they are, then each of the method's opinions on the text.
    """

    def __init__(self, settings: Settings) -> None:
        self._spillover, self._start = settings.spillover, np.array(settings.text_weights)
        self._adapt = settings.adapt_weights
        #: What is learned is a factor on each weight, so it suits any method's scale.
        self._factors = np.ones(len(self._start))
        self._curvature = np.zeros((len(self._start), len(self._start)))
        self._openers = np.zeros(0)
        self._spills = self._mixing = np.zeros((0, 0))

    def add_channel(self) -> None:
        self._openers, self._spills = np.append(self._openers, 0), np.pad(self._spills, (0, 1))
        self._mix()

    def shares(self) -> Doubles:
        """Each channel's share of openers, as log-odds."""
        shares: Doubles = np.log(self._openers + 3)
        return shares

    def probabilities(self, cues: Doubles) -> Doubles:
        subjects = self._subjects(cues)
        return subjects @ self._mixing if self._spillover else subjects

    def count(self, channels: Indexes) -> None:
        """Note where some openers were posted."""
        self._openers += np.bincount(channels, minlength=len(self._openers))

    def learn(self, cues: Doubles, channels: Indexes) -> None:
        """Take the cues that openers had before they were learned."""
        expected = self._subjects(cues)
        if self._adapt:
            found = (expected + 1e-30) * self._mixing.T[channels]
            found /= found.sum(axis=1, keepdims=True)
            self._step(cues[1:] * self._start[:, None, None], expected, found)
        if self._spillover:
            self._spills *= 0.5 ** (len(channels) / _SLOW_HALF_LIFE)
            clear = expected.max(axis=1) ** _CLEARLY
            np.add.at(self._spills, (expected.argmax(axis=1), channels), clear)
            self._mix()

    def _subjects(self, cues: Doubles) -> Doubles:
        return softmax(cues[0] + np.einsum("k,kmc->mc", self._start * self._factors, cues[1:]))

    def _step(self, opinions: Doubles, expected: Doubles, found: Doubles) -> None:
        """One Newton step. Its curvature adds up, so that steps shrink as evidence grows."""
        opinions -= np.einsum("kmc,mc->km", opinions, expected)[..., None]
        flat, kept = opinions.reshape(len(opinions), -1), 0.5 ** (len(found) / _QUICK_HALF_LIFE)
        self._curvature = kept * self._curvature + (flat * expected.ravel()) @ flat.T
        gradient = flat @ found.ravel() + (1 - kept) * _FIRMNESS * (1 - self._factors)
        step = np.linalg.solve(self._curvature + _FIRMNESS * np.eye(len(flat)), gradient)
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        self._factors = (self._factors + step).clip(0.02, 20)

    def _mix(self) -> None:
        self._mixing = np.eye(len(self._openers))
        if self._spillover:
            shares = (self._openers + 1) / (self._openers + 1).sum()
            clear = self._spills.sum()
            rate = (clear - self._spills.trace() + _FIRST_SPILLS) / (clear + _FIRST_OPENERS)
            counts = self._spills + _PRIOR_SPILLS * ((1 / rate - 1) * self._mixing + shares)
            self._mixing = counts / counts.sum(axis=1, keepdims=True)
