"""What unlabelled text says of a language: its words, how common they are, and their company."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from struct import Struct

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from unsnarl.analyses.normalize.channel import Letters
from unsnarl.analyses.normalize.spelling import as_neighbour, number
from unsnarl.analyses.normalize.tables import (
    NO_PAIRS,
    Index,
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
_FACTS = Struct(f"{len(FACTS)}f")
_unpack_facts, _FACTS_SIZE = _FACTS.unpack_from, _FACTS.size


@dataclass(frozen=True)
class Lexicon:
    #: First the `targets` that may be proposed, commonest first, and then other known spellings.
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
    def rows(self) -> dict[str, int]:
        return dict(zip(self.words, range(len(self.words)), strict=True))

    @cached_property
    def index(self) -> Index:
        return Index(self.words[: self.targets])

    @cached_property
    def _bytes(self) -> bytes:
        return (self.facts / np.float32(10)).tobytes()

    def about(self, word: str) -> tuple[float, ...]:
        """A word's `FACTS`."""
        row = self.rows.get(word)
        return _UNKNOWN if row is None else _unpack_facts(self._bytes, row * _FACTS_SIZE)

    @property
    def has_dictionary(self) -> bool:
        """Whether it can tell a standard word from one that is merely common."""
        return bool(self.shorthand)

    def is_target(self, word: str) -> bool:
        return self.rows.get(word, self.targets) < self.targets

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
        arrays = {"text": pack(text), "facts": compressed(self.facts.T.tobytes())}
        return safetensors.numpy.save(arrays | self.bigrams.arrays())

    @classmethod
    def load(cls, model: Model) -> "Lexicon":
        arrays = model.arrays(FILE)
        words, targets, mined, shorthand, letters = unpack(
            arrays["text"], tuple[str, int, dict[str, str], dict[str, list[str]], Letters]
        )
        facts = np.frombuffer(decompressed(arrays["facts"]), np.uint8).reshape(len(FACTS), -1).T
        bigrams = PairCounts.from_arrays(arrays)
        return cls(tuple(words.split()), targets, facts, bigrams, mined, shorthand, letters)
