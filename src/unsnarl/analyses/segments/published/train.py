"""Trains `pairwise` and `graphseg`, and finishes the model of any published method."""

from collections.abc import Mapping
from itertools import product
from typing import Annotated

import msgspec
import numpy as np
import safetensors.numpy
from msgspec.structs import replace

from unsnarl.analyses.segments import tune
from unsnarl.analyses.segments.decode import Rule
from unsnarl.analyses.segments.documents import Document, split
from unsnarl.analyses.segments.metrics import Truth
from unsnarl.analyses.segments.passage import UNITS, Scorer
from unsnarl.analyses.segments.published.graphseg import GraphSeg
from unsnarl.analyses.segments.published.pairwise import Pairwise, pair_features
from unsnarl.analyses.segments.published.vectors import sentence_vectors
from unsnarl.analyses.settings import Count, Positive
from unsnarl.analyses.training import Job, Trained

DESCRIPTIONS = {
    "tesey": "A small transformer tags frozen sentence vectors, after TESEY.",
    "bilstm": "A bidirectional LSTM tags frozen sentence vectors, after Koshorek et al. (2018).",
    "pairwise": "Tells whether two passages share a topic, after Aumiller et al. (2021).",
    "graphseg": "Merges runs of related sentences, after Glavaš et al. (2016).",
}


class PairwiseSettings(msgspec.Struct, frozen=True):
    #: Sentences in the passage on each side of a gap.
    span: Count = 1
    #: The inverse of the penalty on weights.
    c: Positive = 1.0


class GraphSegSettings(msgspec.Struct, frozen=True):
    """The best pair on the held-out documents is kept. The paper's relatedness is 0.25."""

    relatedness: Annotated[tuple[float, ...], msgspec.Meta(min_length=1)] = tuple(
        step / 20 for step in range(3, 17)
    )
    min_size: Annotated[tuple[Count, ...], msgspec.Meta(min_length=1)] = (1, 2, 3, 5, 8)


def train_pairwise(job: Job[Document]) -> Trained:
    from sklearn.linear_model import LogisticRegression

    settings, (fitted, _) = job.settings(PairwiseSettings), split(job.data)
    pairs = [
        pair_features(rows, settings.span)[1:] for rows in sentence_vectors(fitted, job.encoder)
    ]
    labels = np.concatenate([document.labels[1:] for document in fitted])
    classifier = LogisticRegression(alpha=1 / settings.c, max_iter=1000)
    classifier.fit(np.concatenate(pairs), labels)
    weights = np.append(classifier.coef_, classifier.intercept_).astype(np.float32)
    saved = safetensors.numpy.save({"weights": weights, "span": np.array([settings.span])})
    scorer = Pairwise(weights, settings.span)
    return finished(job, "pairwise", scorer, settings, {"weights.safetensors": saved})


def train_graphseg(job: Job[Document]) -> Trained:
    settings, (_, held_out) = job.settings(GraphSegSettings), split(job.data)
    longest = 2 * GraphSeg.window
    truth = Truth([document.labels[:longest] for document in held_out])
    cosines = [v[:longest] @ v[:longest].T for v in sentence_vectors(held_out, job.encoder)]

    def merit(scorer: GraphSeg) -> float:
        labels = [np.isin(np.arange(len(each)), scorer.starts(each)) for each in cosines]
        return tune.balanced("", truth.score(np.concatenate(labels)))

    grid = product(settings.relatedness, settings.min_size)
    best = max((GraphSeg(*pair) for pair in grid), key=merit)
    manifest, files = finished(job, "graphseg", best, settings, {})
    chosen = {"relatedness": best.relatedness, "min size": best.min_size}
    return Trained(replace(manifest, thresholds=manifest.thresholds | chosen), files)


def finished(
    job: Job[Document],
    method: str,
    scorer: Scorer,
    settings: msgspec.Struct,
    files: Mapping[str, bytes],
) -> Trained:
    """As published, these methods decode with a plain threshold."""
    plain = {unit: [Rule()] for unit in UNITS}
    rules = tune.thresholds(split(job.data)[1], scorer, job.encoder, plain)
    manifest = job.manifest("segments", method, DESCRIPTIONS[method], settings, thresholds=rules)
    return Trained(manifest, dict(files))
