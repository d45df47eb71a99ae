"""Imports real chat, and then repeats its rows at later dates until the store is large enough."""

import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import Connection, func, select

import unsnarl
from unsnarl.formats.ids import digest
from unsnarl.store import rows, schema, settings
from unsnarl.tasks.threads.corpora import find_corpora
from unsnarl.types import Message

START = datetime(2015, 1, 1, tzinfo=UTC)
#: Messages that are really imported.
DISTINCT = 50_000
#: From one copy to the next.
PERIOD = timedelta(days=70)
_LONGEST_GAP = timedelta(minutes=30)


def real_chat(data: Path) -> list[Message]:
    """Zulip and Slack with their recorded threads, beside IRC, where every link is inferred."""
    sources = [
        [
            replace(m, root=str(m.meta["thread"]), meta={})
            for m in unsnarl.read(data / "routing" / name / "train.jsonl.gz")
        ][: DISTINCT // 2]
        for name in ("rust_zulip", "clojurians_slack")
    ]
    with find_corpora(data / "threads" / "ubuntu-irc") as corpora:
        logs = [log for corpus in corpora if corpus.split == "train" for log in corpus.read()]
    said = [replace(m, channel="ubuntu") for log in logs for m in log.messages if not m.system]
    sources.append(said[: DISTINCT - sum(map(len, sources))])
    return sorted((m for source in sources for m in _retimed(source)), key=lambda m: m.time)


def _retimed(chat: Iterable[Message]) -> Iterator[Message]:
    now, previous = START, None
    for message in chat:
        if previous and message.time:
            now += min(max(message.time - previous, timedelta()), _LONGEST_GAP)
        previous = message.time or previous
        yield replace(message, time=now)


def numbered(chat: Iterable[Message], copy: int) -> Iterator[Message]:
    for place, message in enumerate(chat):
        root = message.root and f"copy{copy}-thread-{message.root}"
        yield replace(
            message, id=f"copy{copy}-{place}", time=message.time + copy * PERIOD, root=root
        )


def size_of(store: unsnarl.Store) -> int:
    with store.database.read() as db:
        return db.scalar(select(func.count()).select_from(schema.messages))


def timed_import(store: unsnarl.Store, chat: list[Message], copy: int) -> None:
    size, began = size_of(store), time.process_time()
    store.add(numbered(chat, copy))
    cost = 1e6 * (time.process_time() - began) / len(chat)
    print(f"Importing {len(chat):,} beside {size:,}: {cost:.0f} µs of CPU a message", flush=True)


def fill(store: unsnarl.Store, chat: list[Message], size: int) -> None:
    """Goes on from where an earlier run stopped."""
    if size_of(store) <= DISTINCT:
        timed_import(store, chat, 0)
    while size_of(store) < size:
        with store.database.write() as db:
            _copy(db, size_of(store) // DISTINCT)


def _copy(db: Connection, copy: int) -> None:
    """The rows that importing the same chat again, with other ids and dates, would make."""

    def originals(table: schema.Table, key: str, last: int = DISTINCT) -> list[dict]:
        return [row._asdict() for row in db.execute(select(table).where(table.c[key] <= last))]

    def renamed(text: str) -> str:
        return text.replace("copy0-", f"copy{copy}-")

    count = db.scalar(select(func.count()).select_from(schema.conversations)) // copy
    message_shift = settings.take(db, "messages", DISTINCT) - 1
    conversation_shift = settings.take(db, "conversations", count) - 1
    seconds, revision = int(copy * PERIOD.total_seconds()), settings.take(db, "revision")
    shifts = {
        **dict.fromkeys(("message", "parent", "answer"), message_shift),
        **dict.fromkeys(("time", "start", "end"), seconds),
        "conversation": conversation_shift,
        "place": seconds * 10**6,
    }

    def insert(table: schema.Table, copied: list[dict]) -> None:
        for row in copied:
            row.update({name: row[name] + by for name, by in shifts.items() if row.get(name)})
        rows.put(db, table, copied)

    said, predicted = originals(schema.messages, "number"), originals(schema.predictions, "message")
    channel_of = {row["number"]: row["channel"] for row in said}
    for row in said:
        message = rows.message_in(renamed(row["body"]))
        row["number"] += message_shift
        row["body"] = rows.encode(replace(message, time=message.time + copy * PERIOD))
        row["id_hash"], row["address"] = rows.key(message.id), rows.key(row["channel"], message.id)
        row["root_address"] = message.root and rows.key(row["channel"], message.root)
    for row in predicted:
        row["body"] = renamed(row["body"])
    parents = {row["message"]: rows.decode(row["body"])["Link"]["parent"] for row in predicted}
    linked = originals(schema.links, "message")
    for row in linked:
        row["parent_address"] = rows.key(channel_of[row["message"]], parents[row["message"]])
    names = dict(db.execute(select(*schema.channels.c["number", "name"])).all())
    summaries = originals(schema.conversations, "number", count)
    for row in summaries:
        row["number"] += conversation_shift
        row["thread"], row["revision"] = renamed(row["thread"]), revision
        row["id"] = digest(names[row["channel"]], row["thread"])

    insert(schema.messages, said)
    insert(schema.predictions, predicted)
    insert(schema.links, linked)
    insert(schema.conversations, summaries)
    for table in (schema.questions, schema.doubts):
        insert(table, originals(table, "message"))
    db.exec_driver_sql(
        f"INSERT INTO search_index (rowid, terms) SELECT rowid + {conversation_shift}, terms "
        f"FROM search_index WHERE rowid <= {count}"
    )
