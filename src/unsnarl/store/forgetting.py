"""Removes a person, a channel or the distant past, for good and from every byte."""

import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from typing import Any

from sqlalchemy import Connection, Select, select

from unsnarl.errors import InputError, StoreError
from unsnarl.formats.base import listing
from unsnarl.store import backlog, fulltext, importing, removal, rows, settings
from unsnarl.store.bots import forgetting as bots
from unsnarl.store.database import Database
from unsnarl.store.names import channel_numbers, folded, name_key
from unsnarl.store.schema import (
    Stage,
    barred,
    channels,
    corrections,
    messages,
    metadata,
    models,
    people,
    predictions,
)
from unsnarl.store.terms import words

_TABLES = ", ".join([*metadata.tables, "search_index"])
_ESCAPE = re.compile(r"\\(?:u....|.)")


@dataclass(frozen=True)
class Target:
    """A message is forgotten if any of these fits it."""

    people: Sequence[str] = ()
    channels: Sequence[str] = ()
    before: datetime | None = None


def count(db: Connection, target: Target) -> int:
    return _Choice(db, target).count


def forget(db: Connection, target: Target) -> int:
    """Remove and bar, in one transaction. Follow with `upkeep.catch_up` and `scrub`."""
    choice = _Choice(db, target)
    rows.put(db, barred, [{"key": key} for key in choice.bars])
    if target.before:
        limit = rows.microseconds(target.before)
        settings.put(
            db, "forgotten before", max(limit, settings.get(db, "forgotten before", limit))
        )
    if bots.forget(db, choice.heard, choice.bars):
        settings.put(db, "needs scrubbing", True)
    if not choice.numbers:
        return choice.count
    spoken: set[str] = set()
    for batch in rows.batches(choice.numbers):
        bodies = [
            body for (body,) in rows.among(db, select(messages.c.body), messages.c.number, batch)
        ]
        spoken.update(*map(_words_in, bodies))
        keys = {removal.message_key(rows.message_in(body)) for body in bodies}
        rows.put(db, barred, [{"key": key} for key in keys])
        removal.remove(db, batch)
    for table, column in ((people, messages.c.person), (channels, messages.c.channel)):
        db.execute(table.delete().where(table.c.number.not_in(select(column).distinct())))
    _drop_corrections_naming(db, target.channels)
    _reanalyse_echoes(db, spoken, {word for name in target.channels for word in words(name)})
    # A retrained model may have learned from these messages.
    db.execute(models.delete())
    importing.blank_log(db)
    settings.take(db, "edition")
    settings.put(db, "needs scrubbing", True)
    return choice.count


def scrub(database: Database) -> None:
    """Rewrite the files, in which deleted text would linger. Does nothing if none was forgotten."""
    with database.write() as db:
        if not settings.get(db, "needs scrubbing"):
            return
        fulltext.purge(db)
    for name in ("uploads", "models"):
        shutil.rmtree(database.private_folder(name))
    with database.outside_transaction() as db:
        db.exec_driver_sql("VACUUM" if database.file else f"VACUUM (FULL, ANALYZE) {_TABLES}")
        if database.file and db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise StoreError(
                "The messages are forgotten, but a reader keeps their bytes in the store's log. "
                "Let it finish, and run the command again."
            )
    with database.write() as db:
        settings.put(db, "needs scrubbing", False)


class _Choice:
    """The stored messages that a target fits, and the keys that will keep later ones out."""

    def __init__(self, db: Connection, target: Target) -> None:
        self._db = db
        self.bars: set[int] = set()
        in_channels = messages.c.channel.in_(self._channels(target.channels))
        numbers = set(db.scalars(select(messages.c.number).where(in_channels)))
        for name in target.people:
            numbers |= self._written_by(name)
        if target.before:
            limit = target.before.timestamp()
            earlier = select(*messages.c["number", "time", "body"]).where(messages.c.time < limit)
            numbers |= {
                number
                for number, time, body in _streamed(db, earlier)
                # The column has whole seconds.
                if time + 1 <= limit
                or (rows.message_in(body).time or target.before) < target.before
            }
        self.numbers = sorted(numbers)
        self.heard = bots.chosen(db, self.bars, target.before)
        self.count = len(numbers) + bots.count_apart(db, self.heard.values(), numbers)

    def _channels(self, names: Sequence[str]) -> list[int]:
        self.bars.update(name_key("channel", name) for name in names)
        names = [name for name in names if not bots.alone_knows(self._db, name)]
        return channel_numbers(self._db, [n for n in names if not self._is_barred("channel", n)])

    def _written_by(self, name: str) -> set[int]:
        """A person is found by their id, or by any name that they have gone by."""
        wanted = folded(name)
        found: dict[int, str] = {}
        seen = set()
        archived = _streamed(self._db, select(*messages.c["person", "body"]))
        for person, body in chain(archived, bots.authorship(self._db)):
            message = rows.message_in(body)
            if (names := (message.author, message.author_id)) not in seen:
                seen.add(names)
                if message.person and wanted in (folded(each) for each in names if each):
                    found[person] = message.person
        with_ids = sorted({id for id in found.values() if folded(id) != wanted})
        if len(with_ids) > 1:
            raise InputError(
                f"{len(with_ids)} people go by the name {name!r}. Give --person the id of each "
                f"that you mean: {listing(with_ids)}."
            )
        if not found and not self._is_barred("name", name):
            raise InputError(f"No stored message is by {name!r}. Give their exact name or id.")
        self.bars |= {name_key("name", name), *(name_key("person", id) for id in found.values())}
        return set(self._db.scalars(select(messages.c.number).where(messages.c.person.in_(found))))

    def _is_barred(self, kind: str, name: str) -> bool:
        return self._db.scalar(select(barred).filter_by(key=name_key(kind, name))) is not None


def _drop_corrections_naming(db: Connection, names: Sequence[str]) -> None:
    gone = {folded(name) for name in names}
    for row in db.execute(select(corrections).filter_by(task="routing")).all():
        if folded(rows.decode(row.value)["channel"]) in gone:
            db.execute(corrections.delete().filter_by(message=row.message, task="routing"))


def _reanalyse_echoes(db: Connection, spoken: set[str], channel_words: set[str]) -> None:
    """A prediction about one message may quote others, as a reason or in a title.

    So any that has a word which only the forgotten messages had is made again.
    """
    for (body,) in _streamed(db, select(messages.c.body)):
        spoken -= _words_in(body)
    spoken |= channel_words
    said = select(*messages.c["number", "place"], predictions.c.body).join(predictions)
    echoes = [row[:2] for row in _streamed(db, said) if not spoken.isdisjoint(_words_in(row.body))]
    for batch in rows.batches(echoes):
        backlog.add(db, Stage.ANALYSIS, batch)


def _words_in(body: str) -> set[str]:
    """Numbers are left out: scores are full of them."""
    return {word for word in words(_ESCAPE.sub(" ", body)) if not word.isdecimal()}


def _streamed(db: Connection, query: Select[Any]) -> Iterator[Any]:
    return iter(db.execute(query, execution_options={"yield_per": 2000}))
