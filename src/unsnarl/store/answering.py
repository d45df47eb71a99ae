"""Keeps each question's status true as the chat around it changes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from unsnarl.insights import Ledger
from unsnarl.insights.horizon import PATIENCE, Outlasted
from unsnarl.store import backlog, rows
from unsnarl.store.annotations import from_fields
from unsnarl.store.entries import Entry
from unsnarl.store.schema import Stage, conversations, links, messages, questions
from unsnarl.types import Analyzed

#: An answer may have been linked to another conversation, so neighbours are looked at again,
_REDECIDED = 30
#: with this many messages around them.
_CONTEXT = 130


@dataclass(frozen=True)
class Survey:
    """The messages to read for some conversations of one channel."""

    conversations: Sequence[int]
    numbers: list[int]
    decided: set[int]
    #: The time of the store's last message.
    end: int | None


def reopen_recent(db: Connection) -> None:
    """Time has passed for the questions that were too recent to call unanswered."""
    recent = select(links.c.conversation).join(questions, questions.c.message == links.c.message)
    backlog.touch(db, set(db.scalars(recent.where(questions.c.reason == "too recent"))))


def survey(db: Connection, channel: int, numbers: Sequence[int]) -> Survey:
    places = select(*messages.c["place", "number"]).join(links)
    members = backlog.integers(rows.among(db, places, links.c.conversation, numbers), 2)
    if not len(members):
        return Survey(numbers, [], set(), None)
    near, distance = backlog.surroundings(db, channel, members, _CONTEXT)
    latest = select(messages.c.time).order_by(messages.c.place.desc()).limit(100).subquery()
    end = db.scalar(select(func.max(latest.c.time)))
    return Survey(numbers, near[:, 1].tolist(), set(near[distance <= _REDECIDED, 1].tolist()), end)


def outcomes(
    wanted: Survey, load: Callable[[list[int]], Iterable[Entry]]
) -> dict[int, dict[str, Any]]:
    """The row of each question, by its number."""
    read: list[int] = []

    def results() -> Iterator[Analyzed]:
        for entry in load(wanted.numbers):
            if entry.conversation and (link := entry.fields().get("Link")):
                read.append(entry.number)
                time, end = entry.message.time, wanted.end
                is_old = time and end and end - time.timestamp() >= PATIENCE.total_seconds()
                marks = (Outlasted(),) if is_old else ()
                yield Analyzed(entry.message, (*from_fields({"Link": link}), *marks))

    ledger = Ledger()
    for _ in ledger.watch(results()):
        pass
    return {
        read[asked]: {
            "message": read[asked],
            "status": status,
            "reason": reason,
            "answer": None if answer is None else read[answer],
            "wait": wait,
            "bumps": bumps,
        }
        for asked, status, reason, answer, wait, bumps, _ in ledger.outcomes()
        if read[asked] in wanted.decided
    }


def save(db: Connection, wanted: Survey, found: dict[int, dict[str, Any]]) -> set[int]:
    """Return the conversations that now need a new summary."""
    stored = rows.among(db, select(questions), questions.c.message, wanted.decided)
    old = {row.message: row._asdict() for row in stored}
    differing = [number for number in old.keys() | found if old.get(number) != found.get(number)]
    homes = rows.among(db, select(*links.c["message", "conversation"]), links.c.message, differing)
    rows.among(db, questions.delete(), questions.c.message, old.keys() - found.keys())
    rows.put(db, questions, [found[number] for number, _ in homes if number in found])
    changed = {conversation for _, conversation in homes}
    backlog.touch(db, changed, Stage.SUMMARY)
    done = conversations.update().values(stage=Stage.SUMMARY)
    rows.among(db, done, conversations.c.number, wanted.conversations)
    return changed | set(wanted.conversations)
