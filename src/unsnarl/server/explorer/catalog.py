"""The store's numbers, with no text, in arrays. Filtering and counting a million takes moments."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Integer, Select, case, cast, func, select

from unsnarl.server.explorer.survey import Survey
from unsnarl.store import settings
from unsnarl.store.backlog import Ints, integers
from unsnarl.store.schema import conversations, links, messages, questions

Bools = NDArray[np.bool_]
#: A message's `status` is a place in this list. The lower, the more attention it needs.
STATUSES = (None, "unanswered", "unknown", "answered", "solved")
NO_TIME = -(2**62)

_CODES = {status: code for code, status in enumerate(STATUSES) if status}
_CONVERSATIONS = select(
    *conversations.c["number", "channel", "size", "attacks", "supports", "confirmed"],
    cast(conversations.c.system, Integer).label("system"),
    *(func.coalesce(conversations.c[name], NO_TIME).label(name) for name in ("start", "end")),
)
_MESSAGES = select(
    *messages.c["number", "person", "place"],
    links.c.conversation,
    func.coalesce(messages.c.time, NO_TIME).label("time"),
    case(_CODES, value=questions.c.status, else_=0).label("status"),
    func.coalesce(cast(questions.c.wait, messages.c.time.type), -1).label("wait"),
).select_from(messages.join(links).outerjoin(questions))


class Columns:
    """One array for each column of a query. A row's place in them is its number in the store."""

    def __init__(self, arrays: dict[str, Ints]) -> None:
        self._arrays = arrays

    def __getattr__(self, name: str) -> Ints:
        return self._arrays[name]

    def updated(self, found: Ints, **replaced: Ints) -> Columns:
        """A copy, since other threads go on reading this one."""
        numbers, arrays = found[:, 0], {}
        for values, (name, old) in zip(found.T[1:], (self._arrays | replaced).items(), strict=True):
            arrays[name] = np.pad(old, (0, max(int(numbers.max(initial=0)) + 1 - len(old), 0)))
            arrays[name][numbers] = values
        return Columns(arrays)

    @classmethod
    def empty(cls, query: Select[Any]) -> Columns:
        return cls({name: np.zeros(1, np.int64) for name in query.selected_columns.keys()[1:]})


@dataclass(frozen=True)
class Catalog:
    revision: int
    conversations: Columns
    #: `conversation` is 0 for a number that names no message.
    messages: Columns
    survey: Survey

    def marking(self, numbers: Ints | Sequence[int]) -> Bools:
        """For each conversation, whether it is one of these and has any messages."""
        size, wanted = self.conversations.size, np.asarray(numbers, np.int64)
        marks = np.zeros(len(size), bool)
        marks[wanted[wanted < len(size)]] = True
        return marks & (size > 0)

    def members(self, marks: Bools) -> Ints:
        return np.flatnonzero(marks[self.messages.conversation])

    def in_order(self, numbers: Ints) -> Ints:
        """Takes messages by rising number, and gives them in the order of the chat."""
        return numbers[np.argsort(self.messages.place[numbers], kind="stable")]

    def conversation_of(self, message: int | None) -> int:
        """0 if there is no such message."""
        homes = self.messages.conversation
        return int(homes[message]) if message is not None and message < len(homes) else 0


class Cataloguer:
    """Keeps a catalog up to date, by reading only the conversations that changed."""

    def __init__(self) -> None:
        self._catalog = Catalog(
            0, Columns.empty(_CONVERSATIONS), Columns.empty(_MESSAGES), Survey()
        )
        self._lock = threading.Lock()

    def current(self, db: Connection) -> Catalog:
        """At least as new as what `db` sees."""
        revision = settings.get(db, "revision", 0)
        with self._lock:
            if revision > self._catalog.revision:
                self._catalog = _refreshed(db, self._catalog, revision)
            return self._catalog


def _refreshed(db: Connection, old: Catalog, revision: int) -> Catalog:
    def read(query: Select[Any]) -> Ints:
        found = db.execute(query, execution_options={"yield_per": 10_000})
        return integers(found, len(query.selected_columns))

    is_changed = conversations.c.revision > old.revision
    changed = read(_CONVERSATIONS.where(is_changed))
    numbers = select(conversations.c.number).where(is_changed)
    members = read(_MESSAGES.where(links.c.conversation.in_(numbers)))
    homes = old.messages.conversation
    staying = np.where(old.marking(changed[:, 0])[homes], 0, homes)
    return Catalog(
        revision,
        old.conversations.updated(changed),
        old.messages.updated(members, conversation=staying),
        old.survey,
    )
