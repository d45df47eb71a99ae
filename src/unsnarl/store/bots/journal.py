"""The messages that a bot has heard."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from time import time_ns
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

from unsnarl.store import removal, rows, settings
from unsnarl.store.schema import bot_messages
from unsnarl.types import Message

_KEYS = select(bot_messages.c.key)


class Entry(NamedTuple):
    #: The platform's id of the channel. The message has the name that it had then.
    channel: str
    message: Message


def key(workspace: str, id: str) -> int:
    return rows.key(workspace, id)


def add(db: Connection, workspace: str, entries: Sequence[Entry], since: datetime) -> list[Entry]:
    """Store and return those that are new, recent enough and not barred."""
    oldest = max(rows.microseconds(since), settings.get(db, "forgotten before", 0))
    possible = [removal.bars(entry.message) for entry in entries]
    hits = removal.barred_among(db, {bar for own in possible for bar in own})
    keys = [key(workspace, entry.message.id) for entry in entries]
    known = {k for (k,) in rows.among(db, _KEYS, bot_messages.c.key, keys)}
    added, written, now = [], [], time_ns()
    for entry, own_key, own_bars in zip(entries, keys, possible, strict=True):
        time = rows.microseconds(entry.message.time) if entry.message.time else -1
        if own_key not in known and time >= oldest and hits.isdisjoint(own_bars):
            known.add(own_key)
            added.append(entry)
            row = {"key": own_key, "workspace": workspace, "channel": entry.channel, "time": time}
            written.append(row | {"arrival": now + len(added), "body": rows.encode(entry.message)})
    rows.put(db, bot_messages, written)
    return added


def find(db: Connection, own_key: int | None) -> Entry | None:
    row = db.execute(select(bot_messages).filter_by(key=own_key)).first()
    return Entry(row.channel, rows.message_in(row.body)) if row else None


def latest(db: Connection, workspace: str, count: int) -> list[Entry]:
    """In time order, and then in the order they were added."""
    own = select(*bot_messages.c["channel", "body"]).filter_by(workspace=workspace)
    order = bot_messages.c.time.desc(), bot_messages.c.arrival.desc(), bot_messages.c.key
    found = db.execute(own.order_by(*order).limit(count))
    return [Entry(channel, rows.message_in(body)) for channel, body in found][::-1]


def ids_in_thread(db: Connection, workspace: str, channel: str, root: str) -> list[str]:
    bodies = select(bot_messages.c.body).filter_by(workspace=workspace, channel=channel)
    return [m.id for m in map(rows.message_in, db.scalars(bodies)) if m.root == root]


def size(db: Connection, workspace: str) -> int:
    return db.scalar(select(func.count()).where(bot_messages.c.workspace == workspace)) or 0


def edit(db: Connection, own_key: int, message: Message, text: str) -> None:
    body = rows.encode(replace(message, text=text))
    db.execute(bot_messages.update().filter_by(key=own_key).values(body=body))


def remove(db: Connection, keys: Iterable[int]) -> int:
    stored = [k for (k,) in rows.among(db, _KEYS, bot_messages.c.key, keys)]
    rows.among(db, bot_messages.delete(), bot_messages.c.key, stored)
    return len(stored)


def expire(db: Connection, workspace: str, before: datetime) -> int:
    old = bot_messages.delete().where(bot_messages.c.time < rows.microseconds(before))
    return db.execute(old.filter_by(workspace=workspace)).rowcount
