"""A few stored messages in the form of a report's data, so that its scripts can draw them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from sqlalchemy import Connection, Table, select

from unsnarl.insights.ledger import Outcome
from unsnarl.insights.sides import argument_in
from unsnarl.report.contents import excerpt as report_excerpt
from unsnarl.server.explorer.catalog import Catalog
from unsnarl.store import entries, rows
from unsnarl.store.backlog import Ints
from unsnarl.store.corrected import lexicon
from unsnarl.store.schema import conversations, questions

_FACTS = select(
    conversations.c.number.label("index"),
    *conversations.c["title", "size", "start", "end", "attacks", "supports"],
)
_OUTCOMES = select(*questions.c["message", "status", "reason", "answer", "wait", "bumps"])


def excerpt(db: Connection, numbers: Iterable[int]) -> dict[str, Any]:
    """These messages and the answers to them. A message's `position` is its number in the store."""
    wanted = set(numbers)
    outcomes = [Outcome(*row) for row in rows.among(db, _OUTCOMES, questions.c.message, wanted)]
    wanted.update(outcome.answer for outcome in outcomes if outcome.answer)
    parts: dict[int, list[entries.Entry]] = {}
    for entry in entries.load(db, wanted):
        if entry.conversation:
            parts.setdefault(entry.conversation, []).append(entry)
    facts = {row[0]: row for row in rows.among(db, _FACTS, conversations.c.number, parts)}
    words = lexicon(db)
    wholes = (entries.conversation(own, facts[n].title, words) for n, own in parts.items())
    asked = {outcome.asked for outcome in outcomes}
    data = report_excerpt((argument_in(whole, asked) for whole in wholes), outcomes)
    # What a part of a conversation cannot tell, and the numbers that filters go by.
    return data | {
        "wholes": [facts[number]._asdict() for number in parts],
        "numbers": [(e.number, e.channel, e.person) for own in parts.values() for e in own],
    }


def openings(catalog: Catalog, chosen: Ints, length: int = 1) -> list[int]:
    """What a list shows of some conversations: their first messages and most urgent question."""
    members = catalog.in_order(catalog.members(catalog.marking(chosen)))
    homes, statuses = catalog.messages.conversation[members], catalog.messages.status[members]
    shown = []
    for number in chosen:
        own = homes == number
        asked = own & (statuses > 0)
        shown += members[own][:length].tolist()
        shown += members[asked][np.argsort(statuses[asked])[:1]].tolist()
    return shown


def names(db: Connection, table: Table, numbers: Iterable[int]) -> dict[int, dict[str, Any]]:
    """Channels or people, as the scripts know them."""
    found = rows.among(db, select(*table.c["number", "name"]), table.c.number, numbers)
    return {number: {"index": number, "name": name} for number, name in found}
