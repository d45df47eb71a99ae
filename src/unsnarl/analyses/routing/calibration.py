"""Log-odds to probabilities that hold in this workspace, learned from its own openers."""

import numpy as np

from unsnarl.analyses.routing.scorer import Doubles, Indexes, softmax
from unsnarl.analyses.routing.settings import Settings

#: In openers: how soon the temperature, and the counts, forget.
_QUICK_HALF_LIFE, _SLOW_HALF_LIFE = 3000, 50_000
#: Before any evidence, a channel's subjects are taken to have come up this often, and this share
#: of them somewhere else.
_PRIOR_OPENERS, _PRIOR_SPILL = 10, 0.1


class Calibration:
    """A temperature, each channel's share of openers, and where each channel's subjects spill.

    Where half the questions about a build tool are asked in #beginners, no question can be more
    than half sure to belong in that tool's channel. The table of spills is fitted by online
    expectation-maximisation, as label noise is.
    """

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._sharpness, self._curvature = settings.sharpness, 24 / settings.sharpness**2
        self._openers = np.zeros(0)
        self._spills = np.zeros((0, 0))
        self._mixing = self._spills

    def add_channel(self) -> None:
        self._openers, self._spills = np.append(self._openers, 0), np.pad(self._spills, (0, 1))
        self._mix()

    def prior(self) -> Doubles:
        prior: Doubles = self._settings.share_weight * np.log(self._openers + 3)
        return prior

    def probabilities(self, logits: Doubles) -> Doubles:
        subjects = softmax(self._sharpness * logits)
        return subjects @ self._mixing if self._settings.spillover else subjects

    def count(self, channels: Indexes) -> None:
        """Note where some openers were posted."""
        self._openers *= 0.5 ** (len(channels) / _SLOW_HALF_LIFE)
        self._openers += np.bincount(channels, minlength=len(self._openers))

    def learn(self, logits: Doubles, channels: Indexes) -> None:
        """Take the log-odds that openers were given before they were learned."""
        logits = logits - logits.max(axis=1, keepdims=True)
        expected = softmax(self._sharpness * logits)
        found = (expected + 1e-30) * self._mixing.T[channels]
        found /= found.sum(axis=1, keepdims=True)
        # One Newton step. Its curvature adds up, so that steps shrink as evidence grows.
        means = (expected * logits).sum(axis=1)
        self._curvature *= 0.5 ** (len(channels) / _QUICK_HALF_LIFE)
        self._curvature += (expected * logits**2).sum() - means @ means + 1e-3
        step = ((found - expected) * logits).sum() / self._curvature
        self._sharpness *= float(np.clip(1 + step / self._sharpness, 0.7, 1.3))
        start = self._settings.sharpness
        self._sharpness = min(max(self._sharpness, start / 20), start * 20)
        if self._settings.spillover:
            self._spills *= 0.5 ** (len(channels) / _SLOW_HALF_LIFE)
            self._spills += found.T @ np.eye(len(self._openers))[channels]
            self._mix()

    def _mix(self) -> None:
        self._mixing = np.eye(len(self._openers))
        if self._settings.spillover:
            shares = (self._openers + 1) / (self._openers + 1).sum()
            prior = (1 - _PRIOR_SPILL) * self._mixing + _PRIOR_SPILL * shares
            counts = self._spills + _PRIOR_OPENERS * prior
            self._mixing = counts / counts.sum(axis=1, keepdims=True)
