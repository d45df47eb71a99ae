"""Cold start: what a channel's name, description and keywords say before its messages do."""

import re
from functools import cached_property

import numpy as np

from unsnarl.analyses.contract import prepare
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Profile
from unsnarl.analyses.routing.settings import Channel
from unsnarl.analyses.routing.terms import Terms, pack, terms_of
from unsnarl.text.encoder import Encoder, static_encoder
from unsnarl.types import Message

KINDS = ("profile meaning", "profile words", "new profile meaning", "new profile words")
#: With this many messages, a channel's profile has handed over half of its say.
_HANDOVER = 20
_NAME_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


def profile_of(name: str, channel: Channel, encoder: Encoder) -> Profile:
    """The n-th keyword counts as one over the root of n."""
    parts = {_NAME_BREAK.sub(" ", name): 1.0}
    if channel.description:
        parts[channel.description] = 1.0
    for rank, keyword in enumerate(channel.keywords, 1):
        parts.setdefault(keyword, rank**-0.5)
    messages = [Message(id="", channel=name, text=text) for text in parts]
    return Profile(prepare(messages, encoder), np.array(list(parts.values())))


def topical_words(tokens: list[str], commonest: float = 5.4) -> list[str]:
    """Leaves out marks, numbers and the few hundred commonest words of each language."""
    zipf = static_encoder().zipf
    return [token for token in tokens if token[0].isalpha() and zipf(token) < commonest]


class Profiles:
    """Kept apart from what is learned, so that a profile can be replaced at any time."""

    def __init__(self) -> None:
        self._vectors: dict[int, Doubles] = {}
        self._terms: dict[int, tuple[Indexes, Doubles]] = {}

    def describe(self, channel: int, profile: Profile) -> None:
        vector = profile.weights @ np.array([item.vector for item in profile.items])
        self._vectors[channel] = vector / max(np.linalg.norm(vector), 1e-9)
        texts = [pack(topical_words(item.text.tokens), framed=False) for item in profile.items]
        terms = terms_of(texts, pairs=False)
        # A whole keyword or name counts as its weight; one word of a long description, as little.
        sizes = np.bincount(terms.rows, minlength=terms.texts).clip(2, 12)
        weights = terms.matrix((profile.weights / sizes)[terms.rows]).sum(axis=0)
        self._terms[channel] = terms.numbers, weights
        self.__dict__.pop("_tables", None)

    def evidence(self, terms: Terms, vectors: Doubles, sizes: Doubles) -> list[np.ndarray]:
        directions, numbers, weights = self._tables
        places = np.searchsorted(numbers, terms.numbers)
        known = np.flatnonzero(numbers[places] == terms.numbers)
        found = terms.matrix(np.ones(len(terms.rows)))[:, known] @ weights[places[known]]
        meaning, words = 10 * vectors @ directions, np.minimum(found, 1.5)
        # Only differences between channels may count, or a new one would gain from being new.
        meaning -= meaning.mean(axis=1, keepdims=True)
        newness = _HANDOVER / (_HANDOVER + sizes)
        return [meaning, words, meaning * newness, words * newness]

    @cached_property
    def _tables(self) -> tuple[Doubles, Indexes, np.ndarray]:
        # The last number is past every term, so that a search always lands on a row.
        numbers = np.unique(np.concatenate([*(own for own, _ in self._terms.values()), [1 << 32]]))
        weights = np.zeros((len(numbers), len(self._terms)), np.float32)
        for channel, (own, own_weights) in self._terms.items():
            weights[np.searchsorted(numbers, own), channel] = own_weights
        # A word in many names, such as "team", says less about each.
        weights /= np.sqrt((weights > 0).sum(axis=1, keepdims=True).clip(1))
        return np.array(list(self._vectors.values())).T, numbers, weights
