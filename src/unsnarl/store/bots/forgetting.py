"""The bots' part in `unsnarl forget`."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from unsnarl.store import removal, rows
from unsnarl.store.bots import journal, nudges, profiles
from unsnarl.store.names import name_key
from unsnarl.store.schema import bot_messages, channels, messages


def authorship(db: Connection) -> Iterator[tuple[int, str]]:
    """The body of each message that a bot heard, after a number that no archived person has."""
    return ((-at, row.body) for at, row in enumerate(_heard(db), 1))


def alone_knows(db: Connection, channel: str) -> bool:
    """Whether a bot has been in a channel that the archive lacks."""
    key = name_key("channel", channel)
    archived = {name_key("channel", name) for name in db.scalars(select(channels.c.name)) if name}
    return key not in archived and bool(_barred_channels(db, {key}))


def chosen(db: Connection, bars: set[int], before: datetime | None) -> dict[int, str]:
    """The keys and ids of the messages to forget."""
    gone, found = _barred_channels(db, bars), {}
    for row in _heard(db):
        message = rows.message_in(row.body)
        is_old = before and row.time < rows.microseconds(before)
        if is_old or row.channel in gone or not bars.isdisjoint(removal.bars(message)):
            found[row.key] = message.id
    return found


def count_apart(db: Connection, ids: Collection[str], archived: set[int]) -> int:
    """How many of some messages are not among those with certain numbers in the archive."""
    numbers = select(*messages.c["id_hash", "number"])
    namesakes = rows.among(db, numbers, messages.c.id_hash, map(rows.key, ids))
    return len(ids) - len({row.id_hash for row in namesakes if row.number in archived})


def forget(db: Connection, keys: Collection[int], bars: set[int]) -> bool:
    """Whether there was anything. A running bot reads its journal again before it says more."""
    gone = _barred_channels(db, bars)
    journal.remove(db, keys)
    nudges.remove(db, keys)
    for workspace in profiles.workspaces(db):
        own = nudges.of_workspace(db, workspace)
        nudges.remove(db, [n.message for n in own if n.suggest in gone or n.channel in gone])
        with profiles.editing(db, workspace) as profile:
            profile.edition += 1
            for id in gone:
                for table in (profile.names, profile.keywords, profile.sensitivities):
                    table.pop(id, None)
    return bool(keys or gone)


def _heard(db: Connection) -> Iterator[Any]:
    yield from db.execute(select(bot_messages), execution_options={"yield_per": 2000})


def _barred_channels(db: Connection, bars: set[int]) -> set[str]:
    """Their ids, by their latest names."""
    names = (profiles.load(db, workspace).names for workspace in profiles.workspaces(db))
    return {id for own in names for id, name in own.items() if name_key("channel", name) in bars}
