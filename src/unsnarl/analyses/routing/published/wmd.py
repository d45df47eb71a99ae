"""Channel signatures and Word Mover's Distance, after Andrej Ficnar's Slack bot."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.routing.scorer import Doubles, Lesson, Profile
from unsnarl.analyses.routing.settings import Settings
from unsnarl.errors import needs_extra
from unsnarl.text.encoder import Floats, static_encoder
from unsnarl.text.tagger import english_tagger
from unsnarl.text.tokens import Text

_KEPT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
#: A channel's counts are cut back to half of this many words whenever they pass it.
_MOST_WORDS = 20_000
#: The distance between unrelated unit vectors, which stands in where a side has no words.
_UNRELATED = 2**0.5


class Bag(NamedTuple):
    vectors: Doubles
    #: They sum to 1.
    weights: Doubles


def content_words(item: Item) -> list[str]:
    tokens = item.text.tokens
    return [
        token
        for token, tag in zip(tokens, english_tagger().tag(tokens), strict=True)
        if tag.name in _KEPT_TAGS and token.isalpha() and token not in ENGLISH_STOP_WORDS
    ]


def bag_of(counts: Counter[str], most: int | None = None) -> Bag:
    commonest = counts.most_common(most)
    weights = np.array([count for _, count in commonest], np.float64)
    vectors = np.array([_vector(word) for word, _ in commonest], np.float64)
    return Bag(vectors, weights / max(weights.sum(), 1))


def distances(messages: Sequence[Bag], signatures: Sequence[Bag]) -> Doubles:
    """Messages by channels: the earth mover's distance, with Euclidean cost."""
    with needs_extra("train", "--method wmd"):
        from ot import emd2

    table = np.full((len(messages), len(signatures)), _UNRELATED)
    for (row, column), _ in np.ndenumerate(table):
        message, signature = messages[row], signatures[column]
        if len(message.weights) and len(signature.weights):
            costs = np.sqrt((2 - 2 * message.vectors @ signature.vectors.T).clip(1e-9))
            table[row, column] = emd2(message.weights, signature.weights, costs)
    return table


class Signatures:
    """A channel is its `n_words` commonest nouns, verbs and adjectives."""

    def __init__(self, setup: Setup, settings: Settings) -> None:
        self._size = settings.n_words
        self._counts: list[Counter[str]] = []
        self._signatures: dict[int, Bag] = {}

    def describe(self, channel: int, profile: Profile) -> None:
        if channel == len(self._counts):
            self._counts.append(Counter())

    def learn(self, lesson: Lesson) -> None:
        for item, channel in zip(lesson.items, lesson.channels.tolist(), strict=True):
            counts = self._counts[channel]
            counts.update(content_words(item))
            if len(counts) > _MOST_WORDS:
                self._counts[channel] = Counter(dict(counts.most_common(_MOST_WORDS // 2)))
            self._signatures.pop(channel, None)

    def settle(self) -> None:
        """Signatures are drawn up when they are needed."""

    def opinions(self, items: Sequence[Item]) -> Doubles:
        """On a log scale, a relative threshold between distances is a fixed margin."""
        for channel, counts in enumerate(self._counts):
            if channel not in self._signatures:
                self._signatures[channel] = bag_of(counts, self._size)
        signatures = [self._signatures[channel] for channel in range(len(self._counts))]
        messages = [bag_of(Counter(content_words(item))) for item in items]
        return -np.log(distances(messages, signatures))[None]


@lru_cache(maxsize=20_000)
def _vector(word: str) -> Floats:
    vector: Floats = static_encoder().encode([Text(word, [word])])[0]
    return vector
