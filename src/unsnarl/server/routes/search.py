"""Finding conversations."""

from datetime import datetime
from typing import Annotated

import msgspec
import numpy as np
from fastapi import APIRouter, HTTPException, Query
from sqlalchemy import Connection, select

from unsnarl.server.explorer.catalog import STATUSES, Catalog
from unsnarl.server.replies import Json, gives, schema_of
from unsnarl.server.site import Here, Number
from unsnarl.store import entries, search
from unsnarl.store.schema import conversations, links, questions
from unsnarl.types import Message

router = APIRouter(prefix="/api", tags=["search"])

Limit = Annotated[int, Query(ge=1, le=100)]


class Match(msgspec.Struct):
    """A conversation, as `unsnarl export --per conversation` writes it."""

    id: str
    score: float
    hash: str
    title: str
    channel: str | None
    people: list[str]
    start: datetime | None
    end: datetime | None
    url: str | None
    message_ids: list[str]
    text: str


class Earlier(msgspec.Struct):
    """A similar conversation that had an answer."""

    score: float
    title: str
    #: The question's number, for /api/messages.
    number: int
    status: str
    question: Message
    answer: Message


@router.get("/search", responses=gives(schema_of(list[Match])))
def find(
    site: Here,
    q: str,
    limit: Limit = 10,
    channel: Annotated[list[str] | None, Query()] = None,
    since: str | None = None,
    until: str | None = None,
) -> Json:
    """The whole conversations that have every word of `q`, the best fit first."""
    found = site.store.search(q, limit=limit, channels=channel or (), since=since, until=until)
    return Json([each.to_dict() for each in found])


@router.get("/asked-before", responses=gives(schema_of(list[Earlier])))
def asked_before(site: Here, text: str, limit: Limit = 3) -> Json:
    """The answered questions that are most like a new one."""
    with site.store.database.read() as db:
        return Json(_similar(db, site.cataloguer.current(db), text, None, limit))


@router.get("/messages/{number}/asked-before", responses=gives(schema_of(list[Earlier])))
def asked_before_message(site: Here, number: Number, limit: Limit = 3) -> Json:
    """The same for a stored message, among the questions of other conversations before it."""
    with site.store.database.read() as db:
        for entry in entries.load(db, [number]):
            return Json(_similar(db, site.cataloguer.current(db), entry.message.text, entry, limit))
    raise HTTPException(404, "That message is not in the store.")


def _similar(
    db: Connection, catalog: Catalog, text: str, before: entries.Entry | None, limit: int
) -> list[Earlier]:
    columns = catalog.messages
    asked = np.flatnonzero(columns.status >= STATUSES.index("answered"))
    if before:
        is_other = columns.conversation[asked] != before.conversation
        asked = asked[is_other & (columns.place[asked] <= before.place)]
    homes = columns.conversation[asked]
    scores = search.asked_before(db, text, catalog.marking(homes), 2 * limit)
    answered = select(
        questions.c.message, questions.c.answer, questions.c.status, conversations.c.title
    )
    answered = answered.join(links, links.c.message == questions.c.message).join(
        conversations, conversations.c.number == links.c.conversation
    )
    found = []
    for home, score in scores.items():
        first = answered.where(questions.c.message == int(asked[homes == home][0]))
        for number, answer, status, title in db.execute(first).all():
            # Whoever solved a question alone got no answer.
            if len(pair := entries.load(db, [number, answer or 0])) == 2:
                found.append(Earlier(score, title, number, status, *(e.message for e in pair)))
    return found[:limit]
