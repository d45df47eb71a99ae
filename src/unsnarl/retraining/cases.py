"""Corrections as examples to learn from, or to be tested on."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, select

from unsnarl.analyses.segments.topics import LONG
from unsnarl.errors import InputError
from unsnarl.loading import Plan
from unsnarl.store import entries, rows
from unsnarl.store.entries import Entry
from unsnarl.store.schema import conversations, corrections
from unsnarl.types import Analyzed, Message

FEWEST = 8
_HELD_OUT_SHARE = 0.25


class Case(NamedTuple):
    entry: Entry
    #: See `corrections.FORMS`.
    value: dict[str, Any]


class Run:
    """Analyses a stream with the model under test, and with no other analysis."""

    def __init__(self, task: str, folder: Path | None) -> None:
        self._plan = Plan([task], model=folder, alone=True)
        self.setup = self._plan.steps[task].setup

    def __call__(self, chat: Iterable[Message], **options: Any) -> list[Analyzed]:
        return list(self._plan.run(chat, **options))


def cases_of(db: Connection, task: str) -> list[Case]:
    """In the order of the chat, less those that an edit or a new link has made pointless."""
    found = entries.load(db, set(db.scalars(select(corrections.c.message).filter_by(task=task))))
    cases = (Case(e, value) for e in found for own, value in e.corrections if own == task)
    return [case for case in cases if case.entry.conversation and _still_holds(case)]


def teachable(db: Connection, task: str) -> list[Case]:
    """Those that a new model could come to agree with. None cuts a short conversation."""
    cases = cases_of(db, task)
    if task != "segments":
        return cases
    long = set(db.scalars(select(conversations.c.number).where(conversations.c.size >= LONG)))
    kept = [case for case in cases if case.entry.conversation in long]
    if len(kept) < FEWEST <= len(cases):
        raise InputError(
            f"Retraining segments needs {FEWEST} corrections in conversations of {LONG} messages "
            f"or more, since only those are cut, and there are {len(kept)}. Review some more."
        )
    return kept


def split(cases: Sequence[Case]) -> tuple[list[Case], list[Case]]:
    """Those to learn from, and whole conversations to test on: mostly the same ones each time."""
    sizes = Counter(case.entry.conversation for case in cases)
    if len(cases) < FEWEST or len(sizes) < 2:
        raise InputError(
            f"Retraining needs {FEWEST} corrections from two conversations or more, and there are "
            f"{len(cases)} from {len(sizes)}. Review some more."
        )
    held_out, size = set(), 0
    for conversation in sorted(sizes, key=rows.key):
        if size < _HELD_OUT_SHARE * len(cases) and 2 * (size + sizes[conversation]) <= len(cases):
            held_out.add(conversation)
            size += sizes[conversation]
    return (
        [case for case in cases if case.entry.conversation not in held_out],
        [case for case in cases if case.entry.conversation in held_out],
    )


def _still_holds(case: Case) -> bool:
    entry, value = case
    if "word" in value:
        return bool(entry.message.text[value["start"] : value["end"]] == value["word"])
    if "parent" in value:
        return entry.parent is not None and value["parent"] == entry.fields()["Link"]["parent"]
    return True
