"""Analysed messages parked on disk, to be read back by conversation."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from math import inf
from typing import NamedTuple

from unsnarl.errors import OutputError
from unsnarl.insights.horizon import Horizon
from unsnarl.types import Analyzed, Link


class Row(NamedTuple):
    #: Its place in the input, from 0.
    position: int
    #: Its place in its channel, as `Horizon` counts.
    rank: int
    result: Analyzed


class Spool:
    """A whole stream of results, in a database that has no name and vanishes when it is closed.

    Rows are pickled because annotations and `meta` may be of any type. Only this process ever
    reads them.
    """

    def __init__(self, database: sqlite3.Connection, results: Iterable[Analyzed]) -> None:
        self.horizon = Horizon()
        self._database = database
        database.execute("CREATE TABLE rows (position INTEGER PRIMARY KEY, rank, key, time, body)")
        database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", self._encode(results))
        database.execute("CREATE INDEX by_key ON rows (key)")

    def _encode(self, results: Iterable[Analyzed]) -> Iterator[tuple[object, ...]]:
        for position, result in enumerate(results):
            message = result.message
            key = repr((message.channel, result.get(Link).thread))
            time = message.time.timestamp() if message.time else None
            yield position, self.horizon.add(message), key, time, pickle.dumps(result)

    def by_conversation(self) -> Iterator[list[Row]]:
        """The rows of each conversation, in the order in which the conversations began."""
        firsts = "SELECT key, min(position) AS first FROM rows GROUP BY key ORDER BY first"
        for key, _ in self._database.execute(firsts):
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

    def _rows(self, condition: str, *values: object) -> Iterator[Row]:
        query = f"SELECT position, rank, body FROM rows WHERE {condition} ORDER BY position"
        for position, rank, body in self._database.execute(query, values):
            yield Row(position, rank, pickle.loads(body))


@contextmanager
def spooled(results: Iterable[Analyzed]) -> Iterator[Spool]:
    """Read `results` to their end into a spool."""
    try:
        # A generator may be resumed on any thread, though never on two at once.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            yield Spool(database, results)
    except sqlite3.OperationalError as error:
        raise OutputError(
            f"Could not use a temporary file to gather conversations: {error}. "
            "Free some disk space, or point TMPDIR (TMP on Windows) at a larger disk."
        ) from error
