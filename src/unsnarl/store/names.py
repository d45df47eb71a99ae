"""Channels and people by the names that someone types, in any case and with or without # or @."""

from collections.abc import Sequence

from sqlalchemy import Connection, select

from unsnarl.errors import InputError
from unsnarl.formats.base import listing
from unsnarl.store import rows
from unsnarl.store.schema import channels


def folded(name: str) -> str:
    return name.strip().lstrip("#@").casefold()


def name_key(kind: str, name: str) -> int:
    return rows.key(kind, folded(name))


def channel_numbers(db: Connection, names: Sequence[str]) -> list[int]:
    stored = db.execute(select(*channels.c["number", "name"]).where(channels.c.name != "")).all()
    numbers = []
    for name in names:
        found = [row.number for row in stored if folded(row.name) == folded(name)]
        if not found:
            known = listing(sorted(row.name for row in stored)) or "none"
            raise InputError(f"--channel: the store has no channel {name!r}. It has: {known}.")
        numbers += found
    return numbers
