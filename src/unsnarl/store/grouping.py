"""Joins messages into conversations by their links, however many imports lie between them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, tuple_

from unsnarl.formats.ids import digest
from unsnarl.store import backlog, entries, rows, settings
from unsnarl.store.entries import Entry
from unsnarl.store.schema import Stage, conversations, links, messages, pending
from unsnarl.store.summaries import BLANK

_GROUPED = select(*messages.c["address", "place", "number"], conversations.c.thread).select_from(
    messages.join(links).join(conversations, conversations.c.number == links.c.conversation)
)
_FIRST_IN_ROOT = (
    _GROUPED.where(messages.c.root_address == bindparam("root"))
    .where(tuple_(bindparam("place"), bindparam("number")) > backlog.ORDER)
    .order_by(messages.c.place, messages.c.number)
    .limit(1)
)


class _Member(NamedTuple):
    place: int
    number: int
    thread: str


def group_next(db: Connection) -> int:
    """Group the earliest batch that waits, and return its size."""
    waiting = select(pending.c.message).filter_by(stage=Stage.GROUPING)
    numbers = db.scalars(waiting.order_by(pending.c.place, pending.c.message).limit(rows.BATCH))
    batch = entries.load(db, numbers.all())
    _, later = group(db, batch)
    rows.among(db, pending.delete(), pending.c.message, [entry.number for entry in batch])
    backlog.add(db, Stage.GROUPING, later)
    return len(batch)


def group_now(db: Connection, numbers: Sequence[int]) -> set[int]:
    """Group some messages and all that follow from them. Return the conversations concerned."""
    touched: set[int] = set()
    while numbers:
        changed, later = group(db, entries.load(db, numbers))
        touched |= changed
        numbers = [number for number, _ in later]
    return touched


def group(db: Connection, batch: Sequence[Entry]) -> tuple[set[int], set[tuple[int, int]]]:
    """Return the conversations touched, and (number, place) of the messages that must follow."""
    forest = _Forest(db, batch)
    placed = [forest.place(entry) for entry in batch]
    threads = [(entry, thread) for entry, (thread, _, _) in zip(batch, placed, strict=True)]
    numbers = _conversations(db, threads)
    rows.put(
        db,
        links,
        [
            {"message": e.number, "conversation": n, "parent_address": address, "parent": parent}
            for e, n, (_, address, parent) in zip(batch, numbers, placed, strict=True)
        ],
    )
    touched = {*numbers, *(entry.conversation for entry in batch if entry.conversation)}
    backlog.touch(db, touched)
    moved = [e for e, number in zip(batch, numbers, strict=True) if e.conversation != number]
    return touched, _followers(db, moved, batch)


class _Forest:
    """The threads of the messages that a batch answers, and then of the batch itself."""

    def __init__(self, db: Connection, batch: Sequence[Entry]) -> None:
        self._db = db
        self._links = {entry.number: entry.fields().get("Link", {}) for entry in batch}
        self._members: dict[int, list[_Member]] = defaultdict(list)
        self._address = cache(rows.key)
        self._roots: dict[int, str] = {}
        wanted = {
            self._address(entry.channel, id)
            for entry in batch
            for id in (self._links[entry.number].get("parent"), entry.message.root)
            if id not in (None, entry.message.id)
        }
        for address, *member in rows.among(db, _GROUPED, messages.c.address, wanted):
            if member[1] not in self._links:
                self._members[address].append(_Member(*member))

    def place(self, entry: Entry) -> tuple[str, int, int | None]:
        """A message's thread, and its parent's address and number."""
        message, link = entry.message, self._links[entry.number]
        thread = message.id
        if entry.namesake:
            thread += f"~{digest(message.person, message.time)}"
        parent_id = link.get("parent", message.id)
        parent = None if parent_id == message.id else self._latest(entry, parent_id)
        if message.root is not None and link.get("parent_source") != "corrected":
            fallback = parent.thread if parent and message.root == message.id else thread
            thread = self._thread_of_root(entry, message.root, fallback)
        elif parent_id != message.id:
            # Replies to a message that is not stored still belong together.
            thread = parent.thread if parent else parent_id
        self._members[self._address(entry.channel, message.id)].append(
            _Member(*entry.order, thread)
        )
        number = entry.number if parent_id == message.id else parent and parent.number
        return thread, self._address(entry.channel, parent_id), number or None

    def _latest(self, entry: Entry, id: str) -> _Member | None:
        """Only an earlier message counts, so links can never go round in a circle."""
        namesakes = self._members[self._address(entry.channel, id)]
        return max((member for member in namesakes if member[:2] < entry.order), default=None)

    def _thread_of_root(self, entry: Entry, root: str, if_first: str) -> str:
        address = self._address(entry.channel, root)
        if root != entry.message.id and (opener := self._latest(entry, root)):
            return opener.thread
        if address not in self._roots:
            # The root is a label, or names a message that is not stored.
            where = {"root": address, "place": entry.place, "number": entry.number}
            first = None if entry.namesake else self._db.execute(_FIRST_IN_ROOT, where).first()
            self._roots[address] = first.thread if first else if_first
        return if_first if entry.namesake and root == entry.message.id else self._roots[address]


def _conversations(db: Connection, threads: Sequence[tuple[Entry, str]]) -> list[int]:
    ids = [digest(entry.message.channel, thread) for entry, thread in threads]
    known = select(*conversations.c["id", "number", "thread", "channel"])
    found = {row.id: row for row in rows.among(db, known, conversations.c.id, set(ids))}
    numbers = {id: row.number for id, row in found.items()}
    next_number = settings.take(db, "conversations", len(set(ids) - found.keys()))
    written = {}
    for id, (entry, thread) in zip(ids, threads, strict=True):
        if id not in numbers:
            numbers[id], next_number = next_number, next_number + 1
        # A blank row has lost its thread's name.
        if id not in found or (not found[id].thread and thread):
            written[id] = BLANK | {
                "number": numbers[id],
                "id": id,
                "channel": entry.channel,
                "thread": thread,
                "stage": Stage.QUESTIONS,
                "revision": 0,
            }
    rows.put(db, conversations, list(written.values()))
    return [numbers[id] for id in ids]


def _followers(
    db: Connection, moved: Sequence[Entry], batch: Sequence[Entry]
) -> set[tuple[int, int]]:
    """Grouped messages whose conversation depends on one that has moved, or has only now come."""
    if not moved:
        return set()
    addresses = {rows.key(entry.channel, entry.message.id) for entry in moved}
    roots = {rows.key(e.channel, e.message.root) for e in moved if e.message.root is not None}
    # With the sum, the database cannot choose to search by place.
    later = select(*messages.c["number", "place"]).join(links)
    found = [
        *rows.among(
            db,
            later.where(messages.c.place + 0 >= moved[0].place),
            links.c.parent_address,
            addresses,
        ),
        *rows.among(
            db,
            later.where(messages.c.place >= moved[0].place),
            messages.c.root_address,
            addresses | roots,
        ),
    ]
    done = {entry.number for entry in batch}
    return {(number, place) for number, place in found if number not in done}
