"""Cuts a text, with regard for the form that it already has."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.segments.labeller import Cutting, Labeller
from unsnarl.analyses.segments.passage import Sentence
from unsnarl.text.cutting import RELUCTANCE, cuts, fitting
from unsnarl.text.layout import Gap, Piece, layout


class Stretch(NamedTuple):
    pieces: Sequence[Piece]
    #: The strength of the case for cutting before it.
    score: float


def stretches(
    text: str, labeller: Labeller, cutting: Cutting, language: str | None = None
) -> Iterator[Stretch]:
    """The segments of a text, which rejoin to it exactly."""
    limits, threshold = cutting.limits, labeller.threshold(cutting)

    def measure(start: int, stop: int) -> int:
        return limits.size(text[start:stop])

    whole = layout(text, language)
    pieces, scores = [], []
    for piece, score in zip(whole, _scores(text, whole, labeller, cutting), strict=True):
        parts = list(fitting(text, piece, limits.max_size, measure)) if limits.max_size else [piece]
        pieces += parts
        scores += [score] + [0.0] * (len(parts) - 1)
    gains = [
        score + RELUCTANCE.get(piece.gap, (piece.gap is Gap.HEADING) - threshold)
        for piece, score in zip(pieces, scores, strict=True)
    ]
    sizes = [limits.share(text[piece.start : piece.stop]) for piece in pieces] if limits else []
    starts = cuts(
        gains, sizes, limits.overhead, limits, lambda a, b: measure(pieces[a][0], pieces[b - 1][1])
    )
    for start, stop in pairwise([*starts, len(pieces)]):
        yield Stretch(pieces[start:stop], scores[start] if start else 1.0)


def _scores(text: str, pieces: list[Piece], labeller: Labeller, cutting: Cutting) -> list[float]:
    """The model reads the prose alone, as in training. The author's own breaks are certain."""
    prose = [(at, piece) for at, piece in enumerate(pieces) if piece.prose is not None]
    sentences = (Sentence(text[p.prose : p.stop].strip(), p.speaker) for _, p in prose)
    (chances,) = labeller.probabilities([sentences], cutting.unit)
    # A gap that may not be cut must not hold down its neighbours that may.
    allowed = np.array([piece.gap not in RELUCTANCE for _, piece in prose], bool)
    scores = np.zeros(len(pieces))
    strengths = labeller.strengths(chances * allowed, cutting.unit)
    scores[[at for at, _ in prose]] = np.where(allowed, strengths, chances)
    given = (Gap.HEADING, Gap.PARAGRAPH) if cutting.unit == "paragraph" else (Gap.HEADING,)
    found: list[float] = np.where([piece.gap in given for piece in pieces], 1.0, scores).tolist()
    return found
