"""Looking at one message, correcting it, and the queue of those that most need a look."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Query
from sqlalchemy import Connection, select, tuple_
from starlette.responses import Response

from unsnarl.formats.writers.jsonl import to_json
from unsnarl.server.replies import Json, content, schema_of
from unsnarl.server.site import LARGEST, Here, Number
from unsnarl.store import backlog, corrections, entries, review
from unsnarl.store.corrected import Lexicon, lexicon
from unsnarl.store.schema import messages

router = APIRouter(prefix="/api", tags=["corrections"])

Task = Literal["normalize", "threads", "segments", "stance", "routing"]
#: So many earlier messages are offered as parents.
_CONTEXT = 30
_FORMS = {"requestBody": content({"oneOf": [schema_of(f) for f in corrections.FORMS.values()]})}


@router.get("/messages/{number}")
def message(site: Here, number: Number) -> Json:
    """A message with every result, and under `before` its parent and what preceded it."""
    with site.store.database.read() as db:
        return Json(_in_context(db, number, lexicon(db)))


@router.put("/messages/{number}/corrections/{task}", openapi_extra=_FORMS)
def correct(
    site: Here, number: Number, task: Task, value: Annotated[dict[str, Any], Body()]
) -> Json:
    """Save a correction and apply it. To confirm a prediction, give it as the correction."""
    with site.store.database.write() as db:
        corrections.correct(db, number, task, value)
    site.metrics.corrections.labels(task).inc()
    return message(site, number)


@router.delete("/messages/{number}/corrections/{task}")
def withdraw(site: Here, number: Number, task: Task) -> Json:
    with site.store.database.write() as db:
        corrections.withdraw(db, number, task)
    return message(site, number)


@router.get("/review/{task}")
def queue(
    site: Here,
    task: Task,
    limit: Annotated[int, Query(ge=1, le=20)] = 5,
    offset: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
) -> Json:
    """The least certain predictions that nobody has corrected or confirmed yet."""
    with site.store.database.read() as db:
        words, doubts = lexicon(db), review.least_certain(db, task, limit, offset)
        return Json([_in_context(db, n, words) | {"certainty": c} for n, c in doubts.items()])


@router.get("/corrections/{task}", response_class=Response)
def training_data(site: Here, task: Task) -> Response:
    """The corrections as JSON Lines that `unsnarl train` takes."""
    lines = b"".join(to_json(row) + b"\n" for row in site.store.training_data(task))
    saved = {"Content-Disposition": f'attachment; filename="{task}-corrections.jsonl"'}
    return Response(lines, media_type="application/jsonl", headers=saved)


def _in_context(db: Connection, number: int, words: Lexicon) -> dict[str, Any]:
    for entry in entries.load(db, [number]):
        earlier = select(messages.c.number).filter_by(channel=entry.channel)
        earlier = earlier.where(tuple_(*entry.order) > backlog.ORDER).limit(_CONTEXT)
        nearby = db.scalars(earlier.order_by(messages.c.place.desc(), messages.c.number.desc()))
        before = entries.load(db, {*nearby, entry.parent or 0} - {number})
        return {
            "number": number,
            **entry.result(words).to_dict(),
            "before": [{"number": e.number, **e.result().to_dict()} for e in before],
        }
    raise HTTPException(404, "That message is not in the store. It may have been deleted.")
