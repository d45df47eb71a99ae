"""Trains the pair classifier of `elsner` and `elsner-bert`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import safetensors.numpy
from sklearn.linear_model import LogisticRegression

from unsnarl.analyses.contract import prepare
from unsnarl.analyses.settings import Positive
from unsnarl.analyses.threads.elsner import BERT_FEATURES, FEATURES, NEAR_MESSAGES, Pairs, as_bert
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.threads.memory import Bools
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import InputError
from unsnarl.text.encoder import Floats, static_encoder

if TYPE_CHECKING:
    from unsnarl.text.transformer import TransformerEncoder


class Settings(msgspec.Struct, frozen=True):
    inverse_regularisation: Positive = 1.0
    #: Weigh "same" and "different" pairs equally, for channels so busy that "same" is rare.
    balanced: bool = False


def train(job: Job[Log]) -> Trained:
    return _train(job, None)


def train_with_bert(job: Job[Log]) -> Trained:
    return _train(job, as_bert(job.encoder))


def labelled_pairs(log: Log, bert: TransformerEncoder | None) -> Iterator[tuple[str, str, Floats]]:
    """The ids of each two nearby labelled messages, and the pair's features."""
    labels = log.labellings[0]
    first = next((at for at, m in enumerate(log.messages) if m.id in labels), 0)
    # Some context is read, to learn who is present.
    items = prepare(log.messages[max(0, first - 2 * NEAR_MESSAGES) :], static_encoder())
    for line, near, features in Pairs(bert).read(items):
        for other, row in zip(near, features, strict=True):
            if other.message.id in labels and line.message.id in labels:
                yield other.message.id, line.message.id, row


def _examples(logs: Sequence[Log], bert: TransformerEncoder | None) -> tuple[Floats, Bools]:
    rows, same = [], []
    for log in logs:
        labels = log.labellings[0]
        for earlier, later, row in labelled_pairs(log, bert):
            rows.append(row)
            same.append(labels[earlier] == labels[later])
    if len(set(same)) < 2:
        raise InputError(
            "This method learns from messages about two minutes apart, and needs such pairs both "
            "within and across conversations. Give it a busier log."
        )
    return np.array(rows), np.array(same)


def _train(job: Job[Log], bert: TransformerEncoder | None) -> Trained:
    settings = job.settings(Settings)
    features, same = _examples(job.data, bert)
    # Summed distances are far larger than the yes-or-no features, and would slow the solver.
    scale = features.std(0).clip(min=1)
    classifier = LogisticRegression(
        alpha=1 / settings.inverse_regularisation,
        class_weight="balanced" if settings.balanced else None,
        fit_intercept=False,
        max_iter=500,
    ).fit(features / scale, same)
    manifest = job.manifest(
        "threads",
        "elsner-bert" if bert else "elsner",
        "A linear pair classifier and greedy partition, after Elsner and Charniak.",
        settings,
        features=FEATURES + BERT_FEATURES if bert else FEATURES,
        encoder=(bert or static_encoder()).id,
    )
    weights = (classifier.coef_[0] / scale).astype(np.float32)
    return Trained(manifest, {"weights.safetensors": safetensors.numpy.save({"weights": weights})})
