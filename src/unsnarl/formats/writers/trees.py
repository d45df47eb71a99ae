"""Arranging messages into strict trees: one opening message, and every other parent present.

Real links are not so tidy. A parent may be absent, later in the file, in another conversation or
the message itself, and a thread may be only a label.
"""

import sqlite3
from typing import NamedTuple

from unsnarl.errors import OutputError
from unsnarl.formats.writers.scratch import DiskDict
from unsnarl.types import Analyzed, Link


class Place(NamedTuple):
    conversation: str
    #: None for the message that opens the conversation.
    parent: str | None


class _Node(NamedTuple):
    id: str
    channel: str | None
    parent: str | None
    #: The conversation that it is known to be in, if any.
    thread: str | None


class Forest:
    """Add every message, then ask for the place of each."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._nodes = DiskDict[_Node](database, "nodes")
        self._places = DiskDict[Place](database, "places")
        #: By channel and thread, since two channels may each have a topic of the same name.
        self._openers = DiskDict[str](database, "openers")
        self._names = DiskDict[bool](database, "names")

    def add(self, result: Analyzed) -> None:
        message = result.message
        parent, thread = message.reply_to, message.root
        for link in result.annotations:
            if isinstance(link, Link):
                parent, thread = link.parent, link.thread
        node = _Node(message.id, message.channel, None if parent == message.id else parent, thread)
        if not self._nodes.add(node.id, node):
            raise OutputError(
                f"Two messages have the id {node.id!r}, and a ConvoKit corpus cannot hold both. "
                "Give each its own id, or write JSON Lines."
            )
        if thread is not None and node.parent is None:
            self._openers.add((node.channel, thread), node.id)

    def place(self, message_id: str) -> Place:
        if place := self._places.get(message_id):
            return place
        node = self._nodes.get(message_id)
        assert node is not None
        # Climb until an ancestor has a place, without recursion: a chain can be very long.
        path: dict[str, str | None] = {}
        while place is None:
            path[node.id] = None
            parent = self._parent(node, path)
            if parent is None:
                place = Place(self._name(node), None)
            else:
                path[node.id] = parent.id
                node, place = parent, self._places.get(parent.id)
        for member, parent_id in path.items():
            self._places.add(member, Place(place.conversation, parent_id))
        return Place(place.conversation, path[message_id])

    def _parent(self, node: _Node, descendants: dict[str, str | None]) -> _Node | None:
        """The message it answers if that is in its conversation, or else the opening message."""

        def usable(message_id: str | None) -> _Node | None:
            absent = message_id is None or message_id in descendants
            return None if absent else self._nodes.get(message_id)

        parent = usable(node.parent)
        if node.thread is None or (parent and node.thread in (parent.thread, parent.id)):
            return parent
        if node.thread == node.id:
            return None
        root = usable(node.thread)
        if root and root.thread in (None, node.thread):
            return root
        key = (node.channel, node.thread)
        self._openers.add(key, node.id)
        return usable(self._openers.get(key))

    def _name(self, opener: _Node) -> str:
        name = opener.thread or opener.id
        while not self._names.add(name, True):
            name = f"{name}/{opener.id}"
        return name
