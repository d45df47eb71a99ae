"""Other ways to represent a channel. None can learn by addition, so each is refitted in turn."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.routing.published.subwords import SubwordVectors
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Lesson, Profile, vectors_of
from unsnarl.analyses.routing.settings import Settings

_KEPT_A_CHANNEL = 1000
#: A refit is due when the history has doubled, or has grown by this many messages.
_MOST_BETWEEN_FITS = 20_000
_TOPICS, _TOPIC_TERMS = 50, 1 << 15
#: The share of a channel's covariance that is its own. The rest is pooled, and a sphere.
_OWN_COVARIANCE = 0.2

#: Items to scores for the channels that were fitted on, in their order.
Classify = Callable[[Sequence[Item]], Doubles]


class Refitted(ABC):
    """Keeps each channel's latest messages, and fits on them when it is next asked."""

    def __init__(self, setup: Setup, settings: Settings) -> None:
        self._kept: list[deque[Item]] = []
        self._learned = self._fitted_at = 0
        self._due: list[list[Item]] | None = None
        self._fitted: tuple[Indexes, Classify] | None = None

    @staticmethod
    @abstractmethod
    def fit(items: Sequence[Item], channels: Indexes) -> Classify: ...

    def describe(self, channel: int, profile: Profile) -> None:
        if channel == len(self._kept):
            self._kept.append(deque(maxlen=_KEPT_A_CHANNEL))

    def learn(self, lesson: Lesson) -> None:
        for item, channel in zip(lesson.items, lesson.channels.tolist(), strict=True):
            self._kept[channel].append(Item(item.message, item.text, item.vector.copy()))
        self._learned += len(lesson.items)
        if self._learned >= self._fitted_at + min(self._fitted_at, _MOST_BETWEEN_FITS):
            self.settle()

    def settle(self) -> None:
        self._fitted_at, self._due = self._learned, [list(own) for own in self._kept]

    def opinions(self, items: Sequence[Item]) -> Doubles:
        if (due := self._due) is not None:
            self._due, channels = None, np.repeat(np.arange(len(due)), [len(own) for own in due])
            if len(known := np.unique(channels)) > 1 and len(channels) >= 2 * len(known):
                self._fitted = known, self.fit([item for own in due for item in own], channels)
        logits = np.zeros((len(items), len(self._kept)))
        if self._fitted:
            known, classify = self._fitted
            scores = classify(items)
            # A channel that came after the fit is as unlikely as the least likely.
            logits += scores.min(axis=1, keepdims=True)
            logits[:, known] = scores
        return logits[None]


class Density(Refitted):
    """A Gaussian for each channel, over the encoder's vectors."""

    @staticmethod
    def fit(items: Sequence[Item], channels: Indexes) -> Classify:
        vectors = vectors_of(items)
        groups = [vectors[channels == channel] for channel in np.unique(channels)]
        covariances = [np.cov(group.T, bias=True).reshape(vectors.shape[1], -1) for group in groups]
        pooled = np.average(covariances, axis=0, weights=[len(group) for group in groups])
        identity = np.eye(len(pooled))
        shared = (1 - _OWN_COVARIANCE) * (pooled + identity / len(pooled)) / 2
        whitenings = [
            solve_triangular(
                np.linalg.cholesky(_OWN_COVARIANCE * own + shared), identity, lower=True
            )
            for own in covariances
        ]
        means = [group.mean(axis=0) for group in groups]
        return partial(_log_densities, means, whitenings)


class Tfidf(Refitted):
    """TF-IDF of words and word pairs, and a linear support-vector machine."""

    @staticmethod
    def fit(items: Sequence[Item], channels: Indexes) -> Classify:
        weights = TfidfVectorizer(analyzer=_words_and_pairs, sublinear_tf=True)
        return _classifier(items, channels, weights, LinearSVC(C=0.5, random_state=0))


class Lda(Refitted):
    """Topic shares from latent Dirichlet allocation, and logistic regression."""

    @staticmethod
    def fit(items: Sequence[Item], channels: Indexes) -> Classify:
        counts = HashingVectorizer(
            analyzer=_topic_words, n_features=_TOPIC_TERMS, alternate_sign=False, norm=None
        )
        topics = LatentDirichletAllocation(_TOPICS, max_iter=5, random_state=0)
        steps = counts, topics, FunctionTransformer(np.sqrt), LogisticRegression(max_iter=300)
        return _classifier(items, channels, *steps)


class Subword(Refitted):
    """The mean of the workspace's own subword vectors, and logistic regression."""

    @staticmethod
    def fit(items: Sequence[Item], channels: Indexes) -> Classify:
        vectors = SubwordVectors([item.text.tokens for item in items])
        embed = FunctionTransformer(lambda given: vectors.embed([i.text.tokens for i in given]))
        return _classifier(items, channels, embed, LogisticRegression(alpha=0.1, max_iter=300))


def _log_densities(
    means: list[Doubles], whitenings: list[Doubles], items: Sequence[Item]
) -> Doubles:
    vectors = vectors_of(items)
    return np.column_stack(
        [
            np.log(whitening.diagonal()).sum()
            - np.square((vectors - mean) @ whitening.T).sum(1) / 2
            for mean, whitening in zip(means, whitenings, strict=True)
        ]
    )


def _classifier(items: Sequence[Item], channels: Indexes, *steps: Any) -> Classify:
    pipeline = make_pipeline(*steps).fit(items, channels)

    def classify(given: Sequence[Item]) -> Doubles:
        scores: Doubles = pipeline.decision_function(given)
        return np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores

    return classify


def _words_and_pairs(item: Item) -> list[str]:
    tokens = item.text.tokens
    return [*tokens, *map(" ".join, pairwise(tokens))]


def _topic_words(item: Item) -> list[str]:
    return [t for t in item.text.tokens if t.isalpha() and t not in ENGLISH_STOP_WORDS]
