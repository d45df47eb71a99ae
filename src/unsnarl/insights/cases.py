"""All the questions of a stream: those that are still live in memory, and the rest on disk."""

import heapq
import pickle
import sqlite3
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack

from unsnarl.insights.room import Case, Room
from unsnarl.scratch import scratch_database

_SCHEMA = """
    CREATE TABLE cases (number INTEGER PRIMARY KEY, asked INTEGER, body BLOB);
    CREATE INDEX by_asked ON cases (asked);
    CREATE TABLE threads (key TEXT PRIMARY KEY, numbers BLOB) WITHOUT ROWID;
"""


class Cases:
    """A case has one home at a time, so that an answer counts at any distance, and only once."""

    def __init__(self) -> None:
        self._live: dict[int, Case] = {}
        self._disk: sqlite3.Connection | None = None

    def add(self, case: Case) -> None:
        self._live[case.number] = case

    def __iter__(self) -> Iterator[Case]:
        """In the order in which they were asked."""
        live = sorted(self._live.values(), key=_place)
        rows = self._disk.execute("SELECT body FROM cases ORDER BY asked") if self._disk else ()
        return heapq.merge(live, (pickle.loads(body) for (body,) in rows), key=_place)

    def park(self, rooms: Mapping[str | None, Room], before: int) -> None:
        """Put away the conversations whose askers have been silent since some position."""
        disk = self._disk = self._disk or self._open()
        for channel, room in rooms.items():
            for thread, cases in list(room.cases.items()):
                if all(case.latest.position < before for case in cases):
                    numbers = pickle.dumps([case.number for case in room.cases.pop(thread)])
                    row = repr((channel, thread)), numbers
                    disk.execute("INSERT OR REPLACE INTO threads VALUES (?, ?)", row)
        remembered = {case.number for room in rooms.values() for case in room.remembered()}
        idle = [self._live.pop(number) for number in self._live.keys() - remembered]
        rows = ((case.number, _place(case), pickle.dumps(case)) for case in idle)
        disk.executemany("INSERT INTO cases VALUES (?, ?, ?)", rows)

    def revive(self, channel: str | None, thread: str) -> list[Case]:
        """The questions of a conversation that was put away, if it was."""
        if self._disk is None:
            return []
        query, key = "SELECT numbers FROM threads WHERE key = ?", repr((channel, thread))
        found = self._disk.execute(query, (key,)).fetchone()
        numbers = pickle.loads(found[0]) if found else []
        for number in numbers:
            query = "SELECT body FROM cases WHERE number = ?"
            if row := self._disk.execute(query, (number,)).fetchone():
                self.add(pickle.loads(row[0]))
                self._disk.execute("DELETE FROM cases WHERE number = ?", (number,))
        return [self._live[number] for number in numbers]

    def _open(self) -> sqlite3.Connection:
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        disk = stack.enter_context(scratch_database())
        disk.executescript(_SCHEMA)
        return disk


def _place(case: Case) -> int:
    return case.asked.position
