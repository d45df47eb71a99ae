"""Working space on disk, for jobs that must see every message before they can give the first.

These files are private to the process and vanish with it, so unpickling them trusts no one.
"""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import batched
from typing import Any

from unsnarl.errors import OutputError

_SETTINGS = "PRAGMA page_size = 16384; PRAGMA journal_mode = OFF; PRAGMA cache_size = -12000;"


@contextmanager
def spooled[T](items: Iterable[T], batch_size: int = 1000) -> Iterator[Iterator[T]]:
    """Read `items` to their end, and then give them again."""
    with _room_on_disk(OSError):
        file = tempfile.TemporaryFile()  # noqa: SIM115
    with file:
        batches = 0
        for batch in batched(items, batch_size):
            with _room_on_disk(OSError):
                pickle.dump(batch, file, pickle.HIGHEST_PROTOCOL)
                file.flush()
            batches += 1
        file.seek(0)
        yield (item for _ in range(batches) for item in pickle.load(file))


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """SQLite keeps a nameless database in memory while it is small, and removes it afterwards."""
    # A generator may be resumed on any thread, though never on two at once.
    connection = sqlite3.connect("", check_same_thread=False)
    with _room_on_disk(sqlite3.OperationalError), closing(connection) as database:
        database.executescript(_SETTINGS)
        yield database


class DiskDict[T]:
    """A dictionary whose keys are written once. Keys are strings, or tuples of them."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        database.execute(f"CREATE TABLE {name} (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
        self._execute = database.execute
        self._insert = f"INSERT OR IGNORE INTO {name} VALUES (?, ?)"
        self._select = f"SELECT value FROM {name} WHERE key = ?"

    def add(self, key: Any, value: T) -> bool:
        """Store a value unless the key already has one, and tell whether it was stored."""
        return self._execute(self._insert, (ascii(key), pickle.dumps(value))).rowcount == 1

    def get(self, key: Any) -> T | None:
        row = self._execute(self._select, (ascii(key),)).fetchone()
        return None if row is None else pickle.loads(row[0])


@contextmanager
def _room_on_disk(kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except kind as error:
        raise OutputError(
            f"Cannot write a temporary file: {error}. "
            "Free some disk space, or set TMPDIR (TMP on Windows) to a folder that has more."
        ) from error
