"""Working space on disk, for jobs that must see every message before they can write the first.

These files are private to the process and vanish with it, so unpickling them trusts no one.
"""

import pickle
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import Any, Generic, TypeVar

from unsnarl.errors import OutputError

_T = TypeVar("_T")
_BATCH = 1000


class Spool(Generic[_T]):
    """A stream that can be read again and again, one pass at a time."""

    def __init__(self, items: Iterable[_T]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._batches = 0
        try:
            stream = iter(items)
            while batch := list(islice(stream, _BATCH)):
                with _room_on_disk():
                    pickle.dump(batch, self._file, pickle.HIGHEST_PROTOCOL)
                self._batches += 1
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[_T]:
        self._file.seek(0)
        for _ in range(self._batches):
            yield from pickle.load(self._file)

    def close(self) -> None:
        self._file.close()


class DiskDict(Generic[_T]):
    """A dictionary whose keys are written once. Keys are strings, or tuples of them."""

    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        database.execute(f"CREATE TABLE {name} (key TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
        self._execute = database.execute
        self._insert = f"INSERT OR IGNORE INTO {name} VALUES (?, ?)"
        self._select = f"SELECT value FROM {name} WHERE key = ?"

    def add(self, key: Any, value: _T) -> bool:
        """Store a value unless the key already has one, and tell whether it was stored."""
        return self._execute(self._insert, (ascii(key), pickle.dumps(value))).rowcount == 1

    def get(self, key: Any) -> _T | None:
        row = self._execute(self._select, (ascii(key),)).fetchone()
        return None if row is None else pickle.loads(row[0])


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    """A home for `DiskDict`s. SQLite keeps a nameless database in a temporary file."""
    with _room_on_disk(), closing(sqlite3.connect("")) as database:
        yield database


@contextmanager
def _room_on_disk() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        raise OutputError(
            f"Cannot write a temporary file: {error}. "
            "Free some disk space, or set TMPDIR to a folder that has more."
        ) from error
