"""Labelled documents, as training and evaluation see them."""

from collections.abc import Sequence
from dataclasses import dataclass

from unsnarl.analyses.segments.passage import UNITS, Sentence, Unit


@dataclass(frozen=True)
class Document:
    sentences: Sequence[Sentence]
    #: 1 for each sentence that opens a segment.
    labels: Sequence[int]
    #: What its segments are. The first is the one that it is measured by.
    units: tuple[Unit, ...] = UNITS
    #: The data set. Each counts alike when thresholds are chosen; no model ever sees it.
    source: str = ""
    #: For watching training and choosing thresholds, and never for fitting weights.
    held_out: bool = False
    #: False for a stretch whose document goes on.
    closes: bool = True


def split(documents: Sequence[Document]) -> tuple[list[Document], list[Document]]:
    """Those to fit, and those held out: every tenth, if none is marked."""
    if any(document.held_out for document in documents):
        return [d for d in documents if not d.held_out], [d for d in documents if d.held_out]
    rest = [document for n, document in enumerate(documents) if n % 10 != 1]
    return rest, list(documents[1::10]) or rest
