"""The router learns each workspace as it reads it, so its corrections are lessons to read first.

A retrained model is the bundled one with a list of them. The list has the messages' numbers and
not their text, so a message that is deleted teaches no more.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import to_builtins
from msgspec.structs import replace
from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.training import Trained
from unsnarl.models import Model
from unsnarl.retraining.cases import Case, Run, cases_of
from unsnarl.store import entries
from unsnarl.types import Message, Route

LESSONS = "lessons.json"
#: The latest so many messages stand for the workspace.
HISTORY = 10_000
#: A lesson is read this often, to outweigh the same message in the channel it was posted in.
_REPEATS = 3


def records(db: Connection, cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    """The latest messages too, since to `train` each is an example of the channel it is in."""
    homes = {entry.number: value["channel"] for entry, value in cases}
    for entry in entries.load(db, {*homes, *entries.latest(db, HISTORY)}) if cases else ():
        channel = homes.get(entry.number, entry.message.channel)
        yield to_builtins(replace(entry.message, channel=channel, meta={}))


def fit(db: Connection, cases: Sequence[Case], base: Setup) -> Trained:
    files = {name: base.model.read(name) for name in base.model.manifest.files}
    homes = [(entry.number, value["channel"]) for entry, value in cases]
    return Trained(base.model.manifest, files | {LESSONS: json.dumps(homes).encode()})


def score(db: Connection, cases: Sequence[Case], run: Run) -> int:
    """No corrected message is in the history, where it would give its own answer away."""
    corrected = {entry.number for entry, _ in cases_of(db, "routing")}
    others = entries.load(db, set(entries.latest(db, HISTORY)) - corrected)
    history = [*lessons(db, run.setup.model), *(entry.message for entry in others)]
    asked = [Message(id=str(entry.number), text=entry.message.text) for entry, _ in cases]
    scores = (result.get(Route).channel_scores for result in run(asked, history=history))
    best = (max(own, key=own.__getitem__, default=None) for own in scores)
    return sum(name == value["channel"] for name, (_, value) in zip(best, cases, strict=True))


def lessons(db: Connection, model: Model) -> list[Message]:
    homes = dict(json.loads(model.read(LESSONS))) if LESSONS in model.manifest.files else {}
    return [
        Message(id=entry.message.id, channel=homes[entry.number], text=entry.message.text)
        for entry in entries.load(db, homes)
    ] * _REPEATS
