"""Cold start: what a channel's name, description and keywords say before its messages do."""

import re
from functools import cached_property

import numpy as np

from unsnarl.analyses.contract import prepare
from unsnarl.analyses.routing.scorer import Doubles, Indexes, Profile
from unsnarl.analyses.routing.settings import Channel
from unsnarl.analyses.routing.terms import TERMS, Terms, pack, terms_of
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
        self._terms: dict[int, tuple[Indexes, np.ndarray]] = {}

    def describe(self, channel: int, profile: Profile) -> None:
        vector = profile.weights @ np.array([item.vector for item in profile.items])
        self._vectors[channel] = vector / max(np.linalg.norm(vector), 1e-9)
        texts = [pack(topical_words(item.text.tokens), framed=False) for item in profile.items]
        terms = terms_of(texts, pairs=False)
        # A whole keyword or name counts as its weight; one word of a long description, as little.
        sizes = np.bincount(terms.rows, minlength=terms.texts).clip(2, 12)
        weights = np.bincount(terms.columns, (profile.weights / sizes)[terms.rows])
        self._terms[channel] = terms.numbers, weights
        self.__dict__.pop("_tables", None)

    def evidence(self, terms: Terms, vectors: Doubles, sizes: Doubles) -> list[np.ndarray]:
        directions, numbers, weights = self._tables
        places = np.searchsorted(numbers, terms.numbers)
        known = np.flatnonzero((numbers[places] == terms.numbers)[terms.columns])
        found = np.zeros((terms.texts, len(sizes)), np.float32)
        np.add.at(found, terms.rows[known], weights[places[terms.columns[known]]])
        meaning, words = 10 * vectors @ directions, np.minimum(found, 1.5)
        newness = _HANDOVER / (_HANDOVER + sizes)
        return [meaning, words, meaning * newness, words * newness]

    @cached_property
    def _tables(self) -> tuple[Doubles, Indexes, np.ndarray]:
        own_numbers, own_weights = zip(*self._terms.values(), strict=True)
        channels = np.repeat(list(self._terms), list(map(len, own_numbers)))
        # The last number is past every term, so that a search always lands on a row.
        numbers, rows, users = np.unique(
            np.concatenate([*own_numbers, [TERMS]]), return_inverse=True, return_counts=True
        )
        weights = np.zeros((len(numbers), len(self._terms)), np.float32)
        # A word in many names, such as "team", says less about each.
        weights[rows[:-1], channels] = np.concatenate(own_weights) / np.sqrt(users[rows[:-1]])
        # Only differences between channels may count, or a new one would gain from being new.
        vectors = np.array(list(self._vectors.values()))
        return (vectors - vectors.mean(axis=0)).T, numbers, weights
