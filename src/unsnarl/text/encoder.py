"""The shared encoder: one vector for each text, computed once for all analyses."""

from array import array
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray

from unsnarl.models import EncoderId, Model, open_model
from unsnarl.text.memo import WordMemo
from unsnarl.text.tokens import Text

Floats = NDArray[np.float32]

STATIC = "encoder"
UNKNOWN = "[UNK]"
LONGEST_WORD = 40


class Encoder(Protocol):
    @property
    def id(self) -> EncoderId: ...

    def encode(self, texts: Sequence[Text]) -> Floats:
        """One unit vector a row. A text's vector does not depend on the others in the call."""


class Vocabulary:
    """Splits words into numbered pieces, as WordPiece does: the longest that fits comes first.

    The `tokenizers` package would do the same, but takes longer to start than a small input takes.
    """

    def __init__(self, pieces: Sequence[str]) -> None:
        self.numbers = dict(zip(pieces, range(len(pieces)), strict=True))
        # Packed numbers are joined far faster than lists of them.
        self._packed = WordMemo(lambda word: array("q", self._split_word(word)).tobytes())

    def split(self, tokens: Sequence[str]) -> NDArray[np.int64]:
        return np.frombuffer(b"".join(map(self._packed.__getitem__, tokens)), np.int64)

    def _split_word(self, word: str) -> list[int]:
        if len(word) > LONGEST_WORD:
            return [self.numbers[UNKNOWN]]
        numbers, pieces, mark = self.numbers, [], ""
        while word:
            for length in range(len(word), 0, -1):
                if (piece := mark + word[:length]) in numbers:
                    break
            else:
                return [numbers[UNKNOWN]]
            pieces.append(numbers[piece])
            word, mark = word[length:], "##"
        return pieces


class StaticEncoder:
    """Sums one vector per word piece. The vectors were fitted to match a sentence transformer."""

    def __init__(self, model: Model) -> None:
        self.id = EncoderId(model.name, model.checksum)
        # Its files are read on first use, since not every analysis needs them.
        self._model = model

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(msgspec.json.decode(self._model.read("pieces.json")))

    @cached_property
    def _arrays(self) -> dict[str, NDArray[Any]]:
        return self._model.arrays("vectors.safetensors")

    @cached_property
    def _zipf(self) -> list[float]:
        zipf: list[float] = (self._arrays["zipf_tenths"] / 10).tolist()
        return zipf

    def encode(self, texts: Sequence[Text]) -> Floats:
        # Eight bits a number, with one scale for each piece.
        vectors, scales = self._arrays["vectors"], self._arrays["scales"]
        sums = np.empty((len(texts), vectors.shape[1]), np.float32)
        split = self._vocabulary.split
        for text, total in zip(texts, sums, strict=True):
            pieces = split(text.tokens)
            scales[pieces].dot(vectors.take(pieces, axis=0).astype(np.float32), out=total)
        return unit_rows(sums)

    def zipf(self, word: str) -> float:
        """How common a word is in its own language: 7 for "the", 3 for one in a million, or 0."""
        number = self._vocabulary.numbers.get(word)
        return 0.0 if number is None else self._zipf[number]


def unit_rows(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros, such as an empty text's, stays zero."""
    unit: Floats = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-9)
    return unit


@cache
def static_encoder() -> StaticEncoder:
    return StaticEncoder(open_model(STATIC, "encoder"))


@lru_cache(maxsize=2)
def load_encoder(name: str | None = None) -> Encoder:
    """The bundled encoder, or a transformer from the Hugging Face hub or a folder."""
    if name is None or name == STATIC:
        return static_encoder()
    from unsnarl.text.transformer import TransformerEncoder

    return TransformerEncoder(name)
