"""The arrays that features are computed from.

All rooms share one ring of rows, so a batch costs the same number of array operations whether it
comes from one channel or from two thousand.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.arrays import blank
from unsnarl.analyses.threads.notes import ADDRESSEES, KEYWORDS
from unsnarl.analyses.threads.rooms import HORIZON, WINDOW, Ints
from unsnarl.text.encoder import Floats
from unsnarl.types import Message

#: Messages are scored at most this many at a time.
BLOCK = 256
#: The second pass waits for this many more messages, counting all channels.
PATIENCE = 2048
ROWS = HORIZON + PATIENCE + 2 * BLOCK

Bools = NDArray[np.bool_]


class Memory:
    """A message at stream position p lives in row p modulo `ROWS`."""

    def __init__(self) -> None:
        self.person = np.zeros(ROWS, np.int32)
        self.time = np.zeros(ROWS, np.float64)
        self.addressees = np.zeros((ADDRESSEES, ROWS), np.int32)
        self.strengths = np.zeros((ADDRESSEES, ROWS), np.float32)
        self.asks = np.zeros(ROWS, np.float32)
        self.keywords = np.zeros((ROWS, KEYWORDS), np.int32)
        #: The position of the next message in the same room, or 0 while there is none.
        self.following = np.zeros(ROWS, np.int64)
        #: Over each message's window: similarity of meaning, the first pass's probability of
        #: answering it, and the probability of being in one conversation with it.
        self.similarity = blank(ROWS, WINDOW)
        self.answers = blank(ROWS, WINDOW)
        self.together = blank(ROWS, WINDOW)

    def addresses(self, speakers: Ints, listeners: Ints) -> Floats:
        """How surely the messages in some rows address the authors of others; they broadcast."""
        person = self.person[listeners]
        first, second = (
            (addressee[speakers] == person) * strength[speakers]
            for addressee, strength in zip(self.addressees, self.strengths, strict=True)
        )
        both: Floats = first + second
        return both


@dataclass
class Window:
    """How each message of a block relates to those in its window. All are [message, column]."""

    rows: Ints
    #: False for column 0, the message itself, and where the window is not full.
    earlier: Bools
    #: Each one's author, whom it most surely addresses and how surely, and whether it asks.
    people: NDArray[np.int32]
    whom: NDArray[np.int32]
    addressing: Floats
    asks: Floats
    mine: Bools
    i_address: Floats
    addresses_me: Floats
    similarity: Floats
    minutes: Floats


@dataclass
class Block:
    """A run of messages, with their candidate parents and the first pass's inputs."""

    messages: list[Message]
    positions: Ints
    window: Window
    #: [message, candidate]: the window column of each candidate. Candidate 0 is the message.
    columns: Ints
    rows: Ints
    allowed: Bools
    #: The window column of the recorded parent (0 for an opener, or out of reach), or else -1.
    recorded: Ints
    #: [message, feature] and [message, candidate, feature].
    profile: Floats
    words: Ints
    pairs: Floats
    #: [message, 1]: the first pass's probability of the candidates that have been dropped since.
    dropped: Floats | float = 0.0

    @cached_property
    def _cells(self) -> Ints:
        return self.columns + WINDOW * np.arange(len(self.columns))[:, None]

    def at_candidates(self, values: NDArray[np.generic]) -> Floats:
        """Pick the candidates' columns out of a [message, column] array."""
        return np.asarray(values.take(self._cells), np.float32)
