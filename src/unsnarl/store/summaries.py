"""What lists and searches need of each conversation: its title, span, vector and terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, case, select

from unsnarl.insights.grouping import gathered
from unsnarl.insights.sides import argument_in
from unsnarl.insights.titles import conversation_title
from unsnarl.store import entries, fulltext, rows, settings
from unsnarl.store.annotations import field
from unsnarl.store.entries import Entry
from unsnarl.store.schema import Stage, conversations, questions
from unsnarl.store.terms import VERSION, terms
from unsnarl.text.encoder import Floats, static_encoder
from unsnarl.text.tokens import tokenize

#: A conversation's vector is that of its opening messages.
_OPENING = 8
#: The summary of a conversation with no messages.
BLANK: dict[str, Any] = {
    **dict.fromkeys(("size", "attacks", "supports", "confirmed"), 0),
    **dict.fromkeys(("start", "end")),
    "system": False,
    "thread": "",
    "title": "",
    "vector": b"",
}


def recipe() -> str:
    """Summaries made by another recipe are made again at the next import."""
    return f"terms {VERSION}, encoder {static_encoder().id.checksum}"


def renew_if_outdated(db: Connection) -> None:
    if settings.get(db, "summaries") != recipe():
        db.execute(conversations.update().filter_by(stage=Stage.DONE).values(stage=Stage.SUMMARY))
        settings.put(db, "summaries", recipe())


def summarise(db: Connection, numbers: Sequence[int]) -> None:
    members = entries.of_conversations(db, numbers)
    said = (entry.number for own in members.values() for entry in own)
    asked = {n for (n,) in rows.among(db, select(questions.c.message), questions.c.message, said)}
    # An import may still owe one its questions.
    stage = case((conversations.c.stage == Stage.QUESTIONS, Stage.QUESTIONS), else_=Stage.DONE)
    update = conversations.update().values(stage=stage, revision=settings.take(db, "revision"))
    vectors = _packed(embed([_opening(own) for own in members.values()]))
    filled = [
        {"which": number, **_summary(own, asked), "vector": vector.tobytes()}
        for (number, own), vector in zip(members.items(), vectors, strict=True)
    ]
    if filled:
        db.execute(update.where(conversations.c.number == bindparam("which")), filled)
    rows.among(db, update.values(**BLANK), conversations.c.number, set(numbers) - members.keys())
    fulltext.replace(
        db, numbers, {row["which"]: _terms(row["title"], members[row["which"]]) for row in filled}
    )


def embed(texts: Sequence[str]) -> Floats:
    return static_encoder().encode([tokenize(text) for text in texts])


def _opening(own: Sequence[Entry]) -> str:
    return "\n".join(entry.message.text[:500] for entry in own[:_OPENING])


def _summary(own: Sequence[Entry], asked: set[int]) -> dict[str, Any]:
    said = [entry.message for entry in own]
    times = [rows.microseconds(message.time) // 1_000_000 for message in said if message.time]
    sides = [entry.result_of("Link", "Stance") for entry in own]
    whole = gathered(sides, [entry.number for entry in own], conversation_title(said))
    argument = argument_in(whole, asked)
    return {
        "attacks": len(argument.attacks),
        "supports": len(argument.supports),
        "confirmed": len(argument.confirmations),
        "size": len(said),
        "system": all(message.system for message in said),
        "start": min(times, default=None),
        "end": max(times, default=None),
        "title": whole.title,
    }


def _packed(vectors: Floats) -> np.ndarray:
    """One byte a number. Only their directions count."""
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    return np.asarray(np.rint(vectors * (127 / largest)), np.int8)


def _terms(title: str, own: Sequence[Entry]) -> list[str]:
    texts: dict[str | None, None] = {title: None}
    for entry in own:
        message, normalized = entry.message, field(entry.fields(), "Normalized", "normalized")
        texts.update(
            dict.fromkeys((message.text, normalized, message.author, *message.attachments))
        )
    return terms("\n".join(filter(None, texts)))
