"""A corrected post enters the store, and leaves it again when its author deletes it."""

from collections.abc import Callable, Sequence
from typing import Any

from msgspec.structs import replace
from sqlalchemy import Connection, select

from unsnarl.errors import InputError
from unsnarl.store import corrections, entries, rows, upkeep
from unsnarl.store.database import Database
from unsnarl.store.schema import channels, messages
from unsnarl.types import Analyzed, Message


class Kept:
    """The stored posts of one source, which are in a channel of its name."""

    def __init__(self, database: Database, channel: str) -> None:
        self._database, self._channel = database, channel
        home = select(channels.c.number).filter_by(name=channel)
        with database.read() as db:
            bodies = db.scalars(select(messages.c.body).where(messages.c.channel.in_(home)))
            # Deletions come by the dozen each second, and few are of these.
            self._authors = {m.id: m.person for m in map(rows.message_in, bodies)}

    def revise(
        self, post: Message, revision: dict[str, Any], analyse: Callable[[Message], Analyzed]
    ) -> None:
        # First, so that a deletion which comes during the analysis is not passed over.
        self._authors[post.id] = post.person
        result = analyse(replace(post, channel=self._channel))
        with self._database.write() as db:
            number = next((entry.number for entry in stored(db, post)), None)
            if (number := number or upkeep.keep(db, result)) is None:
                raise InputError("This post was deleted or forgotten, so it cannot be kept.")
            corrections.correct(db, number, "normalize", revision)

    def by(self, author: str) -> list[str]:
        return [id for id, person in list(self._authors.items()) if person == author]

    def delete(self, ids: Sequence[str]) -> None:
        if own := [id for id in ids if id in self._authors]:
            with self._database.write() as db:
                upkeep.discard(db, own)


def stored(db: Connection, post: Message) -> list[entries.Entry]:
    """The post in the store, if it was corrected before or is being replayed from there."""
    numbers = db.scalars(select(messages.c.number).filter_by(id_hash=rows.key(post.id)))
    same = post.person, post.text
    return [e for e in entries.load(db, numbers) if (e.message.person, e.message.text) == same]
