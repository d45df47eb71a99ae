"""Plays a workspace to a router as a bot would, asking also about misplaced copies of messages."""

from collections.abc import Container, Sequence
from functools import cache
from random import Random
from typing import Any, NamedTuple

from msgspec.structs import replace

import unsnarl
from training import DATA
from unsnarl import Message, Route
from unsnarl.analyses.contract import prepare
from unsnarl.analyses.routing import metrics
from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.tasks.routing import corpora
from unsnarl.text.encoder import static_encoder

SETS = ("reddit5", "reddit100", "clojurians_slack", "rust_zulip")


class Replay(NamedTuple):
    messages: Sequence[Message]
    #: The answers for each message as it was posted, and as if posted in a random other channel.
    posted: Sequence[Route]
    moved: Sequence[Route]

    def scores(self) -> dict[str, float]:
        pairs = list(zip(self.messages, self.moved, strict=True))
        sent_back = sum(route.suggest == message.channel for message, route in pairs)
        nudged = sum(route.suggest is not None for route in self.moved)
        return metrics.score(self.messages, self.posted) | {
            "sent_back": 100 * sent_back / len(pairs),
            "precision": 100 * sent_back / max(nudged, 1),
        }


@cache
def workspace(name: str, split: str = "test") -> Workspace:
    return corpora.workspace(DATA / "routing" / name, split)


def thinned(whole: Workspace, step: int = 1, channels: Container[str] | None = None) -> Workspace:
    """For a set of posts: some of its channels, and one in every `step` of its later posts."""
    history, later = (
        [m for m in part if channels is None or m.channel in channels] for part in whole[:2]
    )
    return Workspace(history, later[::step], range(len(later[::step])), learn=False)


def replay(data: Workspace, **options: Any) -> Replay:
    router, random = unsnarl.router(data.history, **options), Random(0)
    messages = [data.later[at] for at in data.measured]
    moved = [
        replace(m, channel=random.choice([name for name in router.channels if name != m.channel]))
        for m in messages
    ]
    if not data.learn:
        # Nothing links such posts to each other, so they can go in one batch.
        routes = router.feed(prepare([*messages, *moved], static_encoder()), learn=False)
        return Replay(messages, routes[: len(messages)], routes[len(messages) :])
    answers, learned = [], 0
    for at, *versions in zip(data.measured, messages, moved, strict=True):
        router.learn(data.later[learned:at] if data.learn else [])
        answers.append([router.route(version, opens=True) for version in versions])
        learned = at
    return Replay(messages, *zip(*answers, strict=True))


@cache
def default_replay(name: str) -> Replay:
    return replay(workspace(name))


@cache
def wmd_on_a_hundred() -> tuple[Doubles, Indexes]:
    """Probabilities and true columns for every 50th post, since each takes 100 distances."""
    history, later, *_ = thinned(workspace("reddit100"), 50)
    scores = [
        result.channel_scores for result in unsnarl.route(later, history=history, method="wmd")
    ]
    return metrics.as_table(scores, [message.channel for message in later])
