"""The lexical models: which channels use which terms."""

import numpy as np

from unsnarl.analyses.arrays import blank
from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.analyses.routing.terms import TERMS, Terms

KINDS = ("naive bayes", "plain bayes", "votes", "telling terms", "most telling terms", "length")
#: Every channel is taken to have this many terms more, so that a few cannot speak for it.
_PRIOR_SIZE = 40.0
#: The channels in each table of counts. A new channel then never makes the counts move.
_SHELF = 16


class WordCounts:
    """TF-IDF weights summed for each term and channel. Learning is addition, so order is moot."""

    def __init__(self) -> None:
        self._shelves: list[np.ndarray] = []
        #: Terms get their rows in order of arrival, so unused rows lie together and take no memory.
        #: Row 0 stays empty, for every term that is unknown.
        self._rows, self._known = np.zeros(TERMS, np.intp), 0
        self._documents = np.zeros(TERMS, np.float32)
        self._messages = 0
        self._sizes = np.zeros(0)
        #: A channel's counts are stored multiplied by this. Raising it fades them all at once.
        self._scales = np.ones(0)

    def add_channel(self) -> None:
        if len(self._sizes) % _SHELF == 0:
            self._shelves.append(blank(TERMS, _SHELF))
        self._sizes, self._scales = np.append(self._sizes, 0), np.append(self._scales, 1)

    def learn(self, terms: Terms, channels: Indexes, weights: Doubles, fading: Doubles) -> None:
        """`fading` is the share of each channel's past that is kept."""
        self._scales /= fading
        for channel in np.flatnonzero(self._scales > 1e9):
            shelf, column = divmod(channel, _SHELF)
            self._shelves[shelf][: self._known + 1, column] /= self._scales[channel]
            self._scales[channel] = 1
        self._messages += terms.texts
        self._documents[terms.numbers] += np.bincount(terms.columns)
        values = self._rarity(terms)
        values *= (weights / terms.lengths(values).clip(1e-9))[terms.rows]
        where = channels[terms.rows]
        self._sizes = self._sizes * fading + np.bincount(where, values, len(fading))
        cells = self._rows_for(terms.numbers)[terms.columns] * _SHELF + where % _SHELF
        values, shelves = (values * self._scales[where]).astype(np.float32), where // _SHELF
        for shelf in set((channels // _SHELF).tolist()):
            own = shelves == shelf
            np.add.at(self._shelves[shelf].ravel(), cells[own], values[own])

    def evidence(self, terms: Terms) -> list[np.ndarray]:
        """One table of messages by channels for each of `KINDS`, or one that spreads to it."""
        count = len(self._sizes)
        rarity = self._rarity(terms)
        lengths = terms.lengths(rarity)
        tables = np.empty((4, len(terms.numbers), count), np.float32)
        likelihoods, shares, squares, fourths = tables
        self._balanced(terms.numbers, out=shares)
        totals = np.einsum("tc->t", shares)[:, None]
        shares *= 1 / (totals + 0.3)
        # Each term's likelihood in a channel, over its likelihood in a channel that never used it.
        np.multiply(shares, count * (totals + 0.3) / (2 + 0.05 * totals), out=likelihoods)
        likelihoods += 1
        np.log(likelihoods, out=likelihoods)
        np.square(np.square(shares, out=squares), out=fourths)
        # Without the weights, common words count too: they carry a channel's manner.
        weights = np.array([rarity / np.maximum(lengths, 1e-9)[terms.rows], rarity > 0], np.float32)
        (bayes, plain), (votes, _), (_, telling), (_, most_telling) = terms.sums(weights, tables)
        return [
            bayes,
            plain / np.sqrt(np.bincount(terms.rows, weights[1], terms.texts) + 3)[:, None],
            np.log(votes + 0.01 / count),
            np.log(telling + 0.003),
            np.log(most_telling + 0.0001),
            np.log1p(lengths)[:, None],
        ]

    def _rows_for(self, numbers: Indexes) -> Indexes:
        new = numbers[self._rows[numbers] == 0]
        self._rows[new] = self._known + 1 + np.arange(len(new))
        self._known += len(new)
        return self._rows[numbers]

    def _balanced(self, numbers: Indexes, out: np.ndarray) -> None:
        """How much each channel would use each term, if all channels were of one size."""
        sizes = self._sizes + _PRIOR_SIZE
        rows = self._rows[numbers]
        for start, shelf in zip(range(0, len(sizes), _SHELF), self._shelves, strict=True):
            out[:, start : start + _SHELF] = shelf.take(rows, axis=0)[:, : len(sizes) - start]
        out *= (sizes.mean() / sizes / self._scales).astype(np.float32)

    def _rarity(self, terms: Terms) -> Doubles:
        documents = self._documents[terms.numbers].astype(np.float64)
        rarity: Doubles = np.log((self._messages + 1) / (documents + 0.5)) * (documents > 0)
        return rarity[terms.columns]
