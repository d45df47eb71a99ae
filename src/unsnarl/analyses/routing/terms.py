"""Texts as sparse rows of hashed terms, so that memory does not grow with the vocabulary."""

import struct
from collections.abc import Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csc_array

from unsnarl.analyses.routing.scorer import Indexes

#: Pairs are many and mostly rare. Among the words, they would drown the rare ones that tell most.
_WORDS, _PAIRS = 1 << 18, 1 << 16
#: The number of distinct terms. Term 0 stands for none.
TERMS = _WORDS + _PAIRS
_FORMS = struct.Struct("=4I")
_REMEMBERED = 100_000


class Terms(NamedTuple):
    """Which terms occur in which texts, sorted by term."""

    texts: int
    #: The distinct terms.
    numbers: Indexes
    #: For each occurrence, its text and its place in `numbers`.
    rows: Indexes
    columns: Indexes
    #: Where each term's occurrences start.
    starts: Indexes

    def matrix(self, values: np.ndarray) -> csc_array:
        """Texts by distinct terms, with one value for each occurrence."""
        shape = (self.texts, len(self.numbers))
        return csc_array((values.astype(np.float32), self.rows, self.starts), shape=shape)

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
    keys = [(forms << 32 | rows[:, None])[forms > 0]]
    if pairs:
        joined = (forms[:-1, 0] * 1_000_003 + forms[1:, 0] * 7919) % (_PAIRS - 1) + _WORDS
        keys.append((joined << 32 | rows[1:])[rows[1:] == rows[:-1]])
    ordered = np.sort(np.concatenate(keys))
    ordered = ordered[np.diff(ordered, prepend=0) > 0]
    numbers = ordered >> 32
    is_first = np.diff(numbers, prepend=0) > 0
    starts = np.append(np.flatnonzero(is_first), len(numbers))
    return Terms(len(texts), numbers[is_first], ordered & 0xFFFFFFFF, is_first.cumsum() - 1, starts)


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
