"""Chat that no normalize model has seen, and model-labelled verdicts on a sample of its edits."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

import unsnarl
from training import DATA
from unsnarl.tasks.threads.corpora import find_corpora

NAMES = ("Ubuntu", "Gitter", "Zulip", "Reddit")
TOKEN = re.compile(r"\w+(?:'\w+)?|[^\w\s]+")
SAMPLE_SIZE = 100

_ROUTING = {"Zulip": "rust_zulip", "Reddit": "reddit5"}
_THREADS = {"Ubuntu": "ubuntu-irc", "Gitter": "gitter"}


def messages(name: str, split: str) -> list[dict]:
    if name in _ROUTING:
        found = list(unsnarl.read(DATA / f"routing/{_ROUTING[name]}/{split}.jsonl.gz"))
    else:
        # Gitter's rooms are either for training or for development.
        title = "gitter dev" if name == "Gitter" else f"ubuntu {split}"
        with find_corpora(DATA / "threads" / _THREADS[name]) as corpora:
            logs = next(each for each in corpora if each.title == title).read()
        if name == "Gitter":
            logs = logs[split == "test" :: 2]
        found = [message for log in logs for message in log.messages if not message.system]
    return [{"author": m.author, "channel": m.channel, "text": m.text} for m in found]


def token_count(results: list[dict]) -> int:
    return sum(len(TOKEN.findall(result["text"])) for result in results)


def sampled(results: list[dict]) -> Iterator[tuple[str, dict, dict]]:
    """Edits with their names and messages, in a fixed random order of the messages."""
    for number in random.Random(0).sample(range(len(results)), len(results)):
        for edit in results[number]["edits"]:
            yield f"{number}.{edit['start']}", results[number], edit


def false_edits(name: str, results: list[dict]) -> tuple[int, int]:
    """How many of the sample were judged false, and how many were judged at all."""
    verdicts = {}
    for line in Path(__file__).with_name("verdicts.txt").read_text().splitlines():
        if line.startswith(name):
            _, verdict, *edits = line.split()
            verdicts |= dict.fromkeys(edits, verdict)
    names = [edit for edit, _, _ in sampled(results)][:SAMPLE_SIZE]
    judged = [verdicts[edit] for edit in names if edit in verdicts]
    return judged.count("false"), len(judged)
