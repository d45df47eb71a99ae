"""Remembers something about every message, since a recorded reply may point any way back."""

import pickle
import sqlite3
import weakref
from operator import itemgetter

from unsnarl.errors import OutputError

IN_MEMORY = 20_000

Key = tuple[str | None, ...]


class Recall[Value]:
    """A dictionary whose older entries move to a temporary file, so that memory stays flat."""

    def __init__(self, in_memory: int | None = None) -> None:
        self._in_memory = in_memory or IN_MEMORY
        self._latest: dict[Key, Value] = {}
        #: Already on disk, but likely to be asked for soon.
        self._recent: dict[Key, Value] = {}
        self._older: sqlite3.Connection | None = None

    def __setitem__(self, key: Key, value: Value) -> None:
        self._latest[key] = value
        if len(self._latest) >= self._in_memory:
            try:
                self._spill()
            except sqlite3.OperationalError as error:
                raise OutputError(
                    f"Cannot write a temporary file: {error}. "
                    "Free some disk space, or set TMPDIR to a folder that has more."
                ) from error

    def get(self, key: Key) -> Value | None:
        value = self._latest.get(key, self._recent.get(key))
        if value is None and self._older:
            query = "SELECT value FROM recalled WHERE key = ?"
            if row := self._older.execute(query, [repr(key)]).fetchone():
                value = pickle.loads(row[0])
        return value

    def _spill(self) -> None:
        if self._older is None:
            # An empty name gives a private database that is deleted when it is closed.
            self._older = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._older.close)
            self._older.execute("PRAGMA journal_mode = OFF")
            self._older.execute("CREATE TABLE recalled (key UNIQUE, value)")
        rows = zip(map(repr, self._latest), map(pickle.dumps, self._latest.values()), strict=True)
        with self._older:
            # In order, each page of the index is visited once.
            in_order = sorted(rows, key=itemgetter(0))
            self._older.executemany("REPLACE INTO recalled VALUES (?, ?)", in_order)
        self._latest, self._recent = {}, self._latest
