"""Arranging messages into strict trees: one opening message, and every other parent present.

Real links are not so tidy. A parent may be absent, later in the file, in another conversation or
the message itself, a thread may be only a label, and two channels may use the same ids.
"""

import sqlite3
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from unsnarl.scratch import DiskDict, scratch_database, spooled
from unsnarl.types import Analyzed, Link, first_of


class Place(NamedTuple):
    #: The message's id, with a suffix if an earlier message has the same.
    id: str
    conversation: str
    #: None for the message that opens the conversation.
    parent: str | None


class _Node(NamedTuple):
    id: str
    channel: str | None
    parent: str | None
    #: The conversation that it is known to be in, if any.
    thread: str | None


def placed(results: Iterable[Analyzed]) -> Iterator[tuple[Analyzed, Place]]:
    """Each result with its place: by its `Link` if it has one, or else by what was recorded."""
    with scratch_database() as database:
        forest = _Forest(database)
        with spooled((result, forest.add(result)) for result in results) as spool:
            for result, node in spool:
                yield result, forest.place(node)


class _Forest:
    """Add every message, then ask for the place of each."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._nodes = DiskDict[_Node](database, "nodes")
        #: By channel and id, the messages whose id was taken.
        self._namesakes = DiskDict[_Node](database, "namesakes")
        self._places = DiskDict[Place](database, "places")
        #: By channel and thread, since two channels may each have a topic of the same name.
        self._openers = DiskDict[_Node](database, "openers")
        self._names = DiskDict[bool](database, "names")
        self._count = 0

    def add(self, result: Analyzed) -> _Node:
        message, link = result.message, first_of(Link, result.annotations)
        parent, thread = (link.parent, link.thread) if link else (message.reply_to, message.root)
        node = _Node(message.id, message.channel, None if parent == message.id else parent, thread)
        self._count += 1
        while not self._nodes.add(node.id, node):
            node = node._replace(id=f"{node.id}#{self._count}")
        if node.id != message.id:
            self._namesakes.add((node.channel, message.id), node)
        if thread is not None and node.parent is None:
            self._openers.add((node.channel, thread), node)
        return node

    def place(self, node: _Node) -> Place:
        # Climb until an ancestor has a place, without recursion: a chain can be very long.
        start = node.id
        path: dict[str, str | None] = {}
        while (place := self._places.get(node.id)) is None:
            path[node.id] = None
            parent = self._parent(node, path)
            if parent is None:
                place = Place(node.id, self._name(node), None)
                break
            path[node.id], node = parent.id, parent
        for member, parent_id in path.items():
            self._places.add(member, Place(member, place.conversation, parent_id))
        return Place(start, place.conversation, path[start]) if path else place

    def _parent(self, node: _Node, below: Container[str]) -> _Node | None:
        """The message it answers if that is in its conversation, or else the opening message."""
        parent = self._find(node.parent, node.channel)
        if parent and parent.id not in below:
            is_root = node.thread == node.parent and parent.thread is None
            if is_root or node.thread in (None, parent.thread):
                return parent
        if node.thread is None:
            return None
        opener = self._find(node.thread, node.channel)
        if not (opener and opener.channel == node.channel and opener.thread in (None, node.thread)):
            self._openers.add((node.channel, node.thread), node)
            opener = self._openers.get((node.channel, node.thread))
        return opener if opener and opener.id not in below else None

    def _find(self, message_id: str | None, channel: str | None) -> _Node | None:
        node = None if message_id is None else self._nodes.get(message_id)
        if node and node.channel != channel:
            return self._namesakes.get((channel, message_id)) or node
        return node

    def _name(self, opener: _Node) -> str:
        name = opener.thread or opener.id
        while not self._names.add(name, True):
            name = f"{name}/{opener.id}"
        return name
