"""Chat of several shapes and any length, made from sets that the speed work did not look at."""

import json
import lzma
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count, islice
from pathlib import Path
from random import Random

from msgspec.structs import replace

import unsnarl
from benchmarks.threads import corpus, workspace
from training import DATA
from unsnarl import Message

START = datetime(2000, 1, 1, tzinfo=UTC)
_LONGEST_GAP = timedelta(hours=12)


def irc() -> list[Message]:
    logs = [*corpus("ubuntu test"), *corpus("linux test"), *corpus("other-irc dev")]
    return [replace(m, channel="help") for log in logs for m in log.messages if not m.system]


def slack() -> list[Message]:
    return workspace("clojurians_slack", ["train", "dev", "test"])


def zulip() -> list[Message]:
    return workspace("rust_zulip", ["train", "dev", "test"])


def many_channels() -> list[Message]:
    """Each stretch of five messages goes to any of 2,000 channels."""
    stretches = enumerate(zulip())
    return [replace(m, channel=f"c{n // 5 * 761 % 2000}", root=None) for n, m in stretches]


def long_messages() -> list[Message]:
    """About 4,000 characters each."""
    chat = zulip()
    return [
        replace(chat[first], text="\n".join(m.text for m in chat[first : first + 35]))
        for first in range(0, len(chat), 2)
    ]


def russian() -> list[Message]:
    """Sentences of articles, as if 30 people said them in five channels."""
    draw, messages = Random(0), []
    for name in ("ru_tech", "ru_news"):
        with lzma.open(DATA / "segments" / name / "test.jsonl.xz") as documents:
            for document in map(json.loads, documents):
                channel = f"канал-{draw.randrange(5)}"
                messages += [
                    Message(id="", channel=channel, author=f"гость{draw.randrange(30)}", text=text)
                    for text, _ in document
                ]
    return messages


SHAPES: dict[str, Callable[[], list[Message]]] = {
    "Busy IRC channel": cache(irc),
    "Slow Slack": cache(slack),
    "Zulip": cache(zulip),
    "2,000 channels": cache(many_channels),
    "Very long messages": cache(long_messages),
    "Russian": cache(russian),
}


def stretched(chat: list[Message], size: int) -> Iterator[Message]:
    """So many messages. Each lap of a chat that is too short has new ids, people and times."""

    def laps() -> Iterator[Message]:
        now, numbers = START, count()
        for lap in count():
            ids, previous = {}, None
            for message in chat:
                gap = message.time - previous if message.time and previous else timedelta(minutes=1)
                now, previous = now + min(max(gap, timedelta()), _LONGEST_GAP), message.time
                ids[message.id] = str(next(numbers))
                yield replace(
                    message,
                    id=ids[message.id],
                    time=now,
                    author_id=message.person and f"{message.person}.{lap}",
                    root=message.root and ids.get(message.root, f"{message.root}.{lap}"),
                    meta={},
                )

    return islice(laps(), size)


def saved(messages: Iterable[Message], path: Path) -> Path:
    unsnarl.write(messages, path)
    return path


def export(shape: str, size: int, scratch: Path) -> Path:
    return saved(stretched(SHAPES[shape](), size), scratch / f"{shape} {size}.jsonl")
