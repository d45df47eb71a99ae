"""From probabilities to a decision: who is nudged, within a budget of false nudges."""

import re
from collections.abc import Sequence
from math import ceil, inf
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.analyses.routing.settings import Channel, Settings
from unsnarl.analyses.routing.visits import Visit
from unsnarl.errors import UsageError
from unsnarl.types import LeftAlone

BUDGET = 0.01
#: Until a channel has had this many messages, nobody knows what does not belong there.
_ESTABLISHED = 20
#: However badly a message fits where it is, it is sent only to a channel that is this likely.
_LIKELY = 0.4
#: The threshold comes from the later half of the openers, and at most from this many.
_LATEST = 5000
#: A channel's own threshold counts as much as the workspace's when it has this many openers.
_OWN_OPENERS = 300
#: What each "it belongs here" adds to its channel's threshold, in log-odds.
_CORRECTION = 0.25
#: Memory and output grow with the channels, so only the first ones to appear are known.
MAX_CHANNELS = 256
_CATCH_ALL = re.compile(
    r"(?:^|[\W_])(?:random|off.?topic|misc|miscellaneous|lounge|water.?cooler|banter|chit.?chat"
    r"|social|casual|флуд|флудилка|оффтоп)(?:$|[\W_])"
    # Direct messages, as Slack and Zulip exports name them.
    r"|^mpdm-|^direct messages |^(?-i:D[A-Z\d]{8,})$",
    re.IGNORECASE,
)


class Verdicts(NamedTuple):
    best: Indexes
    #: How much likelier the best channel is than the posted one, in log-odds. 0 if it is no case.
    margins: Doubles
    left_alone: list[LeftAlone | None]


def check_budget(budget: float) -> None:
    if not 1 / _LATEST <= budget <= 0.5:
        raise UsageError(
            f"The budget is a share of openers, from {1 / _LATEST:g} to 0.5, not {budget:g}. "
            "For 1%, give 0.01."
        )


def openers_needed(budget: float) -> int:
    """The later half of them must be enough to tell a share as small as the budget."""
    return 2 * ceil(1 / budget)


class Policy:
    """History is taken to be posted where it belongs, so each nudge it would get is a false one."""

    def __init__(self, settings: Settings, budget: float | None) -> None:
        self._settings, self._budget = settings, BUDGET if budget is None else budget
        check_budget(self._budget)
        self.fixed_margin = settings.margin if budget is None else None
        # Each table has one place more than there are channels, where -1 finds an unknown one.
        self._sizes, self._corrections = np.zeros(1), np.zeros(1)
        self._sensitivities, self._catch_all = np.ones(1), np.zeros(1, bool)
        self._thresholds = np.full(1, inf)
        self._openers = 0
        self._margins, self._posted = np.empty(0), np.empty(0, np.intp)

    @property
    def openers_missing(self) -> int:
        """How many more openers it must see before it suggests anything."""
        needed = openers_needed(self._budget) if self.fixed_margin is None else 0
        return max(needed - self._openers, 0)

    def describe(self, index: int, name: str, channel: Channel) -> None:
        if index == len(self._sizes) - 1:
            self._sizes, self._corrections, self._sensitivities, self._catch_all = (
                np.append(table, table[-1])
                for table in (self._sizes, self._corrections, self._sensitivities, self._catch_all)
            )
        named = self._settings.skip_catch_all and bool(_CATCH_ALL.search(name))
        self._catch_all[index] = named if channel.catch_all is None else channel.catch_all
        self._sensitivities[index] = channel.sensitivity
        self._set_thresholds()

    def count(self, channels: Indexes) -> None:
        self._sizes += np.bincount(channels, minlength=len(self._sizes))

    def learn(self, margins: Doubles, posted: Indexes) -> None:
        """Take the margins that openers had before they were learned."""
        self._openers += len(margins)
        kept = min(ceil(self._openers / 2), _LATEST)
        self._margins = np.append(self._margins, margins)[-kept:]
        self._posted = np.append(self._posted, posted)[-kept:]
        self._set_thresholds()

    def correct(self, channel: int) -> None:
        self._corrections[channel] += _CORRECTION
        self._set_thresholds()

    def decide(self, scores: Doubles, posted: Indexes, visits: Sequence[Visit]) -> Verdicts:
        rows, best = np.arange(len(scores)), scores.argmax(axis=1)
        opens, veteran = np.array(list(zip(*visits, strict=True)), bool)
        top, own = scores[rows, best], scores[rows, posted]
        margins = np.log(top / np.maximum(own, 1e-300)) - self._settings.veteran_slack * veteran
        no_case: dict[LeftAlone, np.ndarray] = {
            "new channel": self._sizes[posted] < _ESTABLISHED,
            "fits": own == top,
            "catch-all": self._catch_all[posted] | self._catch_all[best],
        }
        unlikely = top < (_LIKELY if self.fixed_margin is None else 0)
        margins[np.any([unlikely, margins < 0, *no_case.values()], axis=0)] = 0
        rules: dict[LeftAlone, np.ndarray] = {
            "reply": ~opens,
            "too many channels": (posted < 0) & (scores.shape[1] == MAX_CHANNELS),
            "too little history": np.full(len(rows), self.openers_missing > 0),
            **no_case,
            "unsure": margins <= self._thresholds[posted],
        }
        names = [*rules, None]
        first = np.argmax([*rules.values(), np.ones(len(rows), bool)], axis=0)
        return Verdicts(best, margins, [names[rule] for rule in first.tolist()])

    def _set_thresholds(self) -> None:
        thresholds = np.empty(len(self._sizes))
        for sensitivity in np.unique(self._sensitivities):
            budget, chosen = self._budget * sensitivity, self._sensitivities == sensitivity
            if self.fixed_margin is not None:
                thresholds[chosen] = self.fixed_margin / sensitivity if sensitivity else inf
                continue
            thresholds[chosen] = _threshold(self._margins, budget)
            for channel in np.flatnonzero(chosen) if self._settings.channel_thresholds else ():
                margins = self._margins[self._posted == channel]
                if (own := _threshold(margins, budget)) < inf:
                    trust = len(margins) / (len(margins) + _OWN_OPENERS)
                    thresholds[channel] += trust * (own - thresholds[channel])
        self._thresholds = thresholds + self._corrections


def _threshold(margins: Doubles, budget: float) -> float:
    """The margin that the next opener passes with a chance of at most `budget`.

    This is the split conformal quantile, so the promise holds for a short history too.

    >>> _threshold(np.arange(199.0), 0.01), _threshold(np.arange(50.0), 0.01)
    (197.0, inf)
    """
    above = min(int(budget * (len(margins) + 1)), len(margins))
    return float(np.partition(margins, -above)[-above]) if above else inf
