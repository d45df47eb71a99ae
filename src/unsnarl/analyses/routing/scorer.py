"""What a method must do to stand behind a `Router`."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.contract import Item

#: Products are taken in double precision, so that the size of a batch cannot show in a score.
Doubles = NDArray[np.float64]
Indexes = NDArray[np.intp]


class Lesson(NamedTuple):
    """A block of messages to learn from. Channels are numbered in order of arrival."""

    items: Sequence[Item]
    channels: Indexes
    #: How much each message counts.
    weights: Doubles
    #: For each channel, the share of its past that is kept.
    fading: Doubles


class Profile(NamedTuple):
    """A channel's name, description and keywords, ready to be compared with messages."""

    items: Sequence[Item]
    weights: Doubles


class Scorer(Protocol):
    def describe(self, channel: int, profile: Profile) -> None:
        """Add the next channel, or replace an earlier one's profile."""

    def learn(self, lesson: Lesson) -> None: ...

    def settle(self) -> None:
        """A history has ended: do any work that was put off."""

    def opinions(self, items: Sequence[Item]) -> Doubles:
        """How well each text fits each channel. Nothing is learned.

        It is a stack of tables, one for each of `Settings.text_weights`, with the main one first.
        """


def vectors_of(items: Sequence[Item]) -> Doubles:
    return np.array([item.vector for item in items], np.float64)
