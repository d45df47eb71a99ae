"""Takes messages out, and leaves word for all that depended on them."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, select

from unsnarl.store import backlog, rows
from unsnarl.store.annotations import reasons
from unsnarl.store.names import name_key
from unsnarl.store.schema import Stage, barred, links, messages, predictions, questions, quotes
from unsnarl.types import Message

_BARRED = select(barred)


def message_key(message: Message) -> int:
    """It holds even if the channel or the author is renamed."""
    return rows.key("message", message.id, message.time, message.text)


def bars(message: Message) -> list[int]:
    """The keys in `barred`, any of which keeps a message out."""
    names = [("channel", message.channel), ("person", message.person)]
    return [
        rows.key("deleted", message.id),
        message_key(message),
        *(name_key(kind, name) for kind, name in names if name),
        *([name_key("name", message.author)] if message.author else []),
    ]


def barred_among(db: Connection, keys: Iterable[int]) -> set[int]:
    return {key for (key,) in rows.among(db, _BARRED, barred.c.key, keys)}


def remove(db: Connection, numbers: Sequence[int]) -> None:
    detach(db, numbers)
    unquote(db, numbers)
    rows.among(db, messages.delete(), messages.c.number, numbers)


def unquote(db: Connection, numbers: Sequence[int]) -> None:
    """Take these messages out of the predictions that quote them, and have those made again."""
    hashes = rows.among(db, select(messages.c.id_hash), messages.c.number, numbers)
    gone = {id_hash for (id_hash,) in hashes}
    quoting = select(*messages.c["number", "place"], predictions.c.body)
    quoting = quoting.select_from(messages.join(quotes).join(predictions))
    found = set(rows.among(db, quoting, quotes.c.id_hash, gone))
    backlog.add(db, Stage.ANALYSIS, (row[:2] for row in found))
    for number, _, body in found:
        fields = rows.decode(body)
        for reason in reasons(fields):
            reason["messages"] = [m for m in reason["messages"] if rows.key(m["id"]) not in gone]
        rows.put(db, predictions, [{"message": number, "body": rows.encode(fields)}])


def detach(db: Connection, numbers: Sequence[int]) -> None:
    """Take messages out of their conversations. Their replies will be analysed again."""
    leaving = set(numbers)
    own = select(messages.c.address, messages.c.root_address, links.c.conversation)
    found = rows.among(db, own.outerjoin(links), messages.c.number, numbers)
    places = select(messages.c.number, messages.c.place)
    addresses = {row.address for row in found}
    replies = rows.among(db, places.join(links), links.c.parent_address, addresses)
    backlog.add(db, Stage.ANALYSIS, (row for row in replies if row.number not in leaving))

    roots = addresses | {row.root_address for row in found if row.root_address is not None}
    members = rows.among(db, places, messages.c.root_address, roots)
    backlog.add(db, Stage.GROUPING, (row for row in members if row.number not in leaving))

    answered = select(links.c.conversation).join(questions, questions.c.message == links.c.message)
    asked = rows.among(db, answered, questions.c.answer, numbers)
    backlog.touch(db, {row.conversation for row in (*found, *asked)} - {None})
    rows.among(db, links.delete(), links.c.message, numbers)
