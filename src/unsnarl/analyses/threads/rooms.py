"""Which earlier messages a message could answer.

A room is a channel's top level, or one recorded thread in it. Inferred links stay inside a room.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.threads.names import Directory
from unsnarl.types import Message

#: A window is a message, in column 0, and the messages before it in its room, latest first.
WINDOW = 128
#: Anything this many messages back, counting all channels, is forgotten. It bounds the state.
HORIZON = 30_000
ABSENT = -HORIZON - 1

Ints = NDArray[np.int64]


@dataclass(slots=True)
class Room:
    #: Stream positions.
    window: Ints
    names: Directory


class Rooms:
    def __init__(self, zipf: Callable[[str], float]) -> None:
        self._zipf = zipf
        self._rooms = OrderedDict[tuple[str | None, str | None], Room]()
        self._directories = OrderedDict[str | None, tuple[Directory, int]]()
        self._positions = OrderedDict[tuple[str | None, str | None], int]()

    def enter(self, message: Message, position: int) -> Room:
        """Put a message at the front of its room's window."""
        if position > HORIZON:
            self._forget(position - HORIZON)
        channel = message.channel
        known = self._directories.pop(channel, None)
        names = known[0] if known else Directory(self._zipf)
        self._directories[channel] = names, position

        key = channel, message.root if in_thread(message) else None
        room = self._rooms.pop(key, None)
        if room is None:
            room = Room(np.full(WINDOW, ABSENT), names)
            room.window[0] = self.position(*key)
        self._rooms[key] = room
        room.window[1:] = room.window[:-1]
        room.window[0] = position
        self._positions[channel, message.id] = position
        self._positions.move_to_end((channel, message.id))
        return room

    def position(self, channel: str | None, message_id: str | None) -> int:
        return self._positions.get((channel, message_id), ABSENT)

    def _forget(self, oldest: int) -> None:
        while self._positions and next(iter(self._positions.values())) < oldest:
            self._positions.popitem(last=False)
        while self._rooms and next(iter(self._rooms.values())).window[0] < oldest:
            self._rooms.popitem(last=False)
        while self._directories and next(iter(self._directories.values()))[1] < oldest:
            self._directories.popitem(last=False)


def in_thread(message: Message) -> bool:
    """Whether it was posted inside a recorded thread. The opening message is not."""
    return message.root is not None and message.root != message.id
