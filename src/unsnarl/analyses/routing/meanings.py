"""The dense model: where each channel lies among the encoder's vectors."""

from functools import cached_property

import numpy as np

from unsnarl.analyses.routing.scorer import Doubles, Indexes

KINDS = ("discriminant", "cosine", "focus", "neighbour", "crowding")
#: Every channel is taken to have this many average messages more.
_PRIOR_MESSAGES = 10
#: The axes are fitted again when the history has grown by this share, or by this many messages.
_GROWTH, _MOST_BETWEEN_FITS = 1.25, 8192


class Centres:
    """Linear discriminant analysis, kept as running sums.

    Dividing by the workspace's own covariance adapts the vectors: in a workspace about Rust, the
    axis for "programming" tells no two channels apart, and shrinks.
    """

    def __init__(self, width: int, *, adapt: bool) -> None:
        self._adapt = adapt
        self._sums, self._sizes = np.zeros((0, width)), np.zeros(0)
        self._total, self._products = np.zeros(width), np.zeros((width, width))
        self._messages = self._fitted_at = 0
        self.mean = np.zeros(width)
        self._precision = np.eye(width) * width / 1.5
        #: A covariance that is yet to be inverted. In a workspace of one channel, it never is.
        self._fitted: Doubles | None = None

    def add_channel(self) -> None:
        self._sums, self._sizes = np.pad(self._sums, ((0, 1), (0, 0))), np.append(self._sizes, 0)
        self.__dict__.pop("_directions", None)

    def learn(self, vectors: Doubles, channels: Indexes, weights: Doubles, fading: Doubles) -> None:
        members = (channels == np.arange(len(fading))[:, None]) * weights
        self._sums = self._sums * fading[:, None] + members @ vectors
        self._sizes = self._sizes * fading + members.sum(axis=1)
        self._messages += len(vectors)
        self._total += vectors.sum(axis=0)
        self._products += vectors.T @ vectors
        if self._messages >= min(_GROWTH * self._fitted_at, self._fitted_at + _MOST_BETWEEN_FITS):
            self._fit_axes()
        self.__dict__.pop("_directions", None)

    def evidence(self, vectors: Doubles, leaders: Indexes) -> list[np.ndarray]:
        """`leaders` are first guesses at the channels, whose neighbours may be right too."""
        directions, lengths, cosines, crowding = self._directions
        products = (vectors - self.mean) @ directions
        return [
            products - lengths**2 / 2,
            products / lengths,
            np.log1p(lengths),
            cosines[leaders],
            crowding,
        ]

    @property
    def sizes(self) -> Doubles:
        return self._sizes

    @cached_property
    def _directions(self) -> tuple[Doubles, Doubles, Doubles, Doubles]:
        """To each centre: the direction, its length, its cosines to the rest, and the greatest."""
        if self._fitted is not None:
            self._precision[:], self._fitted = np.linalg.inv(self._fitted), None
        sizes = self._sizes[:, None]
        centres = (self._sums - sizes * self.mean) / (sizes + _PRIOR_MESSAGES)
        directions = centres @ self._precision
        products = directions @ centres.T
        lengths = np.sqrt(products.diagonal() + 1e-6)
        cosines = products / np.outer(lengths, lengths)
        np.fill_diagonal(cosines, 0)
        return directions.T, lengths, cosines, cosines.max(axis=1)

    def _fit_axes(self) -> None:
        count, width = self._messages, len(self.mean)
        self._fitted_at, self.mean = count, self._total / (count + _PRIOR_MESSAGES)
        if self._adapt and count >= width / 2:
            covariance = self._products / count - np.outer(self.mean, self.mean)
            # With few messages, most of the covariance is noise, and a sphere is a better guess.
            trust = count / (count + width)
            self._fitted = trust * covariance + (1.5 - trust) / width * np.eye(width)
