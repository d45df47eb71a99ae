"""Analysed messages parked on disk, to be read back by conversation."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from math import inf
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from unsnarl.insights.horizon import Horizon
from unsnarl.scratch import scratch_database
from unsnarl.types import Analyzed, Link


class Row(NamedTuple):
    #: Its place in the input, from 0.
    position: int
    #: Its place in its channel, as `Horizon` counts.
    rank: int
    result: Analyzed


class Shelf:
    """A whole stream of results. Rows are pickled, since `meta` may hold values of any type."""

    def __init__(self, database: sqlite3.Connection, results: Iterable[Analyzed]) -> None:
        self.horizon = Horizon()
        self._database = database
        #: Pickling a class by name takes longer than its fields do, so classes are numbered.
        self._numbers: dict[type[Struct], int] = {}
        database.execute("CREATE TABLE rows (position INTEGER PRIMARY KEY, rank, key, time, body)")
        database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", self._encode(results))
        database.execute("CREATE INDEX by_key ON rows (key, time)")
        self._classes = list(self._numbers)

    def sizes(self) -> tuple[int, int]:
        """How many messages, and how many conversations."""
        query = "SELECT count(*), count(DISTINCT key) FROM rows"
        messages, conversations = self._database.execute(query).fetchone()
        return messages, conversations

    def by_conversation(self, *, latest_first: bool = False) -> Iterator[list[Row]]:
        """The rows of each conversation, by when it began, or else by when it was last active."""
        order = "max(time) DESC, max(position) DESC" if latest_first else "min(position)"
        for (key,) in self._database.execute(f"SELECT key FROM rows GROUP BY key ORDER BY {order}"):
            yield list(self._rows("key = ?", key))

    def touching(self, since: datetime | None, until: datetime | None) -> Iterator[Row]:
        """In input order, the rows of each conversation with a message in [since, until)."""
        return self._rows(
            # The plus keeps SQLite from using the index, which would mean sorting every body.
            "+key IN (SELECT key FROM rows WHERE time >= ? AND time < ?)",
            since.timestamp() if since else -inf,
            until.timestamp() if until else inf,
        )

    def at(self, position: int) -> Analyzed:
        return next(self._rows("position = ?", position)).result

    def _encode(self, results: Iterable[Analyzed]) -> Iterator[tuple[object, ...]]:
        numbers = self._numbers
        for position, result in enumerate(results):
            message = result.message
            key = repr((message.channel, result.get(Link).thread))
            time = message.time.timestamp() if message.time else None
            parts = [
                (numbers.setdefault(type(part), len(numbers)), astuple(part))
                for part in (message, *result.annotations)
            ]
            yield position, self.horizon.add(message), key, time, pickle.dumps(parts)

    def _rows(self, condition: str, *values: object) -> Iterator[Row]:
        query = f"SELECT position, rank, body FROM rows WHERE {condition} ORDER BY position"
        for position, rank, body in self._database.execute(query, values):
            message, *annotations = (self._build(*part) for part in pickle.loads(body))
            yield Row(position, rank, Analyzed(message, tuple(annotations)))

    def _build(self, number: int, values: tuple[object, ...]) -> Any:
        kind = self._classes[number]
        return kind(**dict(zip(kind.__struct_fields__, values, strict=False)))


@contextmanager
def shelved(results: Iterable[Analyzed]) -> Iterator[Shelf]:
    """Read `results` to their end onto a shelf."""
    with scratch_database() as database:
        yield Shelf(database, results)
