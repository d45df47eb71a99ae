"""The queue of the predictions that the models were least sure of."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial

from sqlalchemy import Connection, select

from unsnarl.store import rows
from unsnarl.store.annotations import field
from unsnarl.store.entries import Entry
from unsnarl.store.schema import corrections, doubts, links

#: Nobody will review more, so of each batch of messages only the few least certain are queued.
_QUEUED = 25
_SURE = 0.9


def note_doubts(db: Connection, entries: Sequence[Entry]) -> None:
    rows.among(db, doubts.delete(), doubts.c.message, [entry.number for entry in entries])
    by_task: dict[str, list[tuple[float, int]]] = {}
    for entry in entries:
        for task, certainty in _certainties(entry):
            if certainty < _SURE:
                by_task.setdefault(task, []).append((certainty, entry.number))
    queued = [
        {"message": number, "task": task, "certainty": certainty}
        for task, own in by_task.items()
        for certainty, number in heapq.nsmallest(_QUEUED, own)
    ]
    rows.put(db, doubts, queued)


def least_certain(db: Connection, task: str, limit: int, offset: int = 0) -> dict[int, float]:
    """Messages that nobody has corrected or confirmed yet, each with its certainty."""
    settled = select(corrections).filter_by(message=doubts.c.message, task=task).exists()
    queue = (
        select(doubts.c.message, doubts.c.certainty)
        .join(links, links.c.message == doubts.c.message)
        .where(doubts.c.task == task, ~settled)
        .order_by(doubts.c.certainty, doubts.c.message)
    )
    return dict(db.execute(queue.limit(limit).offset(offset)).all())


def _certainties(entry: Entry) -> Iterator[tuple[str, float]]:
    """The probability that each decision is right."""
    said, message = partial(field, entry.predicted), entry.message
    if said("Link", "parent_source") == "inferred":
        yield "threads", said("Link", "parent_score")
    if edits := said("Normalized", "edits"):
        yield "normalize", min(edit["score"] for edit in edits)
    if said("Link", "parent") != message.id:
        if scores := said("Stance", "stance_scores"):
            yield "stance", max(scores.values())
        if (score := said("Topic", "segment_score")) is not None:
            yield "segments", max(score, 1 - score)
    elif message.channel in (scores := said("Route", "channel_scores") or {}):
        # Where another channel is likeliest, the doubt is whether the message belongs in its own.
        likeliest = max(scores, key=scores.__getitem__)
        if likeliest != message.channel:
            yield "routing", 1 - scores[likeliest]
