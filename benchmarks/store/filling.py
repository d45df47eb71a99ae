"""Fills a store with real chat, repeated at later dates until there is enough of it."""

import time
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec.structs import replace
from sqlalchemy import func, select

import unsnarl
from unsnarl.store.schema import messages
from unsnarl.tasks.threads.corpora import find_corpora
from unsnarl.types import Message

START = datetime(2015, 1, 1, tzinfo=UTC)
#: Messages in one import.
EXPORT = 50_000
_LONGEST_GAP = timedelta(minutes=30)


def real_chat(data: Path) -> list[Message]:
    """Zulip and Slack with their recorded threads, beside IRC, where every link is inferred."""
    sources = [
        [
            replace(m, root=str(m.meta["thread"]), meta={})
            for m in unsnarl.read(data / "routing" / name / "train.jsonl.gz")
        ]
        for name in ("rust_zulip", "clojurians_slack")
    ]
    with find_corpora(data / "threads" / "ubuntu-irc") as corpora:
        logs = [log for corpus in corpora if corpus.split == "train" for log in corpus.read()]
    said = [replace(m, channel="ubuntu") for log in logs for m in log.messages if not m.system]
    sources.append(said[: 2 * EXPORT - sum(map(len, sources))])
    return sorted((m for source in sources for m in _retimed(source)), key=lambda m: m.time)


def _retimed(chat: Iterable[Message]) -> Iterator[Message]:
    now, previous = START, None
    for message in chat:
        if previous and message.time:
            now += min(max(message.time - previous, timedelta()), _LONGEST_GAP)
        previous = message.time or previous
        yield replace(message, time=now)


def repeated(chat: list[Message], start: int, end: int) -> Iterator[Message]:
    span = chat[-1].time - START + _LONGEST_GAP
    for index in range(start, end):
        copy, place = divmod(index, len(chat))
        message = chat[place]
        yield replace(
            message,
            id=f"m{index}",
            time=message.time + copy * span,
            author=f"{message.author}{copy % 3 or ''}",
            root=message.root and f"{copy}-{message.root}",
        )


def size_of(store: unsnarl.Store) -> int:
    with store.database.read() as db:
        return db.scalar(select(func.count()).select_from(messages))


def fill(store: unsnarl.Store, chat: list[Message], size: int) -> None:
    """Goes on from where an earlier run stopped."""
    store.add()
    while (start := size_of(store)) < size:
        end, began = min(start + EXPORT, size), time.process_time()
        store.add(repeated(chat, start, end))
        cost = 1e6 * (time.process_time() - began) / (end - start)
        print(f"Imported up to {end:,}: {cost:.0f} µs of CPU a message", flush=True)
