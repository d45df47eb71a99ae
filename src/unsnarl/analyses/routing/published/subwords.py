"""Word vectors learned from the workspace alone, as fastText learns them."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize

from unsnarl.analyses.routing.scorer import Doubles, Indexes

_WIDTH, _BUCKETS, _WINDOW = 64, 1 << 16, 8
_BATCH, _NEGATIVES, _SHARED_NEGATIVES = 1024, 5, 64
_PAIRS_A_TOKEN, _MOST_STEPS, _RATE = 8, 1000, 0.15
#: Words commoner than this share of all tokens are thinned out, and weigh less in a text.
_COMMON = 1e-3

_SUBWORDS = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(3, 6),
    n_features=_BUCKETS,
    alternate_sign=False,
    norm="l1",
    dtype=np.float32,
)


class SubwordVectors:
    """Skip-gram with negative sampling, where a word is the mean of its character 3- to 6-grams."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        self._counts = Counter(chain.from_iterable(texts))
        self._tokens = self._counts.total()
        self._random = np.random.default_rng(0)
        self._table = self._random.normal(0, 0.1, (_BUCKETS, _WIDTH)).astype(np.float32)
        self._train(texts)
        self._mean = self._sums(texts).mean(axis=0)

    def embed(self, texts: Sequence[Sequence[str]]) -> Doubles:
        vectors: Doubles = normalize(self._sums(texts) - self._mean)
        return vectors

    def _sums(self, texts: Sequence[Sequence[str]]) -> Doubles:
        words, tokens, rows = _numbered(texts)
        weights = _COMMON / (_COMMON + self._shares(words))
        uses = csr_array((weights[tokens], (rows, tokens)), shape=(len(texts), len(words)))
        vectors = normalize(_SUBWORDS.transform(words) @ self._table)
        sums: Doubles = normalize(uses @ vectors.astype(np.float64))
        return sums

    def _shares(self, words: list[str]) -> Doubles:
        return np.array([self._counts[word] / self._tokens for word in words])

    def _train(self, texts: Sequence[Sequence[str]]) -> None:
        words, tokens, rows = _numbered(texts)
        random, shares, spellings = self._random, self._shares(words), _SUBWORDS.transform(words)
        kept = random.random(len(tokens)) ** 2 * shares[tokens] < _COMMON / 3
        tokens, rows = tokens[kept], rows[kept]
        steps = min(_PAIRS_A_TOKEN * len(tokens) // _BATCH, _MOST_STEPS)
        noise = random.choice(
            len(words), (steps, _SHARED_NEGATIVES), p=shares**0.75 / (shares**0.75).sum()
        )
        contexts = np.zeros((len(words), _WIDTH), np.float32)
        inputs, outputs = _AdaGrad(self._table), _AdaGrad(contexts)
        for negatives in noise:
            at = random.integers(len(tokens), size=_BATCH)
            offsets = random.integers(1, _WINDOW + 1, _BATCH) * random.choice([-1, 1], _BATCH)
            near = (at + offsets) % len(tokens)
            together = rows[at] == rows[near]
            centres, neighbours = spellings[tokens[at[together]]], tokens[near[together]]
            vectors = centres @ self._table
            pull = expit((vectors * contexts[neighbours]).sum(axis=1, keepdims=True)) - 1
            push = expit(vectors @ contexts[negatives].T) * (_NEGATIVES / _SHARED_NEGATIVES)
            errors = pull * contexts[neighbours] + push @ contexts[negatives]
            cells = centres.tocoo()
            inputs.step(cells.col, cells.row, cells.data, errors)
            targets = np.concatenate([neighbours, negatives])
            gradients = np.concatenate([pull * vectors, push.T @ vectors])
            outputs.step(
                targets, np.arange(len(targets)), np.ones(len(targets), np.float32), gradients
            )


class _AdaGrad:
    def __init__(self, table: np.ndarray) -> None:
        self._table, self._squares = table, np.full(len(table), 1e-6, np.float32)

    def step(
        self, rows: Indexes, sources: Indexes, weights: np.ndarray, errors: np.ndarray
    ) -> None:
        """Each of `rows` takes its weight's share of the error at its source."""
        used, places = np.unique(rows, return_inverse=True)
        gradient = csr_array((weights, (places, sources)), (len(used), len(errors))) @ errors
        self._squares[used] += np.einsum("rw,rw->r", gradient, gradient) / _WIDTH
        self._table[used] -= gradient * (_RATE / np.sqrt(self._squares[used]))[:, None]


def _numbered(texts: Sequence[Sequence[str]]) -> tuple[list[str], Indexes, Indexes]:
    """The distinct words, and each token's word and text. The first word stands for none."""
    numbers = {"": 0}
    tokens = [numbers.setdefault(token, len(numbers)) for token in chain.from_iterable(texts)]
    rows = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    return list(numbers), np.array(tokens, np.intp), rows
