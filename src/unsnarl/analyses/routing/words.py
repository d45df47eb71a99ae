"""The lexical models: which channels use which terms."""

import numpy as np

from unsnarl.analyses.routing.scorer import Doubles, Indexes
from unsnarl.analyses.routing.terms import TERMS, Terms

KINDS = ("naive bayes", "plain bayes", "votes", "telling terms", "most telling terms", "length")
#: Every channel is taken to have this many terms more, so that a few cannot speak for it.
_PRIOR_SIZE = 40.0


class WordCounts:
    """TF-IDF weights summed for each term and channel. Learning is addition, so order is moot."""

    def __init__(self) -> None:
        self._counts = np.zeros((TERMS, 0), np.float32)
        self._documents = np.zeros(TERMS, np.float32)
        self._messages = 0
        self._sizes = np.zeros(0)
        #: A channel's counts are stored multiplied by this. Raising it fades them all at once.
        self._scales = np.ones(0)

    def add_channel(self) -> None:
        self._sizes, self._scales = np.append(self._sizes, 0), np.append(self._scales, 1)
        if (count := len(self._sizes)) > (room := self._counts.shape[1]):
            # Rows that were never used stay untouched, and so take no memory.
            wider = np.zeros((TERMS, count + count // 4 + 3), np.float32)
            used = np.flatnonzero(self._documents)
            wider[used, :room] = self._counts[used]
            self._counts = wider

    def learn(self, terms: Terms, channels: Indexes, weights: Doubles, fading: Doubles) -> None:
        """`fading` is the share of each channel's past that is kept."""
        self._scales /= fading
        for channel in np.flatnonzero(self._scales > 1e9):
            self._counts[:, channel] /= self._scales[channel]
            self._scales[channel] = 1
        self._messages += terms.texts
        self._documents[terms.numbers] += np.diff(terms.starts)
        values = self._rarity(terms)
        values *= (weights / terms.lengths(values).clip(1e-9))[terms.rows]
        where = channels[terms.rows]
        self._sizes = self._sizes * fading + np.bincount(where, values, len(fading))
        cells = terms.numbers[terms.columns] * self._counts.shape[1] + where
        np.add.at(self._counts.ravel(), cells, (values * self._scales[where]).astype(np.float32))

    def evidence(self, terms: Terms) -> list[np.ndarray]:
        """One table of messages by channels for each of `KINDS`."""
        count = len(self._sizes)
        rarity = self._rarity(terms)
        lengths = terms.lengths(rarity)
        weighted = terms.matrix(rarity / lengths.clip(1e-9)[terms.rows])
        present = terms.matrix(rarity > 0)
        shares = self._balanced(terms.numbers)
        totals = np.einsum("tc->t", shares)[:, None]
        shares *= 1 / (totals + 0.3)
        # Each term's likelihood in a channel, over its likelihood in a channel that never used it.
        likelihoods = shares * (count * (totals + 0.3) / (2 + 0.05 * totals))
        likelihoods += 1
        bayes = weighted @ np.log(likelihoods, out=likelihoods)
        # Without the weights, common words count too: they carry a channel's manner.
        plain = (
            present
            @ likelihoods
            / np.sqrt(np.bincount(terms.rows, rarity > 0, terms.texts) + 3)[:, None]
        )
        votes = weighted @ shares
        telling = present @ np.square(shares, out=shares)
        most_telling = present @ np.square(shares, out=shares)
        return [
            bayes,
            plain,
            np.log(votes + 0.01 / count),
            np.log(telling + 0.003),
            np.log(most_telling + 0.0001),
            np.broadcast_to(np.log1p(lengths)[:, None], bayes.shape),
        ]

    def _balanced(self, numbers: Indexes) -> np.ndarray:
        """How much each channel would use each term, if all channels were of one size."""
        sizes = self._sizes + _PRIOR_SIZE
        balance = (sizes.mean() / sizes / self._scales).astype(np.float32)
        balanced: np.ndarray = self._counts.take(numbers, axis=0)[:, : len(sizes)] * balance
        return balanced

    def _rarity(self, terms: Terms) -> Doubles:
        documents = self._documents[terms.numbers].astype(np.float64)
        rarity: Doubles = np.log((self._messages + 1) / (documents + 0.5)) * (documents > 0)
        return rarity[terms.columns]
