"""The report's search and filters, which choose whole conversations."""

from datetime import date
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from unsnarl.server.explorer.catalog import NO_TIME, Bools, Catalog
from unsnarl.store import search
from unsnarl.store.backlog import Ints

DAY = 86_400
_Number = Annotated[int, Field(ge=0, le=2**53)]


class View(BaseModel):
    """The settings in a page's address."""

    q: str = ""
    channel: _Number | None = None
    person: _Number | None = None
    since: date | None = Field(default=None, alias="from")
    to: date | None = None
    #: How many items come before the page.
    page: _Number | None = None
    #: A message to show.
    at: _Number | None = None
    order: str = ""
    status: str = ""
    #: The channel of the log.
    room: _Number | None = None

    def in_period(self, times: Ints) -> Bools:
        first = _midnight(self.since) if self.since else NO_TIME + 1
        return (times >= first) & (times < (_midnight(self.to) + DAY if self.to else -NO_TIME))


def matching(db: Connection, catalog: Catalog, view: View, *, system: bool = False) -> Bools:
    """For each conversation, whether it is chosen. `system` admits joins, pins and the like."""
    conversations, messages = catalog.conversations, catalog.messages
    chosen = (conversations.size > 0) & ((conversations.system == 0) | system)
    if view.q.strip():
        chosen &= catalog.marking(search.matches(db, view.q))
    if view.channel is not None:
        chosen &= conversations.channel == view.channel
    if view.person is not None:
        chosen &= catalog.marking(messages.conversation[messages.person == view.person])
    if view.since or view.to:
        chosen &= catalog.marking(messages.conversation[view.in_period(messages.time)])
    return np.asarray(chosen)


def page_of(items: Ints, first: int | None, size: int) -> tuple[Ints, dict[str, int]]:
    """The page that holds item number `first`, and where that page lies."""
    first = size * (max(min(first or 0, len(items) - 1), 0) // size)
    return items[first : first + size], {"first": first, "size": size, "total": len(items)}


def index_of(items: Ints, item: int | None) -> int | None:
    return next(iter(np.flatnonzero(items == item).tolist()), None) if item else None


def _midnight(day: date) -> int:
    return (day - date(1970, 1, 1)).days * DAY
