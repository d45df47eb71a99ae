"""Texts as sparse rows of hashed terms, so that memory does not grow with the vocabulary."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np

from unsnarl.analyses.routing.scorer import Indexes

#: Pairs are many and mostly rare. Among the words, they would drown the rare ones that tell most.
_WORDS, _PAIRS = 1 << 18, 1 << 16
#: The number of distinct terms. Term 0 stands for none.
TERMS = _WORDS + _PAIRS
_FORMS = struct.Struct("=4I")
_REMEMBERED = 100_000


class Terms(NamedTuple):
    """Which terms occur in which texts, sorted by text."""

    texts: int
    #: The distinct terms.
    numbers: Indexes
    #: For each occurrence, its text and its place in `numbers`.
    rows: Indexes
    columns: Indexes

    def sums(self, weights: np.ndarray, tables: np.ndarray) -> np.ndarray:
        """Each text's sum of its terms' rows: for each of `tables`, under each row of `weights`.

        This is a sparse product. Text by text it is as quick as SciPy's, which is slow to import.
        """
        sums = np.empty((self.texts, len(tables), len(weights), tables.shape[2]), tables.dtype)
        bounds = self.rows.searchsorted(np.arange(self.texts + 1)).tolist()
        for own, (start, end) in zip(sums, pairwise(bounds), strict=True):
            np.matmul(weights[:, start:end], tables.take(self.columns[start:end], axis=1), out=own)
        return sums.transpose(1, 2, 0, 3)

    def lengths(self, values: np.ndarray) -> np.ndarray:
        return np.sqrt(np.bincount(self.rows, values * values, self.texts))


def pack(tokens: Sequence[str], *, framed: bool = True) -> bytes:
    """The forms of each token. A frame adds how the text starts and how long it runs."""
    if len(_forms) > _REMEMBERED:
        _forms.clear()
    if framed and len(tokens) > 1:
        tokens = ["\t", *tokens, f"\t{len(tokens).bit_length()}"]
    return b"".join(map(_forms.__getitem__, tokens))


def terms_of(texts: Sequence[bytes], *, pairs: bool = True) -> Terms:
    """Each token counts as itself, by its start and end, and together with the token before."""
    forms = np.frombuffer(b"".join(texts), np.uint32).reshape(-1, 4).astype(np.intp)
    rows = np.repeat(np.arange(len(texts)), [len(text) // _FORMS.size for text in texts])
    keys = [(rows[:, None] << 32 | forms)[forms > 0]]
    if pairs:
        joined = (forms[:-1, 0] * 1_000_003 + forms[1:, 0] * 7919) % (_PAIRS - 1) + _WORDS
        keys.append((rows[1:] << 32 | joined)[rows[1:] == rows[:-1]])
    occurrences = _distinct(np.concatenate(keys))
    found = occurrences & 0xFFFFFFFF
    numbers, places = _distinct(found), np.empty(TERMS, np.int32)
    places[numbers] = np.arange(len(numbers))
    return Terms(len(texts), numbers, occurrences >> 32, places[found].astype(np.intp))


def _distinct(values: Indexes) -> Indexes:
    """`np.unique` is several times slower."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def _term(word: str) -> int:
    return crc32(word.encode()) % (_WORDS - 1) + 1


class _Forms(dict[str, bytes]):
    """Starts and ends stand in for a stemmer, in any language, and match `corgi` to `corgis`."""

    def __missing__(self, token: str) -> bytes:
        long = len(token) > 5
        forms = self[token] = _FORMS.pack(
            _term(token),
            _term(f"{token[:4]} ") if token[0].isalnum() else 0,
            _term(f"{token[:6]} ") if long else 0,
            _term(f" {token[-4:]}") if long else 0,
        )
        return forms


_forms = _Forms()
