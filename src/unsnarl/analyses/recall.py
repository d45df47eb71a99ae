"""Remembers something about every message, since a recorded reply may point any way back."""

import sqlite3
import weakref

IN_MEMORY = 100_000

Key = tuple[str | None, ...]


class Recall:
    """A dictionary whose older entries move to a temporary file, so that memory stays flat."""

    def __init__(self) -> None:
        self._recent: dict[Key, str] = {}
        self._older: sqlite3.Connection | None = None

    def __setitem__(self, key: Key, value: str) -> None:
        self._recent[key] = value
        if len(self._recent) >= IN_MEMORY:
            self._spill()

    def get(self, key: Key) -> str | None:
        value = self._recent.get(key)
        if value is None and self._older:
            query = "SELECT value FROM recalled WHERE key = ?"
            if row := self._older.execute(query, [repr(key)]).fetchone():
                value = row[0].decode(errors="surrogatepass")
        return value

    def _spill(self) -> None:
        if self._older is None:
            # An empty name gives a private database that is deleted when it is closed.
            self._older = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._older.close)
            self._older.execute("CREATE TABLE recalled (key PRIMARY KEY, value) WITHOUT ROWID")
        rows = (
            (repr(key), value.encode(errors="surrogatepass")) for key, value in self._recent.items()
        )
        with self._older:
            self._older.executemany("REPLACE INTO recalled VALUES (?, ?)", rows)
        self._recent.clear()
