"""What unlabelled text says of a language: its words, how common they are, and their company."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from unsnarl.analyses.normalize.index import Index
from unsnarl.analyses.normalize.respelling import Letters
from unsnarl.analyses.normalize.spelling import as_neighbour, number
from unsnarl.analyses.normalize.tables import (
    NO_PAIRS,
    PairCounts,
    compressed,
    decompressed,
    pack,
    pair_keys,
    unpack,
)
from unsnarl.models import Model

FILE = "lexicon.safetensors"
#: The log of roughly how many tokens the counts are from.
LOG_CORPUS = 16.5

#: The columns of `Lexicon.facts`, each in tenths. A standard word is right as it stands.
FACTS = (
    *("zipf", "log_count", "standard", "name", "capitalised", "log_count_in_posts"),
    "zipf_abroad",
)
_UNKNOWN = (0.0,) * len(FACTS)
_REMEMBERED = 20_000
_from_tenths = (np.arange(256, dtype=np.float32) / 10).tolist().__getitem__


@dataclass(frozen=True)
class Lexicon:
    #: First the `targets` that may be proposed, commonest first; then other spellings, sorted.
    words: Sequence[str] = ()
    targets: int = 0
    facts: NDArray[np.uint8] = field(default_factory=lambda: np.zeros((0, len(FACTS)), np.uint8))
    bigrams: PairCounts = NO_PAIRS
    #: Variants mined from posts. Many are wrong, so they only ever propose.
    mined: dict[str, str] = field(default_factory=dict)
    #: Well-known shorthand and misspellings, with their usual meanings.
    shorthand: dict[str, list[str]] = field(default_factory=dict)
    #: Empty where the words are so complete that no form need be made up.
    letters: Letters = field(default_factory=dict)

    @cached_property
    def ranks(self) -> dict[str, int]:
        """Of the targets only. The other words are many and seldom met, so they are searched."""
        return dict(zip(self.words, range(self.targets), strict=False))

    @cached_property
    def index(self) -> Index:
        return Index(self.words[: self.targets])

    @cached_property
    def _columns(self) -> bytes:
        return self.facts.T.tobytes()

    @cached_property
    def about(self) -> Callable[[str], tuple[float, ...]]:
        """Gives a word's `FACTS`."""
        return lru_cache(_REMEMBERED)(self._about)

    def _about(self, word: str) -> tuple[float, ...]:
        words, row = self.words, self.ranks.get(word)
        if row is None:
            row = bisect_left(words, word, self.targets)
            if row == len(words) or words[row] != word:
                return _UNKNOWN
        return tuple(map(_from_tenths, self._columns[row :: len(words)]))

    @property
    def has_dictionary(self) -> bool:
        """Whether it can tell a standard word from one that is merely common."""
        return bool(self.shorthand)

    def is_target(self, word: str) -> bool:
        return word in self.ranks

    def is_standard(self, word: str) -> bool:
        return self.about(word)[2] > 0

    def fluency(self, before: str, word: str, after: str) -> float:
        """The log likelihood of a word between two tokens, to compare with another word's."""
        words = [as_neighbour(before), word, as_neighbour(after)]
        numbers = np.array([number(each) for each in words], np.uint32)
        counts = np.array([self.about(each)[1] for each in words])
        seen = np.expm1(self.bigrams.logs(pair_keys(numbers[:-1], numbers[1:])))
        by_chance = np.exp(counts[:-1] + counts[1:] - LOG_CORPUS).clip(max=1)
        return float(np.log(seen + by_chance / 2).sum() - counts[1])

    def to_bytes(self) -> bytes:
        text = ("\n".join(self.words), self.targets, self.mined, self.shorthand, self.letters)
        # Column by column, the facts are smooth enough to compress well.
        arrays = {"text": pack(text), "facts": compressed(self._columns)}
        return safetensors.numpy.save(arrays | self.bigrams.arrays())

    @classmethod
    def load(cls, model: Model) -> Lexicon:
        arrays = model.arrays(FILE)
        words, targets, mined, shorthand, letters = unpack(
            arrays["text"], tuple[str, int, dict[str, str], dict[str, list[str]], Letters]
        )
        facts = np.frombuffer(decompressed(arrays["facts"]), np.uint8).reshape(len(FACTS), -1).T
        bigrams = PairCounts.from_arrays(arrays)
        return cls(tuple(words.split()), targets, facts, bigrams, mined, shorthand, letters)
