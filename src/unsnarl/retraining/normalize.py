"""Adds revised words to the spellings that the model has seen."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.normalize.posts import Collection
from unsnarl.analyses.normalize.train import train
from unsnarl.analyses.training import Job, Trained
from unsnarl.retraining.cases import Case, Run
from unsnarl.store.corrected import lexicon
from unsnarl.tasks.normalize.corrections import aligned
from unsnarl.types import Message, Normalized


def records(db: Connection, cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    """Each message as its reviser left it, with the model's other edits."""
    words = lexicon(db)
    for entry in {entry.number: entry for entry, _ in cases}.values():
        normalized = entry.result(words).get(Normalized).normalized
        yield {"root": entry.thread, "text": entry.message.text, "normalized": normalized}


def fit(db: Connection, cases: Sequence[Case], base: Setup) -> Trained:
    """Only the revised words count, as nobody has vouched for the others."""
    posts = [aligned(value["word"], value["text"]) for _, value in cases]
    return train(Job([Collection("en", posts)], base.encoder, {}, base.model))


def score(db: Connection, cases: Sequence[Case], run: Run) -> int:
    chat = (Message(id=str(n), text=entry.message.text) for n, (entry, _) in enumerate(cases))
    right = 0
    for result, (_, value) in zip(run(chat), cases, strict=True):
        spans = {(e["start"], e["end"]): e["text"] for e in result.get(Normalized).edits}
        spelled = spans.get((value["start"], value["end"]), value["word"])
        right += spelled.lower() == value["text"].lower()
    return right
