"""Every figure in docs/bot.md.

    python -m benchmarks.bot [quality] [latency] [burst]

With no name, all three run. The burst goes through the tests' mock of Slack, on loopback.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

import unsnarl
from benchmarks.harness import ONE_CORE, table
from training import DATA
from unsnarl import Message
from unsnarl.bot.notes import Place, slug
from unsnarl.bot.workspace import Options, Workspace
from unsnarl.store.bots import journal, nudges
from unsnarl.store.database import Database
from unsnarl.tasks.routing.corpora import read_split

DRAWS, HISTORY, DECISIONS, BURST = 3, 20_000, 1000, 5000


def split(name: str, *parts: str) -> list[Message]:
    return [message for part in parts for message in read_split(DATA / "routing" / name, part)]


def backtest(scratch: Path, name: str, messages: list[Message], *options: str) -> list[dict]:
    unsnarl.write(messages, scratch / "chat.jsonl")
    command = [sys.executable, "-m", "unsnarl", "bot", "backtest", scratch / "chat.jsonl", *options]
    command += ["--history", DATA / "routing" / name / "train.jsonl.gz", "-o", "-"]
    lines = subprocess.run(command, capture_output=True, check=True, env=ONE_CORE).stdout
    return list(map(json.loads, lines.splitlines()))


def misplace(messages: list[Message], seed: int) -> tuple[list[Message], dict[str, str | None]]:
    """The messages with a tenth moved to other channels, and where each of those came from."""
    random, names = Random(seed), sorted({message.channel for message in messages})
    homes = {m.id: m.channel for m in random.sample(messages, len(messages) // 10)}
    elsewhere = {id: random.choice([n for n in names if n != home]) for id, home in homes.items()}
    return [replace(m, channel=elsewhere.get(m.id, m.channel)) for m in messages], homes


def quality(scratch: Path) -> None:
    def chat(name: str) -> list[object]:
        messages = split(name, "test")
        found = backtest(scratch, name, messages)
        repeats = sum(nudge["suggest"] is None for nudge in found)
        return [name, len(messages), len(found), repeats, 1000 * len(found) / len(messages)]

    headings = ["Set", "Messages", "Nudges", "Of them, answered before", "In 1,000 messages"]
    table(headings, map(chat, ["clojurians_slack", "rust_zulip"]))

    def posts(title: str, *options: str) -> list[object]:
        caught, false = [], []
        for seed in range(DRAWS):
            messages, homes = misplace(split("reddit5", "test"), seed)
            found = backtest(scratch, "reddit5", messages, *options)
            sent = [
                nudge["suggest"] == homes[nudge["id"]] for nudge in found if nudge["id"] in homes
            ]
            caught.append(100 * sum(sent) / len(homes))
            false.append(100 * (len(found) - len(sent)) / (len(messages) - len(homes)))
        return [title, ", ".join(f"{share:.0f}" for share in caught), sum(false) / DRAWS]

    rows = [posts("Default"), posts("Channel names only", "--descriptions-only")]
    table(["reddit5", "Moved posts sent back, %", "Others nudged, %"], rows)


def recent(messages: list[Message], end: datetime, step: timedelta) -> list[Message]:
    """In a random order, as if each were by a newcomer, and the last were posted at `end`."""
    return [
        replace(
            m, channel=slug(m.channel or ""), time=end - (len(messages) - n) * step, author=m.id
        )
        for n, m in enumerate(Random(0).sample(messages, len(messages)), 1)
    ]


def latency(scratch: Path) -> None:
    """From a message to its recorded nudge, if any, with the store's writes."""
    now, step = datetime.now(UTC), timedelta(minutes=5)
    history = recent(split("reddit100", "train"), now - DECISIONS * step, step)[-HISTORY:]
    later, _ = misplace(recent(split("reddit100", "test"), now, step)[-DECISIONS:], 0)
    with closing(Database(scratch / "latency.sqlite", create=True)) as database:
        workspace = Workspace(database, "latency", Options(now=lambda: now), history)
        workspace.join([Place(name, name) for name in {m.channel or "" for m in history}])
        start = time.process_time()
        workspace.refresh()
        reading, times = time.process_time() - start, []
        for message in later:
            now, started = message.time, (time.perf_counter(), time.process_time())
            for nudge in filter(None, map(workspace.admit, workspace.hear([message]))):
                workspace.record(nudge)
            times.append(np.subtract((time.perf_counter(), time.process_time()), started))
    rows = zip(["Wall clock", "CPU"], 1000 * np.percentile(times, [50, 99], axis=0).T, strict=True)
    table(["ms a message", "Median", "99th percentile"], ([name, *row] for name, row in rows))
    print(f"{len(workspace.places)} channels; {workspace.policy.openers} openers were weighed.")
    print(f"Reading {HISTORY:,} stored messages, as at a start, took {reading:.1f} CPU seconds.\n")


def burst(scratch: Path) -> None:
    """Every fifth event is delivered twice."""
    from tests.bot.worlds import base, slack

    now, db = datetime.now(UTC), scratch / "burst.sqlite"
    history = recent(split("reddit100", "train"), now - timedelta(days=1), timedelta(minutes=5))
    unsnarl.write(history[-BURST:], scratch / "history.jsonl")
    later, _ = misplace(recent(split("reddit100", "test"), now, timedelta())[:BURST], 0)
    options = "--db", db, "--history", scratch / "history.jsonl", "--channel-cap", BURST
    with (
        slack.start(DATA, sorted({message.channel for message in history})) as world,
        base.running_bot(world, scratch / "bot.log", *options),
    ):
        base.wait(lambda: len(world.sent("conversations.history")) == len(world.members))
        world.command(base.ADMIN, "on")
        start = time.time()
        events = [world.row(m.id, m.channel, m.text, start + n / 1e5) for n, m in enumerate(later)]
        world.emit(*(event for n, event in enumerate(events) for _ in range(1 + (n % 5 == 0))))
        with closing(Database(db, create=False)) as database:

            def stored() -> tuple[int, int]:
                with database.read() as connection:
                    recorded = nudges.of_workspace(connection, "slack:T1")
                    return journal.size(connection, "slack:T1") - BURST, len(recorded)

            base.wait(lambda: stored()[0] >= BURST, patience=300)
            world.command(base.ADMIN, "status")
            seconds, (kept, recorded) = time.time() - start, stored()
        sent = Counter(call["user"] for call in world.sent("chat.postEphemeral"))
    headings = ["Events", "Stored", "Nudges recorded", "Sent", "Sent twice", "Seconds"]
    table(headings, [[BURST, kept, recorded, sent.total(), sent.total() - len(sent), seconds]])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (quality, latency, burst)}
    with tempfile.TemporaryDirectory() as folder:
        for chosen in sys.argv[1:] or parts:
            parts[chosen](Path(folder))
