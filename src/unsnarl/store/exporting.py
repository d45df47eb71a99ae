"""Reads the store back: as messages, as conversations, and as what changed since a cursor."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from unsnarl.errors import UsageError
from unsnarl.formats.ids import digest
from unsnarl.formats.writers import documents as writer
from unsnarl.insights import Conversation
from unsnarl.insights.chunks import chunks
from unsnarl.store import entries, rows, settings
from unsnarl.store.backlog import Ints, integers
from unsnarl.store.corrected import lexicon
from unsnarl.store.database import Database
from unsnarl.store.schema import conversations, documents, links, messages
from unsnarl.text.sizes import UNLIMITED, Limits
from unsnarl.types import Analyzed

Document = dict[str, Any]
_AT_ONCE = 100


def every_conversation(db: Connection) -> Ints:
    filled = select(conversations.c.number).where(conversations.c.size > 0)
    return np.sort(np.fromiter(db.scalars(filled), np.int64))


def results(db: Connection, chosen: Ints) -> Iterator[Analyzed]:
    """The messages of some conversations, in the order of the chat."""
    grouped = select(messages.c.number, links.c.conversation).join(links)
    found = integers(db.execute(grouped.order_by(messages.c.place, messages.c.number)), 2)
    words, segments = lexicon(db), dict[Any, Any]()
    for batch in rows.batches(map(int, found[np.isin(found[:, 1], chosen), 0])):
        yield from entries.results(entries.load(db, batch), words, segments)


def whole(db: Connection, numbers: Iterable[int]) -> Iterator[tuple[int, str, Conversation]]:
    """The number, public id and content of each conversation that has any messages."""
    words, named = lexicon(db), select(*conversations.c["number", "id", "title"])
    for batch in rows.batches(numbers, _AT_ONCE):
        members = entries.of_conversations(db, batch)
        names = {row.number: row for row in rows.among(db, named, conversations.c.number, batch)}
        for number in filter(members.__contains__, batch):
            _, id, title = names[number]
            yield number, id, entries.conversation(members[number], title, words)


def documents_of(
    id: str, conversation: Conversation, limits: Limits = UNLIMITED
) -> Iterator[Document]:
    """The first has the conversation's id. A later chunk is named by how it begins."""
    taken: dict[str, int] = {}
    parts = chunks([conversation], limits, writer.text) if limits else [conversation]
    for part, chunk in enumerate(parts):
        opener, document = chunk.messages[0].message.id, writer.document(chunk)
        taken[opener] = taken.get(opener, -1) + 1
        own_id = f"{id}-{digest(opener, taken[opener])}" if part else id
        named = document | {"id": own_id, "conversation": id, "thread": conversation.id}
        yield named | {"hash": digest(rows.encode(named))}


class Changes:
    """The documents that are new, changed or removed since a cursor. Iterate, then read `cursor`.

    Without a cursor, it gives every document there is.
    """

    def __init__(self, database: Database, limits: Limits, since: str | None) -> None:
        self._database, self._limits = database, limits
        # Each way of cutting conversations has its own record of changes.
        self._cut = rows.encode(astuple(limits)) if limits else "whole"
        with database.read() as db:
            self._store = settings.get(db, "store")
            self._since = self._position(since, settings.get(db, "cursor", 0))
        self.cursor = ""

    def __iter__(self) -> Iterator[Document]:
        self._record()
        with self._database.read() as db:
            self.cursor = f"{settings.get(db, 'cursor', 0)}-{self._store}"
            due = select(*documents.c["conversation", "id", "hash"]).filter_by(cut=self._cut)
            due = due.where(documents.c.cursor > self._since)
            hashes: dict[int, dict[str, str]] = {}
            for number, id, hash in db.execute(due.order_by(*documents.c["conversation", "id"])):
                if hash is not None:
                    hashes.setdefault(number, {})[id] = hash
                elif self._since:
                    yield {"id": id, "removed": True}
            for number, id, conversation in whole(db, list(hashes)):
                for document in documents_of(id, conversation, self._limits):
                    if hashes[number].get(document["id"]) == document["hash"]:
                        del hashes[number][document["id"]]
                        yield document
        # These changed again a moment ago, by an import under way. The next export will have them.
        if overtaken := [id for left in hashes.values() for id in left]:
            again = documents.update().filter_by(cut=self._cut).values(hash="", revision=-1)
            with self._database.write() as db:
                rows.among(
                    db, again.where(documents.c.hash.is_not(None)), documents.c.id, overtaken
                )

    def _position(self, cursor: str | None, latest: int) -> int:
        if cursor in (None, "", "0"):
            return 0
        position, _, store = str(cursor).partition("-")
        if not position.isdecimal() or store != self._store or int(position) > latest:
            raise UsageError(
                f"--changed-since: {cursor!r} is not a cursor of this store. Give the one that "
                "the last export printed, or 0 for everything."
            )
        return int(position)

    def _record(self) -> None:
        """Note the hash of each document whose conversation has changed since it was last noted."""
        noted = select(documents).filter_by(cut=self._cut, conversation=conversations.c.number)
        outdated = noted.where(documents.c.revision != conversations.c.revision).exists()
        unseen = (conversations.c.size > 0) & ~noted.exists()
        with self._database.read() as db:
            numbers = db.scalars(select(conversations.c.number).where(outdated | unseen)).all()
        for batch in rows.batches(numbers, _AT_ONCE):
            # The caller keeps a cursor, which must never be ahead of the disk.
            with self._database.step(synced=True) as db:
                self._record_batch(db, batch)

    def _record_batch(self, db: Connection, numbers: Sequence[int]) -> None:
        own = select(documents).filter_by(cut=self._cut)
        old = {
            (r.conversation, r.id): r
            for r in rows.among(db, own, documents.c.conversation, numbers)
        }
        hashes: dict[tuple[int, str], str | None] = dict.fromkeys(old)
        for number, id, conversation in whole(db, numbers):
            for document in documents_of(id, conversation, self._limits):
                hashes[number, document["id"]] = document["hash"]
        current = select(*conversations.c["number", "revision"])
        revisions = dict(rows.among(db, current, conversations.c.number, numbers))
        cursor = settings.take(db, "cursor")
        noted = []
        for (number, id), hash in hashes.items():
            before = old.get((number, id))
            changed_at = before.cursor if before and before.hash == hash else cursor
            noted.append(
                {"cut": self._cut, "conversation": number, "id": id, "hash": hash}
                | {"revision": revisions[number], "cursor": changed_at}
            )
        rows.put(db, documents, noted)
