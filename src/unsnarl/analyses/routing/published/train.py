"""Tunes the published methods on later messages. All else is learned from each workspace."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import msgspec
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from unsnarl.analyses.contract import Item, prepare
from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.analyses.routing.published import comparisons, wmd
from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.analyses.routing.settings import Settings
from unsnarl.analyses.settings import Count
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import InputError, UsageError
from unsnarl.models import Manifest
from unsnarl.types import Message

CURVES = "curves.json"
_MOST_LEARNED, _MOST_TRIED = 100_000, 1000
_SIZES = (10, 30, 60, 100, 180, 300, 500)
_THRESHOLDS = np.linspace(0, 0.1, 201)
#: The published methods look at the text alone. Between refits they are out of date, and would
#: teach the calibration to distrust them.
_PLAIN = Settings(
    half_life=None,
    adapt_weights=False,
    share_weight=0,
    activity_weight=0,
    echo_weight=0,
    link_weight=0,
    opener_weight=1,
    adapt_vectors=False,
    profiles=False,
    spillover=False,
    veteran_slack=0,
)


class Search(msgspec.Struct, frozen=True):
    #: The sizes of signature to try.
    n_words: Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)] = _SIZES


def train_wmd(job: Job[Workspace]) -> Trained:
    sizes = job.settings(Search).n_words
    history, channels, tried, truth = _examples(job)
    counts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for item, channel in zip(history, channels.tolist(), strict=True):
        counts[channel].update(wmd.content_words(item))
    messages = [wmd.bag_of(Counter(wmd.content_words(item))) for item in tried]
    tables = {
        size: wmd.distances(messages, [wmd.bag_of(counts[c], size) for c in range(len(counts))])
        for size in sizes
    }
    accuracy = {
        size: float((table.argmin(axis=1) == truth).mean()) for size, table in tables.items()
    }
    size = max(sizes, key=accuracy.__getitem__)
    flagged, missed = generic_curves(tables[size], truth)
    threshold = float(_THRESHOLDS[np.abs(flagged - missed).argmin()])
    sharpness = _sharpness(-np.log(tables[size]), truth)
    curves = {
        "accuracy_by_n_words": accuracy,
        "thresholds": _THRESHOLDS.round(4).tolist(),
        "right_but_flagged": flagged.round(4).tolist(),
        "wrong_but_not_flagged": missed.round(4).tolist(),
    }
    manifest = _manifest(
        job,
        "wmd",
        "Channel signatures and Word Mover's Distance, after Andrej Ficnar.",
        n_words=size,
        text_weights=(sharpness,),
        margin=sharpness * float(np.log1p(threshold)),
        skip_generic=False,
        skip_catch_all=False,
    )
    manifest = msgspec.structs.replace(manifest, thresholds={"generic": threshold})
    return Trained(manifest, {CURVES: msgspec.json.encode(curves)})


def generic_curves(distances: Doubles, truth: Indexes) -> tuple[Doubles, Doubles]:
    """By threshold: the share of right predictions flagged generic, and of wrong ones not flagged.

    A prediction is compared with the channel that it would take a message from: the true one if it
    is wrong, and the runner-up if it is right.
    """
    best, runner_up = np.sort(distances, axis=1)[:, :2].T
    right = distances.argmin(axis=1) == truth
    rival = np.where(right, runner_up, distances[np.arange(len(truth)), truth])
    generic = rival / best - 1 <= _THRESHOLDS[:, None]
    return (
        (generic & right).sum(axis=1) / max(right.sum(), 1),
        (~generic & ~right).sum(axis=1) / max((~right).sum(), 1),
    )


def _train_comparison(kind: type[comparisons.Refitted], job: Job[Workspace]) -> Trained:
    if job.config:
        raise UsageError("This method has no settings. Leave out --config.")
    history, channels, tried, truth = _examples(job)
    sharpness = _sharpness(kind.fit(history, channels)(tried), truth)
    name = kind.__name__.lower()
    return Trained(_manifest(job, name, kind.__doc__ or name, text_weights=(sharpness,)), {})


train_density = partial(_train_comparison, comparisons.Density)
train_tfidf = partial(_train_comparison, comparisons.Tfidf)
train_lda = partial(_train_comparison, comparisons.Lda)
train_subword = partial(_train_comparison, comparisons.Subword)


def _examples(job: Job[Workspace]) -> tuple[list[Item], Indexes, list[Item], Indexes]:
    """Messages to learn from and later ones to try, each with the numbers of their channels."""
    (workspace,) = job.data
    history = [m for m in workspace.history if m.channel and m.text.strip()][-_MOST_LEARNED:]
    numbers = {name: at for at, name in enumerate(dict.fromkeys(m.channel for m in history))}
    later = [m for at in workspace.measured if (m := workspace.later[at]).channel in numbers]
    if len(numbers) < 2 or not later:
        raise InputError("There is too little to tune on. Give more chat, in two channels or more.")
    tried = later[:: len(later) // (_MOST_TRIED + 1) + 1]

    def labelled(messages: Sequence[Message]) -> tuple[list[Item], Indexes]:
        return prepare(messages, job.encoder), np.array([numbers[m.channel] for m in messages])

    return *labelled(history), *labelled(tried)


def _sharpness(logits: Doubles, truth: Indexes) -> float:
    """The factor that turns scores into the best-calibrated log-odds."""

    def loss(power: float) -> float:
        return -float(
            log_softmax(np.exp(power) * logits, axis=1)[np.arange(len(truth)), truth].mean()
        )

    return round(float(np.exp(minimize_scalar(loss, bounds=(-5, 6)).x)), 3)


def _manifest(job: Job[Workspace], method: str, description: str, **settings: Any) -> Manifest:
    return job.manifest("routing", method, description, msgspec.structs.replace(_PLAIN, **settings))
