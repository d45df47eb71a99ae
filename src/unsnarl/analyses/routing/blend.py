"""The default method: lexical models, the encoder and channel profiles, under one judge."""

from collections.abc import Sequence

import numpy as np

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.routing.judge import KINDS, Evidence, Judge
from unsnarl.analyses.routing.meanings import Centres
from unsnarl.analyses.routing.profiles import Profiles
from unsnarl.analyses.routing.scorer import Doubles, Lesson, Profile, vectors_of
from unsnarl.analyses.routing.settings import Settings
from unsnarl.analyses.routing.terms import terms_of
from unsnarl.analyses.routing.words import WordCounts
from unsnarl.models import Model
from unsnarl.text.encoder import Encoder
from unsnarl.text.tokens import tokenize

WEIGHTS = "judge.safetensors"
_VOTES, _SIZE = KINDS.index("votes"), KINDS.index("channel size")


class Witnesses:
    """Everything that is learned from a workspace's texts."""

    def __init__(self, encoder: Encoder, settings: Settings) -> None:
        width = encoder.encode([tokenize("hello")]).shape[1]
        self._words = WordCounts()
        self._centres = Centres(width, adapt=settings.adapt_vectors)
        self._profiles = Profiles()

    def describe(self, channel: int, profile: Profile) -> None:
        if channel == len(self._centres.sizes):
            self._words.add_channel()
            self._centres.add_channel()
        self._profiles.describe(channel, profile)

    def learn(self, lesson: Lesson) -> None:
        items, *labels = lesson
        self._words.learn(terms_of([item.text.tokens for item in items]), *labels)
        self._centres.learn(vectors_of(items), *labels)

    def settle(self) -> None:
        """Nothing is ever put off."""

    def evidence(self, items: Sequence[Item]) -> Evidence:
        terms, vectors = terms_of([item.text.tokens for item in items]), vectors_of(items)
        sizes = self._centres.sizes
        tables = [
            *self._words.evidence(terms),
            *self._centres.evidence(vectors),
            *self._profiles.evidence(terms, vectors, sizes),
            np.broadcast_to(np.log1p(sizes.clip(max=700)), (len(items), len(sizes))),
        ]
        return np.array(tables, np.float64)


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


def load_judge(model: Model) -> Judge:
    model.check_features(KINDS)
    arrays = model.arrays(WEIGHTS)
    return Judge(*(arrays[name].astype(np.float64) for name in Judge._fields))
