"""Refits the last layer of the stance model to corrected stances."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.analyses.stance.train import train
from unsnarl.analyses.training import Job, Trained
from unsnarl.retraining.cases import Case, Run
from unsnarl.store import entries
from unsnarl.tasks.stance.workshop import as_messages
from unsnarl.types import Stance


def records(db: Connection, cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    for pair in _pairs(db, cases):
        yield {"parent": pair.parent, "reply": pair.reply, "label": pair.label, "group": pair.group}


def fit(db: Connection, cases: Sequence[Case], base: Setup) -> Trained:
    return train(Job(_pairs(db, cases), base.encoder, {}, base.model))


def score(db: Connection, cases: Sequence[Case], run: Run) -> int:
    """By the best score, since the cases in the queue are mostly `unsure`."""
    pairs = _pairs(db, cases)
    replies = (result for result in run(as_messages(pairs)) if result.message.reply_to)
    scores = (result.get(Stance).stance_scores or {} for result in replies)
    best = (max(LABELS, key=lambda label: own.get(label, 0)) for own in scores)
    return sum(label == pair.label for label, pair in zip(best, pairs, strict=True))


def _pairs(db: Connection, cases: Sequence[Case]) -> list[Pair]:
    parents = entries.load(db, {entry.parent or 0 for entry, _ in cases})
    texts = {parent.number: parent.message.text for parent in parents}
    return [
        Pair(texts[entry.parent or 0], entry.message.text, value["stance"], str(entry.conversation))
        for entry, value in cases
    ]
