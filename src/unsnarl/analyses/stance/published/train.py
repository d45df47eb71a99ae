"""Trains `--method features`, and leaves its comparison table and box plot beside the model."""

import io
import logging
import random
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec.structs import asdict

from unsnarl.analyses.settings import Natural
from unsnarl.analyses.stance.judge import THRESHOLD
from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.analyses.stance.published import features, study
from unsnarl.analyses.stance.published.classifier import Classifier
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import InputError, UsageError, needs_extra

with needs_extra("train", "--method features"):
    from matplotlib.figure import Figure

_log = logging.getLogger(__name__)
_FEWEST_OF_A_LABEL = 12
_MOST_FEATURES = 2000


class Settings(msgspec.Struct, frozen=True):
    #: The classifiers to compare; by default, all six.
    classifiers: tuple[str, ...] = ()
    folds: Annotated[int, msgspec.Meta(ge=2, le=_FEWEST_OF_A_LABEL)] = 10
    #: The experiments run on at most this many pairs, and the final model on all.
    study_pairs: Annotated[int, msgspec.Meta(ge=200)] = 900
    #: Leave out the words that the weak labels were made from.
    remove_giveaways: bool = False
    seed: Natural = 0


def train(job: Job[Pair]) -> Trained:
    settings = job.settings(Settings)
    known = study.classifiers(settings.seed)
    if unknown := set(settings.classifiers) - known.keys():
        raise UsageError(
            f"There is no classifier {min(unknown)!r}. Choose from: {', '.join(known)}."
        )
    candidates = {name: known[name][0] for name in settings.classifiers or known}
    data = _table(_undersampled(job.data, settings.seed), job, settings)
    sample = study.Data(data.names, *(column[: settings.study_pairs] for column in data[1:]))

    with warnings.catch_warnings():
        # Weak feature sets and small folds are part of the experiment, and warn in many ways.
        warnings.simplefilter("ignore")
        trials = list(study.compare(sample, candidates))
        feature_set = _best_feature_set(trials)
        folds = study.cross_validate(sample.of(feature_set), candidates, settings.folds)
        name = max(folds, key=lambda name: folds[name].mean())
        kept, tuned = study.tune(sample.of(feature_set), *known[name])
        model, names = study.fit(data.of(feature_set), candidates[name].set_params(**tuned), kept)

    description = f"The {name} classifier on {kept} features of the set '{feature_set}'."
    _log.info("%s See comparison.csv and folds.svg in the model's folder.", description)
    manifest = job.manifest(
        "stance",
        "features",
        description,
        settings,
        features=names,
        thresholds={"unsure": THRESHOLD},
        config=asdict(settings) | {"tuned": tuned},
    )
    table = "".join(",".join(map(str, row)) + "\n" for row in [study.Trial._fields, *trials])
    files = Classifier(model, names, job.encoder, settings.remove_giveaways).files()
    plot = _box_plot(folds, feature_set)
    return Trained(manifest, files | {"comparison.csv": table.encode(), "folds.svg": plot})


def _undersampled(pairs: Sequence[Pair], seed: int) -> list[Pair]:
    """As many of each label as of the rarest, with the labels taking turns."""
    counts = Counter(pair.label for pair in pairs)
    if len(counts) < 2 or min(counts.values()) < _FEWEST_OF_A_LABEL:
        found = ", ".join(f"{count} {label}" for label, count in counts.items())
        raise InputError(
            f"This method needs two labels or more, with {_FEWEST_OF_A_LABEL} pairs of each to "
            f"train on, and there are {found}. Give more data."
        )
    shuffled = random.Random(seed).sample(pairs, len(pairs))
    by_label = ([pair for pair in shuffled if pair.label == label] for label in counts)
    return [pair for turn in zip(*by_label, strict=False) for pair in turn]


def _table(pairs: Sequence[Pair], job: Job[Pair], settings: Settings) -> study.Data:
    rows = [
        features.describe(pair.parent, pair.reply, job.encoder, settings.remove_giveaways)
        for pair in pairs
    ]
    counts = Counter(name for row in rows for name in row)
    names = sorted(name for name, count in counts.most_common(_MOST_FEATURES) if count > 2)
    labels = np.array([LABELS.index(str(pair.label)) for pair in pairs])
    return study.Data(
        names, features.matrix(rows, names), labels, np.array([p.group for p in pairs])
    )


def _best_feature_set(trials: Sequence[study.Trial]) -> str:
    """By the mean over classifiers: one small split is too noisy to trust its single best cell."""
    totals = Counter[str]()
    for trial in trials:
        totals[trial.feature_set] += round(10 * trial.accuracy)
    return totals.most_common(1)[0][0]


def _box_plot(folds: dict[str, np.ndarray], feature_set: str) -> bytes:
    figure = Figure(figsize=(9, 4), layout="constrained")
    axes = figure.subplots()
    axes.boxplot(list(folds.values()), tick_labels=list(folds))
    axes.set(ylabel="Accuracy in each fold (%)", title=f"Cross-validation, features: {feature_set}")
    drawing = io.BytesIO()
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return drawing.getvalue()
