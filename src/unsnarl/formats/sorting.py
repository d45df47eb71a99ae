"""Sort messages by time, drop repeats and apply edits, on disk so that memory stays flat."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby
from math import inf
from operator import itemgetter

import msgspec
from msgspec.structs import replace

from unsnarl.errors import InputError
from unsnarl.formats import limits
from unsnarl.formats.base import Change, Format, Reading, Record, bare_channel
from unsnarl.formats.times import edit_mark
from unsnarl.types import Message

_SCHEMA = """
    CREATE TABLE bodies (body BLOB);
    CREATE TABLE messages (id TEXT, place REAL, local_id INTEGER);
    CREATE TABLE changes (id TEXT, source TEXT, deletes INTEGER, body BLOB);
"""
_BATCH_BYTES = 1 << 20
_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Message).decode
_decode_change = msgspec.json.Decoder(Change).decode


class Sorter:
    """Takes every record of a run, then gives its messages in order."""

    def __init__(self, database: sqlite3.Connection, reading: Reading) -> None:
        self._reading = reading
        self._db = database
        self._db.executescript(_SCHEMA)
        self.count = 0

    def add(self, name: str, records: Iterable[Record], format: Format) -> None:
        """Take the records of one file."""
        keys: list[tuple[str, float, int]] = []
        bodies: list[tuple[bytes]] = []
        size, local_id = 0, int(format.local_ids)
        messages = self._set_changes_aside(name, records)
        with _valid_names():
            for place, message in (_in_log_order if format.keeps_order else _by_time)(messages):
                body = _encode(message)
                keys.append((message.id, place, local_id))
                bodies.append((body,))
                if (size := size + len(body)) > _BATCH_BYTES:
                    self._insert(keys, bodies)
                    keys, bodies, size = [], [], 0
            self._insert(keys, bodies)

    def __iter__(self) -> Iterator[Message]:
        names = self._reading.names
        with _valid_names():
            self._db.execute("CREATE INDEX by_id ON messages (id)")
            self._drop_repeats()
            self._apply_changes()
            self._db.execute("CREATE INDEX by_place ON messages (place)")
            for (body,) in self._db.execute(
                "SELECT body FROM messages CROSS JOIN bodies ON bodies.rowid = messages.rowid"
                " ORDER BY place, messages.rowid"
            ):
                yield _named(_decode(body), names) if names else _decode(body)

    def _insert(self, keys: list[tuple[str, float, int]], bodies: list[tuple[bytes]]) -> None:
        self._db.executemany("INSERT INTO messages VALUES (?, ?, ?)", keys)
        self._db.executemany("INSERT INTO bodies VALUES (?)", bodies)
        self.count += len(keys)

    def _set_changes_aside(self, name: str, records: Iterable[Record]) -> Iterator[Message]:
        channels = self._reading.channels
        for record in records:
            check_size(name, record)
            if isinstance(record, Change):
                row = record.id, record.source, record.deleted, _encode(record)
                self._db.execute("INSERT INTO changes VALUES (?, ?, ?, ?)", row)
                if record.deleted or record.text is not None or record.reaction:
                    self._reading.tally("Records that edit, delete or react to a message")
            else:
                channel = record.channel and bare_channel(record.channel)
                if channel is not None:
                    channels.add(channel)
                yield record if channel == record.channel else replace(record, channel=channel)

    def _drop_repeats(self) -> None:
        """Keep one message for each id: the latest edit, in the place of the first."""
        repeated = self._db.execute("SELECT id FROM messages GROUP BY id HAVING count(*) > 1")
        self._db.execute("CREATE TABLE dropped (row INTEGER PRIMARY KEY)")
        for (id,) in repeated:
            self._merge_copies(id)
        self._db.execute("DELETE FROM messages WHERE rowid IN dropped")

    def _merge_copies(self, id: str) -> None:
        copies = self._with_id(id).fetchall()
        local = any(local_id for _, local_id, _ in copies)
        first_rows: dict[object, int] = {}
        kept: dict[int, Message] = {}
        for row, _, body in copies:
            copy = _decode(body)
            # Two servers can use one id, and two tables often do. That must not cost a message.
            signs = (
                [(copy.channel, copy.person, copy.time)] if local else [copy.person, (copy.time,)]
            )
            first = min(first_rows.setdefault(sign, row) for sign in signs)
            first_rows.update(dict.fromkeys(signs, first))
            best = kept.setdefault(first, copy)
            if row != first:
                self._reading.receipt.repeats += 1
                self._reading.tally(
                    "Repeats with other text (the latest edit was kept)", copy.text != best.text
                )
                self._db.execute("INSERT INTO dropped VALUES (?)", (row,))
                if edit_time(copy) >= edit_time(best):
                    kept[first] = copy
                    self._update(first, copy)
        self._reading.tally("Ids that different messages share (all were kept)", len(kept) > 1)

    def _apply_changes(self) -> None:
        rows = self._db.execute(
            "SELECT id, body FROM changes"
            " WHERE source IS NULL OR source NOT IN (SELECT id FROM changes WHERE deletes)"
            " GROUP BY id, coalesce(source, rowid) ORDER BY id, min(rowid)"
        )
        for id, group in groupby(rows, itemgetter(0)):
            changes = [_decode_change(body) for _, body in group]
            targets = self._with_id(id).fetchall()
            if (kept := self._reading.changes) is not None:
                kept.extend(change for change in changes if change.deleted or not targets)
            elif not targets:
                edits = sum(change.text is not None for change in changes)
                self._reading.leave_out("edit of a message that is not in the export", edits)
            for row, _, body in targets:
                if any(change.deleted for change in changes):
                    self._db.execute("DELETE FROM messages WHERE rowid = ?", (row,))
                    self._reading.leave_out("deleted")
                else:
                    self._update(row, changed(_decode(body), changes))

    def _with_id(self, id: str) -> sqlite3.Cursor:
        return self._db.execute(
            "SELECT messages.rowid, local_id, body FROM messages"
            " JOIN bodies ON bodies.rowid = messages.rowid WHERE id = ? ORDER BY messages.rowid",
            (id,),
        )

    def _update(self, row: int, message: Message) -> None:
        self._db.execute("UPDATE bodies SET body = ? WHERE rowid = ?", (_encode(message), row))


def check_size(name: str, record: Record) -> None:
    if record.text and len(record.text) > limits.MESSAGE:
        what = f"message {record.id} has more than {limits.MESSAGE:,} characters"
        raise limits.exceeded(name, what)


def _by_time(messages: Iterable[Message]) -> Iterator[tuple[float, Message]]:
    """Each message's place in the merged order. One with no time follows the one before it."""
    place = -inf
    for message in messages:
        if message.time is not None:
            place = message.time.timestamp()
        yield place, message


