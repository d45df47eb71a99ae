"""Cues to probabilities that hold in this workspace, learned from its own openers."""

import numpy as np

from unsnarl.analyses.routing.scorer import Doubles, Indexes, softmax
from unsnarl.analyses.routing.settings import Settings

#: In openers: how soon the weights, and the counts, forget.
_QUICK_HALF_LIFE, _SLOW_HALF_LIFE = 3000, 50_000
#: How firmly each weight is held to where it started, and how far one block may move it.
_FIRMNESS, _LONGEST_STEP = 8.0, 0.3
#: Before any evidence, a channel's subjects are taken to have come up this often, and this share
#: of them somewhere else.
_PRIOR_OPENERS, _PRIOR_SPILL = 20, 0.15


class Calibration:
    """How much each cue counts here, and where each channel's subjects spill.

    The weights are an online logistic regression: that a channel is busy right now says much in a
    Slack without threads, and little in Zulip. The spills are fitted by online
    expectation-maximisation, as label noise is: where half the questions about a build tool are
    asked in #beginners, none can be more than half sure to belong in that tool's channel.

    Cues are a stack of tables, messages by channels: the channel's share of openers, its activity,
    its echo of the message and a link to it, then each of the method's opinions on the text.
    """

    def __init__(self, settings: Settings) -> None:
        self._spillover = settings.spillover
        context = [settings.share_weight, settings.activity_weight, settings.echo_weight]
        self._start = np.array([*context, -settings.link_weight, *settings.text_weights])
        #: What is learned is a factor on each weight, so a cue that is switched off stays off.
        self._factors = np.ones(len(self._start))
        self._curvature = np.zeros((len(self._start), len(self._start)))
        self._openers = np.zeros(0)
        self._spills = self._mixing = np.zeros((0, 0))

    def add_channel(self) -> None:
        self._openers, self._spills = np.append(self._openers, 0), np.pad(self._spills, (0, 1))
        self._mix()

    def shares(self) -> Doubles:
        shares: Doubles = np.log(self._openers + 3)
        return shares

    def probabilities(self, cues: Doubles) -> Doubles:
        subjects = self._subjects(cues)
        return subjects @ self._mixing if self._spillover else subjects

    def count(self, channels: Indexes) -> None:
        """Note where some openers were posted."""
        self._openers *= 0.5 ** (len(channels) / _SLOW_HALF_LIFE)
        self._openers += np.bincount(channels, minlength=len(self._openers))

    def learn(self, cues: Doubles, channels: Indexes) -> None:
        """Take the cues that openers had before they were learned."""
        expected = self._subjects(cues)
        found = (expected + 1e-30) * self._mixing.T[channels]
        found /= found.sum(axis=1, keepdims=True)
        self._step(cues * self._start[:, None, None], expected, found)
        if self._spillover:
            self._spills *= 0.5 ** (len(channels) / _SLOW_HALF_LIFE)
            np.add.at(self._spills.T, channels, found)
            self._mix()

    def _subjects(self, cues: Doubles) -> Doubles:
        return softmax(np.tensordot(self._start * self._factors, cues, 1))

    def _step(self, cues: Doubles, expected: Doubles, found: Doubles) -> None:
        """One Newton step. Its curvature adds up, so that steps shrink as evidence grows."""
        cues -= np.einsum("kmc,mc->km", cues, expected)[..., None]
        flat, kept = cues.reshape(len(cues), -1), 0.5 ** (len(found) / _QUICK_HALF_LIFE)
        self._curvature = kept * self._curvature + (flat * expected.ravel()) @ flat.T
        gradient = flat @ found.ravel() + (1 - kept) * _FIRMNESS * (1 - self._factors)
        step = np.linalg.solve(self._curvature + _FIRMNESS * np.eye(len(cues)), gradient)
        step /= max(np.abs(step).max() / _LONGEST_STEP, 1)
        self._factors = (self._factors + step).clip(0.02, 20)

    def _mix(self) -> None:
        self._mixing = np.eye(len(self._openers))
        if self._spillover:
            shares = (self._openers + 1) / (self._openers + 1).sum()
            prior = (1 - _PRIOR_SPILL) * self._mixing + _PRIOR_SPILL * shares
            counts = self._spills + _PRIOR_OPENERS * prior
            self._mixing = counts / counts.sum(axis=1, keepdims=True)
