"""The default method: lexical models, the encoder and channel profiles, under one judge."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.routing.habits import Habits, habits_of
from unsnarl.analyses.routing.judge import KINDS, Evidence, Judge
from unsnarl.analyses.routing.meanings import Centres
from unsnarl.analyses.routing.profiles import Profiles
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Lesson, Profile, vectors_of
from unsnarl.analyses.routing.settings import Settings
from unsnarl.analyses.routing.terms import Terms, pack, terms_of
from unsnarl.analyses.routing.words import WordCounts
from unsnarl.models import Model
from unsnarl.text.encoder import Encoder
from unsnarl.text.tokens import tokenize

WEIGHTS = "judge.safetensors"
_VOTES, _SIZE = KINDS.index("votes"), KINDS.index("channel size")
_REMEMBERED = 2048

#: A message's packed terms and its habits; and the message, so that its `id` is not reused.
_Parts = tuple[bytes, tuple[int, int, int], Item]


class Witnesses:
    """Everything that is learned from a workspace's texts."""

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        width = encoder.encode([tokenize("hello")]).shape[1]
        self._words = WordCounts()
        self._centres = Centres(width, adapt=settings.adapt_vectors)
        self._profiles, self._habits = Profiles(), Habits()
        #: A message is scored and then learned, and need not be taken apart twice.
        self._scored: dict[int, _Parts] = {}

    def describe(self, channel: int, profile: Profile) -> None:
        if channel == len(self._centres.sizes):
            self._words.add_channel()
            self._centres.add_channel()
            self._habits.add_channel()
        self._profiles.describe(channel, profile)

    def learn(self, lesson: Lesson) -> None:
        items, labels = lesson.items, lesson[1:]
        terms, habits = _together([self._scored.get(id(item)) or _parts(item) for item in items])
        self._words.learn(terms, *labels)
        self._centres.learn(vectors_of(items), *labels)
        self._habits.learn(habits, *labels)

    def settle(self) -> None:
        """Nothing is ever put off."""

    def evidence(self, items: Sequence[Item]) -> Evidence:
        parts = list(map(_parts, items))
        if len(self._scored) > _REMEMBERED:
            self._scored.clear()
        self._scored.update(zip(map(id, items), parts, strict=True))
        (terms, habits), vectors = _together(parts), vectors_of(items)
        sizes, words = self._centres.sizes, self._words.evidence(terms)
        tables = [
            *words,
            *self._centres.evidence(vectors, words[_VOTES].argmax(axis=1)),
            *self._profiles.evidence(terms, vectors, sizes),
            *self._habits.evidence(habits),
            np.log1p(np.minimum(sizes, 700)),
        ]
        evidence = np.empty((len(KINDS), len(items), len(sizes)))
        for kind, table in enumerate(tables):
            evidence[kind] = table
        return evidence


class Blend(Witnesses):
    def __init__(self, setup: Setup, settings: Settings) -> None:
        super().__init__(setup.encoder, settings)
        self._judge = load_judge(setup.model)

    def opinions(self, items: Sequence[Item]) -> Doubles:
        """The judge learned from tidy forums. Chat may do better to trust plainer evidence more.

        Its liking for large channels is taken out, since the router knows their shares better.
        """
        evidence = self.evidence(items)
        return np.array([self._judge.logits(evidence) - evidence[_SIZE], evidence[_VOTES]])


def _parts(item: Item) -> _Parts:
    return pack(item.text.tokens), habits_of(item), item


def _together(parts: Sequence[_Parts]) -> tuple[Terms, Indexes]:
    texts, habits, _ = zip(*parts, strict=True)
    return terms_of(texts), np.array(habits).T


def load_judge(model: Model) -> Judge:
    model.check_features(KINDS)
    arrays = model.arrays(WEIGHTS)
    return Judge(*(arrays[name].astype(np.float64) for name in Judge._fields))
