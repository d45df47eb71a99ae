"""What the tagger knows of a word: its cue number, its stem, and how much it says of the topic."""

import zlib
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from unsnarl.text.encoder import static_encoder
from unsnarl.text.memo import WordMemo
from unsnarl.text.tokens import Text

Ints = NDArray[np.int64]

PADDING, UNKNOWN, RESERVED = 0, 1, 2
#: Cutting words short joins most of their inflected forms, in English and Russian alike.
STEM = 5
#: A word this common, on the Zipf scale, says nothing of the topic.
COMMON = 6.2


def shape(word: str) -> str:
    """What stands for a rare word: its ending, which hints at its grammar, or a number's length."""
    return f"#{min(len(word), 5)}" if word.isdigit() else f"~{word[-2:]}"


class Lexicon:
    """Words to their three facts, packed in one integer so that a passage takes a single pass."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(vocabulary, RESERVED)}
        self._zipf = static_encoder().zipf
        self._facts = WordMemo(self._packed)

    def _packed(self, word: str) -> int:
        cue = self._numbers.get(word) or self._numbers.get(shape(word), UNKNOWN)
        rarity = min(3.0, COMMON - self._zipf(word)) if word[0].isalnum() else 0
        stem = word.removesuffix("'s").removesuffix("s")[:STEM].encode(errors="replace")
        return zlib.crc32(stem) << 28 | int(10 * max(rarity, 0)) << 20 | cue

    def look_up(self, texts: Sequence[Text]) -> tuple[Ints, Ints, NDArray[np.float32]]:
        """The cue number, stem and weight of every token, in order."""
        tokens = chain.from_iterable(text.tokens for text in texts)
        packed = np.fromiter(map(self._facts.__getitem__, tokens), np.int64)
        weights = np.divide(packed >> 20 & 0xFF, 30, dtype=np.float32)
        return packed & 0xFFFFF, packed >> 28, weights