def _in_log_order(messages: Iterable[Message]) -> Iterator[tuple[float, Message]]:
    """Places that never go back, so that a log merges with others but keeps its own order."""
    place = -inf
    notices: list[tuple[float, Message]] = []
    for time, message in _by_time(messages):
        # A notice may be dated years after the lines below it, and must not drag them along.
        if message.system and len(notices) < 100:
            notices.append((time, message))
            continue
        for notice_time, notice in notices:
            place = max(place, min(notice_time, time))
            yield place, notice
        notices.clear()
        place = max(place, time)
        yield place, message
    for time, notice in notices:
        place = max(place, time)
        yield place, notice


def _named(message: Message, names: dict[str, str]) -> Message:
    channel, author = message.channel, message.author
    return replace(
        message,
        channel=channel and names.get(channel, channel),
        author=author and names.get(author, author),
    )


def edit_time(message: Message) -> float:
    try:
        return datetime.fromisoformat(message.meta["edited"]).timestamp()
    except KeyError, TypeError, ValueError, OverflowError:
        return -inf


def changed(message: Message, changes: list[Change]) -> Message:
    for change in changes:
        if change.text is not None and change.editor in (None, message.author_id):
            if change.edited is None:
                message = replace(message, text=change.text)
            elif change.edited.timestamp() >= edit_time(message):
                meta = message.meta | edit_mark(change.edited)
                message = replace(message, text=change.text, meta=meta)
        if change.reaction is not None:
            count = message.reactions.get(change.reaction, 0) + 1
            message = replace(message, reactions=message.reactions | {change.reaction: count})
        if change.root is not None and message.root is None:
            message = replace(message, root=change.root)
        if change.reply_count is not None:
            stated = message.meta.get("reply_count")
            count = max(change.reply_count, stated if isinstance(stated, int) else 0)
            message = replace(message, meta=message.meta | {"reply_count": count})
    return message


@contextmanager
def _valid_names() -> Iterator[None]:
    try:
        yield
    except UnicodeEncodeError as error:
        raise InputError(
            f"The name {error.object!r} is not valid text. Rename that file or folder."
        ) from None
