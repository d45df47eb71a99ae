"""Refits the last layer of the thread model to corrected links."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from msgspec import to_builtins
from msgspec.structs import replace
from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.threads.labels import log_from_links
from unsnarl.analyses.threads.train import train
from unsnarl.analyses.training import Job, Trained
from unsnarl.retraining.cases import Case, Run
from unsnarl.store import backlog, entries
from unsnarl.store.entries import Entry
from unsnarl.types import Link, Message

#: Messages on either side of a corrected one that are read with it.
_CONTEXT = 40
#: So many of the latest corrections are learned from, which bounds the memory.
_MOST = 400
#: Lower than for recorded replies, which come by the thousand and are a biased sample.
_CAUTION = 10


def records(db: Connection, cases: Sequence[Case]) -> Iterator[dict[str, Any]]:
    """`train` learns from recorded replies, so a correction takes their place."""
    parents = _parents(cases)
    for message in _chat(db, cases):
        yield to_builtins(replace(message, reply_to=parents.get(message.id, message.reply_to)))


def fit(db: Connection, cases: Sequence[Case], base: Setup) -> Trained:
    chat, parents = _chat(db, cases[-_MOST:]), _parents(cases[-_MOST:])
    log = log_from_links(chat, {child: {parent} for child, parent in parents.items()})
    return train(Job([log], base.encoder, {"messages": len(chat), "caution": _CAUTION}, base.model))


def score(db: Connection, cases: Sequence[Case], run: Run) -> int:
    parents = _parents(cases)
    return sum(parents.get(r.message.id) == r.get(Link).parent for r in run(_chat(db, cases)))


def _parents(cases: Sequence[Case]) -> dict[str, str]:
    return {str(entry.number): str(entry.parent) for entry, _ in cases}


def _chat(db: Connection, cases: Sequence[Case]) -> list[Message]:
    """The corrected messages in their context, with their numbers for ids, as those are unique."""
    corrected = {entry.number: entry for entry, _ in cases}
    wanted = {entry.parent or 0 for entry in corrected.values()}
    for entry in corrected.values():
        near, _ = backlog.surroundings(db, entry.channel, np.array([entry.order]), _CONTEXT)
        wanted.update(near[:, 1].tolist())
    chat = entries.load(db, wanted)
    ids = {(entry.channel, entry.message.id): str(entry.number) for entry in chat}
    by_number = {entry.number: entry.message for entry in chat}

    def renumbered(entry: Entry) -> Message:
        reply_to, root = entry.message.reply_to, entry.message.root
        # A model never overrules the platform, so it is not shown what a person has overruled.
        if entry.number in corrected:
            parent = by_number[entry.parent or entry.number]
            is_inside = parent is not entry.message and root in (parent.id, parent.root)
            reply_to, root = None, root if is_inside else None
        reply_to, root = (id and ids.get((entry.channel, id), f"~{id}") for id in (reply_to, root))
        return replace(entry.message, id=str(entry.number), reply_to=reply_to, root=root, meta={})

    return list(map(renumbered, chat))
