"""The method's experiments: feature sets against classifiers, cross-validation, and tuning."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedGroupKFold,
    StratifiedKFold,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.svm import SVC

from unsnarl.analyses.stance.published.features import GROUPS, group_of

ALL = "all"
_KEPT_FEATURES = (30, 120, 500)


class Data(NamedTuple):
    names: Sequence[str]
    table: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    def of(self, feature_set: str) -> Data:
        wanted = [at for at, name in enumerate(self.names) if feature_set in (ALL, group_of(name))]
        return self._replace(names=[self.names[at] for at in wanted], table=self.table[:, wanted])

    def folds(self, count: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """No thread is on both sides of a fold, unless there are too few threads for that."""
        if len(set(self.groups)) < 2 * count:
            return list(StratifiedKFold(count).split(self.table, self.labels))
        return list(StratifiedGroupKFold(count).split(self.table, self.labels, self.groups))


class Trial(NamedTuple):
    feature_set: str
    classifier: str
    accuracy: float
    precision: float
    recall: float


def classifiers(seed: int) -> dict[str, tuple[Any, dict[str, list[Any]]]]:
    """Each classifier, with the values that tuning tries."""
    return {
        "naive-bayes": (GaussianNB(var_smoothing=1e-3), {"var_smoothing": [1e-6, 1e-3, 1e-1]}),
        "svm": (CalibratedClassifierCV(SVC(), cv=3, ensemble=False), {"estimator__C": [1, 4, 16]}),
        "random-forest": (
            RandomForestClassifier(random_state=seed),
            {"min_samples_leaf": [1, 2, 5]},
        ),
        "nearest-neighbours": (KNeighborsClassifier(algorithm="brute"), {"n_neighbors": [3, 5, 9]}),
        "adaboost": (AdaBoostClassifier(random_state=seed), {"learning_rate": [0.25, 0.5, 1.0]}),
        "perceptron": (
            MLPClassifier((32,), learning_rate_init=0.01, max_iter=40, random_state=seed),
            {"alpha": [1e-4, 1e-2, 1.0]},
        ),
    }


def compare(data: Data, candidates: dict[str, Any]) -> Iterator[Trial]:
    """Every group alone, and all together, by every classifier, on one 80/20 split."""
    train, test = data.folds(5)[0]
    for feature_set in (ALL, *GROUPS):
        table, wanted = data.of(feature_set).table, data.labels[test]
        for name, classifier in candidates.items() if table.size else ():
            given = _fitted(classifier, table[train], data.labels[train]).predict(table[test])
            precision, recall, *_ = precision_recall_fscore_support(
                wanted, given, average="macro", zero_division=0
            )
            figures = 100 * np.array([(given == wanted).mean(), precision, recall])
            yield Trial(feature_set, name, *figures.round(1).tolist())


def cross_validate(data: Data, candidates: dict[str, Any], count: int) -> dict[str, np.ndarray]:
    """Each classifier's accuracy in each fold."""
    folds = data.folds(count)
    return {
        name: 100 * cross_val_score(_scaled(classifier), data.table, data.labels, cv=folds)
        for name, classifier in candidates.items()
    }


def tune(data: Data, classifier: Any, grid: dict[str, list[Any]]) -> tuple[int, dict[str, Any]]:
    """How many features to keep, and the classifier's best settings."""
    steps = [("select", SelectKBest()), *_scaled(classifier).steps]
    sizes = sorted({min(size, len(data.names)) for size in _KEPT_FEATURES})
    choices = {"select__k": sizes} | {f"classify__{name}": values for name, values in grid.items()}
    search = GridSearchCV(Pipeline(steps), choices, cv=data.folds(3), refit=False)
    best = search.fit(data.table, data.labels).best_params_
    return best["select__k"], {name: best[f"classify__{name}"] for name in grid}


def fit(data: Data, classifier: Any, kept: int) -> tuple[Pipeline, list[str]]:
    """The final model, and the names of the features that it reads."""
    chosen = SelectKBest(k=kept).fit(data.table, data.labels).get_support(indices=True)
    model = _scaled(classifier).fit(data.table[:, chosen], data.labels)
    return model, [data.names[at] for at in chosen]


def _fitted(classifier: Any, table: np.ndarray, labels: np.ndarray) -> Any:
    try:
        return _scaled(classifier).fit(table, labels)
    except ValueError:  # AdaBoost refuses features that do no better than chance.
        return DummyClassifier().fit(table, labels)


def _scaled(classifier: Any) -> Pipeline:
    return Pipeline([("scale", MaxAbsScaler()), ("classify", classifier)])
