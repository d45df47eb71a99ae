"""How well probabilities name the channel, and how many misplaced messages they would catch."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.probabilities import calibration_error
from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.types import Message, Route

FALSE_NUDGES, MOVED, DRAWS = 0.01, 0.1, 100


class Workspace(NamedTuple):
    """Messages whose channels are their labels."""

    history: Sequence[Message]
    later: Sequence[Message]
    #: The places in `later` of the messages that are measured.
    measured: Sequence[int]
    #: Whether `later` is learned from as it goes.
    learn: bool


def score(messages: Sequence[Message], routes: Sequence[Route]) -> dict[str, float]:
    """In percent. Every message is taken to be where it belongs, so each nudge is a false one."""
    table = as_table([route.channel_scores for route in routes], [m.channel for m in messages])
    nudged = sum(route.suggest is not None for route in routes)
    return measure(*table) | {"false_nudges": 100 * nudged / len(routes)}


def as_table(
    scores: Sequence[Mapping[str, float]], channels: Sequence[str | None]
) -> tuple[Doubles, Indexes]:
    """Messages by channels, and each message's true column. An unknown channel scores 0."""
    names = sorted({name or "" for name in channels}.union(*scores))
    table = np.array([[row.get(name, 0.0) for name in names] for row in scores])
    return table, np.array([names.index(name or "") for name in channels])


def measure(table: Doubles, truth: Indexes) -> dict[str, float]:
    """In percent."""
    right = table.argmax(axis=1) == truth
    best_three = np.argsort(-table, axis=1, kind="stable")[:, :3]
    return {
        "accuracy": 100 * float(right.mean()),
        "top3": 100 * float((best_three == truth[:, None]).any(axis=1).mean()),
        "catch": catch(table, truth),
        "calibration_error": calibration_error(table.max(axis=1), right),
    }


def catch(table: Doubles, truth: Indexes) -> float:
    """The share of messages moved to a random channel that are sent back, at 1% false nudges."""
    count, channels = table.shape
    if channels < 2 or count < 2:
        return 0.0
    random, rows = np.random.default_rng(0), np.arange(count)
    runner_up, top = np.sort(table, axis=1)[:, -2:].T
    best, shares = table.argmax(axis=1), []
    for _ in range(DRAWS):
        moved = random.permutation(count) < max(round(MOVED * count), 1)
        posted = (truth + moved * random.integers(1, channels, count)) % channels
        leads = np.where(best == posted, runner_up, top) - table[rows, posted]
        threshold = np.quantile(leads[~moved], 1 - FALSE_NUDGES)
        shares.append(((leads > threshold) & (best == truth))[moved].mean())
    return 100 * float(np.mean(shares))
