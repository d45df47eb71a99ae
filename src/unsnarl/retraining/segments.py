"""Refits the last layer of the topic model to conversations whose boundaries were corrected."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.segments.train import train
from unsnarl.analyses.training import Job, Trained
from unsnarl.retraining.cases import Case, Run
from unsnarl.store import entries
from unsnarl.tasks.segments.exports import labelled_documents
from unsnarl.types import Message, Topic

#: Turns on either side of a correction. Their boundaries are taken to have been seen and accepted.
_CONTEXT = 16


def records(db: Connection, cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    for turn in _turns(db, cases):
        yield {
            "id": turn.id,
            "root": turn.root,
            "author": turn.author,
            "text": turn.text,
        } | turn.meta


def fit(db: Connection, cases: Sequence[Case], base: Setup) -> Trained:
    documents = labelled_documents(list(_turns(db, cases)), None, "topic")
    return train(Job(documents, base.encoder, {}, base.model))


def score(db: Connection, cases: Sequence[Case], run: Run) -> int:
    opens = {r.message.id: r.get(Topic).segment == r.message.id for r in run(_turns(db, cases))}
    return sum(opens[str(entry.number)] == value["opens"] for entry, value in cases)


def _turns(db: Connection, cases: Sequence[Case]) -> Iterator[Message]:
    """Each unbroken stretch is a thread of its own, and `meta` has each turn's segment."""
    corrected = {entry.number for entry, _ in cases}
    for own in entries.of_conversations(
        db, {entry.conversation or 0 for entry, _ in cases}
    ).values():
        centres = [at for at, entry in enumerate(own) if entry.number in corrected]
        near = {at + step for at in centres for step in range(-_CONTEXT, _CONTEXT + 1)}
        root = None
        for at, (entry, result) in enumerate(zip(own, entries.results(own, None), strict=True)):
            root = (root or f"from {entry.number}") if at in near else None
            if root:
                meta = {"segment": result.to_dict().get("segment")}
                said = entry.message
                yield Message(
                    id=str(entry.number), root=root, author=said.person, text=said.text, meta=meta
                )
