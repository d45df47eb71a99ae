"""How and when each channel writes: one-liners or paragraphs, questions or news, day or night."""

import numpy as np

from unsnarl.analyses.contract import Item
from unsnarl.analyses.routing.scorer import Doubles, Indexes

KINDS = ("layout", "capitals", "hour")
#: Each habit has fewer values than this. 0 stands for none, and is no evidence.
_VALUES = 25
#: Every channel is taken to have this many average messages more.
_PRIOR_MESSAGES = 30
_KINDS = np.arange(len(KINDS))[:, None]


class Habits:
    def __init__(self) -> None:
        self._counts = np.zeros((len(KINDS), _VALUES, 0))
        self._leads: Doubles | None = None

    def add_channel(self) -> None:
        self._counts, self._leads = np.pad(self._counts, ((0, 0), (0, 0), (0, 1))), None

    def learn(self, values: Indexes, channels: Indexes, weights: Doubles, fading: Doubles) -> None:
        self._leads = None
        self._counts *= fading
        np.add.at(self._counts, (_KINDS, values, channels), weights * (values > 0))

    def evidence(self, values: Indexes) -> Doubles:
        """How much likelier each message's habits are in each channel than on average."""
        if self._leads is None:
            usual = self._counts.sum(axis=2, keepdims=True) + 1
            expected = usual / usual.sum(axis=1, keepdims=True)
            sizes = self._counts.sum(axis=1, keepdims=True) + _PRIOR_MESSAGES
            self._leads = np.log((self._counts / expected + _PRIOR_MESSAGES) / sizes)
            self._leads[:, 0] = 0
        return self._leads[_KINDS, values]


def habits_of(item: Item) -> tuple[int, int, int]:
    """A value for each of `KINDS`. `Habits` takes them as a table of kinds by messages."""
    text, time = item.text.raw[:372], item.message.time
    hour = 1 + time.hour // 3 if time else 0
    if len(item.text.tokens) < 2:
        return 0, 0, hour
    layout = 4 * (len(text) // 12).bit_length() + 2 * ("\n" in text) + ("?" in text)
    line = text.partition("\n")[0]
    capitals = 6 * line[:1].islower() + line.endswith(".")
    if words := line.split(maxsplit=8)[1:8]:
        share = sum(map(str.istitle, words)) / len(words)
        capitals += 2 * ((share > 0.1) + (share > 0.5))
    return 1 + layout, 1 + capitals, hour
