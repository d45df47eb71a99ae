"""Fits the judge, on many small workspaces cut from the training data."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from msgspec.structs import asdict
from scipy.special import logsumexp

from unsnarl.analyses.contract import Item, prepare
from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.routing import judge
from unsnarl.analyses.routing.blend import WEIGHTS, Witnesses, load_judge
from unsnarl.analyses.routing.judge import FINALISTS, INPUTS, KINDS, Evidence, Judge
from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.analyses.routing.profiles import profile_of
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Lesson
from unsnarl.analyses.routing.settings import Channel, Settings
from unsnarl.analyses.settings import Count
from unsnarl.analyses.training import Job, Trained
from unsnarl.analyses.training.descent import Weights, adam, cautious_change
from unsnarl.text.encoder import Encoder

log = logging.getLogger(__name__)

#: The channels of each trial workspace, so that the judge meets few and many.
_SIZES = (256, 256, 60, 40, 20, 20, 20, 10, 10, 10, 10, 5, 5, 5, 5, 5, 5, 3, 3, 3, 2, 2, 2)
_MOST_A_CHANNEL, _MOST_CASES, _MOST_EPOCHS = 2000, 50_000, 50
_HIDDEN, _BATCH, _RATE = 64, 512, 0.01
#: A Gaussian prior on each weight: around zero, or much tighter around the model built on.
_FRESH_PRIOR, _ADAPTING_PRIOR = 4.0, 200.0


class Recipe(Settings, frozen=True, kw_only=True):
    steps: Count = 12_000
    #: How many trial workspaces to cut.
    trials: Count = len(_SIZES)


class _Trial(NamedTuple):
    """Evidence on messages, each gathered before it was learned, and their true channels."""

    evidence: Evidence
    truth: Indexes


def train(job: Job[Workspace]) -> Trained:
    if job.base:
        job = replace(job, config=asdict(job.base.settings(Settings)) | dict(job.config))
    recipe, random = job.settings(Recipe), np.random.default_rng(0)
    sizes = np.resize(_SIZES, 1 if job.base else recipe.trials).tolist()
    trials = [
        _play(channels, job.encoder, recipe, random)
        for workspace in job.data
        for channels in _cuts(workspace, job.encoder, sizes, random)
    ]
    log.info("Fitting on %d cases", sum(len(trial.truth) for trial in trials))
    base = load_judge(job.base) if job.base else None
    linear = base.linear if base else _fit_linear(trials)
    fitted = _fit_network(trials, linear, base, recipe.steps, random)
    description = (
        "Weighs the evidence of a workspace's own lexical and dense models. It holds no words and "
        "no channels: those are learned from each workspace as it is read."
    )
    manifest = job.manifest("routing", "default", description, recipe, features=list(KINDS))
    arrays = {name: np.ascontiguousarray(a, np.float32) for name, a in fitted._asdict().items()}
    return Trained(manifest, {WEIGHTS: safetensors.numpy.save(arrays)})


def _cuts(
    workspace: Workspace, encoder: Encoder, sizes: Sequence[int], random: np.random.Generator
) -> Iterator[dict[str, list[Item]]]:
    """Random sets of channels. Beyond the first set they are thinned, to be of uneven size."""
    by_channel = defaultdict(list)
    for message in workspace.history:
        if message.channel and message.text:
            by_channel[message.channel].append(message)
    items = {name: prepare(own[-_MOST_A_CHANNEL:], encoder) for name, own in by_channel.items()}
    for number, size in enumerate(sizes):
        cut = {}
        for name in random.permutation(list(items))[:size].tolist():
            share = random.uniform(0.25, 1) ** 2 if number else 1
            cut[name] = [item for item in items[name] if random.random() < share]
        yield cut


def _play(
    channels: dict[str, list[Item]],
    encoder: Encoder,
    settings: Settings,
    random: np.random.Generator,
) -> _Trial:
    """All channels fill at an even pace, so that the moment says nothing about the channel."""
    witnesses = Witnesses(encoder, settings)
    for index, name in enumerate(channels):
        # Some real names say nothing, and some channels have only an invented one.
        shown = name if random.random() < 0.9 else ""
        witnesses.describe(index, profile_of(shown, Channel(), encoder))
    items = [item for own in channels.values() for item in own]
    truth = np.repeat(np.arange(len(channels)), [len(own) for own in channels.values()])
    moments = [
        (at + random.random()) / len(own) for own in channels.values() for at in range(len(own))
    ]
    order, start = np.argsort(moments), 0
    evidence, asked = [], []
    while len(block := order[start : start + min(max(start // 32, 8), 256)]):
        # Where not all can be kept, later messages are preferred: they meet a grown workspace.
        chance = _MOST_CASES / len(items) * (0.2 + 1.6 * start / len(items))
        if len(cases := block[random.random(len(block)) < chance]):
            evidence.append(witnesses.evidence([items[at] for at in cases]).astype(np.float32))
            asked.append(truth[cases])
        counts = np.bincount(truth[block], minlength=len(channels))
        fading = 0.5 ** (counts / (settings.half_life or np.inf))
        witnesses.learn(
            Lesson([items[at] for at in block], truth[block], np.ones(len(block)), fading)
        )
        start += len(block)
    return _Trial(np.concatenate(evidence, axis=1), np.concatenate(asked))


def _fit_linear(trials: list[_Trial]) -> Doubles:
    # A sample is enough for a few dozen weights.
    samples = [
        _Trial(e[:, :: len(t) // 800 + 1].copy(), t[:: len(t) // 800 + 1]) for e, t in trials
    ]

    def misfit(weights: Doubles) -> tuple[float, Doubles]:
        total, gradient = 0.0, np.zeros((2, len(KINDS)))
        for evidence, truth in samples:
            logits = judge.first_ranking(evidence, weights)
            cost, errors = _cross_entropy(logits, truth)
            by_kind = np.einsum("mc,kmc->mk", errors, evidence)
            total += cost
            gradient += [by_kind.sum(axis=0), (by_kind * judge.length_of(evidence)).sum(axis=0)]
        return total, gradient

    return cautious_change(misfit, np.full((2, len(KINDS)), _FRESH_PRIOR), steps=80, memory=30)


def _fit_network(
    trials: list[_Trial],
    linear: Doubles,
    base: Judge | None,
    steps: int,
    random: np.random.Generator,
) -> Judge:
    parts = zip(*(_finals(trial, linear) for trial in trials), strict=True)
    inputs, logits, truth = map(np.concatenate, parts)
    inputs = inputs.reshape(-1, INPUTS)
    steps = min(steps, _MOST_EPOCHS * len(truth) // _BATCH + 1)
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0).clip(0.1)
    inputs = np.column_stack([(inputs - mean) / spread, np.ones(len(inputs), np.float32)])
    inputs = inputs.reshape(len(truth), FINALISTS, -1)

    def gradient(weights: np.ndarray, cases: Indexes) -> np.ndarray:
        first, second, rows = weights[:-1], weights[-1], inputs[cases].reshape(-1, INPUTS + 1)
        hidden, scores = np.maximum(rows @ first, 0), logits[cases]
        scores[:, :-1] += (hidden @ second).reshape(-1, FINALISTS)
        errors = _cross_entropy(scores, truth[cases])[1][:, :-1].reshape(-1, 1).astype(np.float32)
        by_first = ((rows * errors).T @ (hidden > 0).astype(np.float32)) * second
        slopes: np.ndarray = np.vstack([by_first, errors[:, 0] @ hidden]) / len(cases)
        return slopes

    if base:
        start = np.vstack(
            [base.hidden * spread[:, None], base.bias + mean @ base.hidden, base.output]
        )
        centre, prior = start, _ADAPTING_PRIOR
    else:
        start = random.normal(0, 0.15, (INPUTS + 2, _HIDDEN))
        centre, prior = 0 * start, _FRESH_PRIOR
    batches = random.integers(len(truth), size=(steps, _BATCH))
    pull = prior / len(truth)

    def pulled(held: Weights, cases: Indexes) -> Weights:
        return {"all": gradient(held["all"], cases) + pull * (held["all"] - centre)}

    weights = adam({"all": start}, pulled, list(batches), _RATE)["all"]
    first, second = weights[:-1], weights[-1]
    hidden = first[:-1] / spread[:, None]
    return Judge(linear, hidden, first[-1] - mean @ hidden, second)


def _finals(trial: _Trial, linear: Doubles) -> tuple[np.ndarray, np.ndarray, Indexes]:
    """The finalists' inputs, their logits with one more for all the rest, and the true column."""
    logits = judge.first_ranking(trial.evidence, linear)
    places, inputs = judge.finalists(trial.evidence, logits)
    rows, missing = np.arange(len(logits))[:, None], FINALISTS - places.shape[1]
    own = np.pad(logits[rows, places], ((0, 0), (0, missing)), constant_values=-99)
    logits[rows, places] = -99
    hits = places == trial.truth[:, None]
    return (
        np.pad(inputs, ((0, 0), (0, missing), (0, 0)), mode="edge").astype(np.float32),
        np.column_stack([own, logsumexp(logits, axis=1)]),
        np.where(hits.any(axis=1), hits.argmax(axis=1), FINALISTS),
    )


def _cross_entropy(logits: Doubles, truth: Indexes) -> tuple[float, Doubles]:
    """The summed loss, and its gradient by the logits."""
    errors, rows = softmax(logits), np.arange(len(truth))
    cost = -np.log(errors[rows, truth] + 1e-300).sum()
    errors[rows, truth] -= 1
    return float(cost), errors
