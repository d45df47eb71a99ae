"""The shared encoder: one vector for each text, computed once for all analyses."""

from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any, Protocol

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers.models import WordPiece

from unsnarl.models import EncoderId, Model, open_model
from unsnarl.text.tokens import Text

Floats = NDArray[np.float32]

STATIC = "encoder"
UNKNOWN = "[UNK]"


class Encoder(Protocol):
    @property
    def id(self) -> EncoderId: ...

    def encode(self, texts: Sequence[Text]) -> Floats:
        """One unit vector a row. A text's vector does not depend on the others in the call."""


class Vocabulary:
    """Splits words into numbered pieces. Chat repeats its words, so splits are remembered."""

    def __init__(self, pieces: Sequence[str]) -> None:
        self.numbers = {piece: number for number, piece in enumerate(pieces)}
        self._model = WordPiece(self.numbers, unk_token=UNKNOWN, max_input_chars_per_word=40)
        self._split = lru_cache(maxsize=100_000)(self._split_word)

    def split(self, tokens: Sequence[str]) -> list[int]:
        return list(chain.from_iterable(map(self._split, tokens)))

    def _split_word(self, word: str) -> tuple[int, ...]:
        return tuple(piece.id for piece in self._model.tokenize(word))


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
        for row, text in enumerate(texts):
            pieces = np.array(self._vocabulary.split(text.tokens), np.intp)
            sums[row] = scales[pieces] @ vectors.take(pieces, axis=0)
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
