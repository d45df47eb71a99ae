"""The public routing sets: a folder with `train`, `dev` and `test` as JSON Lines."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path

from msgspec.structs import replace

from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.formats import read
from unsnarl.types import Message

SPLITS = ("train", "dev", "test")
_REDDIT = "collected by Chris Dary; PDDL 1.0"
CREDITS = {
    "reddit5": _REDDIT,
    "reddit100": _REDDIT,
    "clojurians_slack": "the Clojurians community and ClojureVerse; no licence stated",
    "rust_zulip": "the Rust community and Mark-Simulacrum; no licence stated",
}
_FRESH_WORDS, _FRESH_PAUSE = 8, timedelta(hours=6)


def is_corpus(folder: Path) -> bool:
    return all(_file(folder, split) for split in SPLITS[:2])


def read_split(folder: Path, split: str) -> list[Message]:
    messages = read([_file(folder, split) or folder / f"{split}.jsonl"])
    return [replace(message, id=f"{split}-{n}") for n, message in enumerate(messages, 1)]


def workspace(folder: Path, split: str) -> Workspace:
    """`train` is the history.

    Posts are all measured, and nothing is learned from them. Chat, which marks its openers, is
    learned as it goes and measured on its fresh openers; there `test` takes in `dev`.
    """
    history = read_split(folder, "train")
    if not any("opener" in message.meta for message in history):
        later = read_split(folder, split)
        return Workspace(history, later, range(len(later)), learn=False)
    later = [m for name in SPLITS[1 : SPLITS.index(split) + 1] for m in read_split(folder, name)]
    fresh = [at - len(history) for at in fresh_openers([*history, *later]) if at >= len(history)]
    return Workspace(history, later, fresh, learn=True)


def fresh_openers(messages: Sequence[Message]) -> Iterator[int]:
    """The places of the longer openers whose authors had not been in that channel for hours."""
    last_spoke: dict[tuple[str | None, str | None], datetime] = {}
    for at, message in enumerate(messages):
        if message.time is None:
            continue
        before = last_spoke.get((message.channel, message.author))
        last_spoke[message.channel, message.author] = message.time
        is_long = len(message.text.split()) >= _FRESH_WORDS
        is_fresh = before is None or message.time - before > _FRESH_PAUSE
        if message.meta.get("opener") and is_long and is_fresh:
            yield at


def _file(folder: Path, split: str) -> Path | None:
    return min(folder.glob(f"{split}.jsonl*"), default=None)
