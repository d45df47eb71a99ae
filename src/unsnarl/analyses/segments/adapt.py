"""Adapts a tagger to a user's own documents by refitting its last layer. It needs no torch."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from unsnarl.analyses.probabilities import sigmoid
from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.passage import UNITS, Unit, reader, windows
from unsnarl.analyses.segments.tagger import Tagger
from unsnarl.analyses.settings import Positive
from unsnarl.analyses.training.descent import cautious_change
from unsnarl.models import Model
from unsnarl.text.encoder import Encoder, Floats


class Settings(msgspec.Struct, frozen=True):
    #: How firmly the weights are held to those of the model that is built on.
    caution: Positive = 300.0


def adapt(
    base: Model, documents: Sequence[Document], encoder: Encoder, settings: Settings
) -> Tagger:
    tagger = Tagger.load(base)
    weights = {name: array.copy() for name, array in tagger.network.weights.items()}
    for column, unit in enumerate(UNITS):
        if own := [document for document in documents if unit in document.units]:
            examples = [pair for d in own for pair in _examples(d, unit, tagger, encoder)]
            inputs, labels = map(np.concatenate, zip(*examples, strict=True))
            logits = tagger.network.logits(inputs)[:, column]
            change = _correction(inputs, logits, labels, settings.caution)
            weights["output"][:, column] += change[:-1]
            weights["output_bias"][column] += change[-1]
    return Tagger(tagger.vocabulary, weights)


def _examples(
    document: Document, unit: Unit, tagger: Tagger, encoder: Encoder
) -> Iterator[tuple[Floats, Sequence[int]]]:
    """Each reading's hidden layer, with the labels. The first sentence teaches nothing."""
    parts = windows(document.sentences, reader(encoder), tagger.window, tagger.margin)
    for hidden in np.concatenate([tagger.hidden(part, unit)[:, own] for part, own in parts], 1):
        yield hidden[1:], document.labels[1:]


def _correction(inputs: Floats, logits: Floats, labels: np.ndarray, caution: float) -> Floats:
    """Logistic regression on top of the old logits. The bias, which comes last, moves freely."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    holds = np.append(np.full(inputs.shape[1], caution), 1.0)

    def misfit(change: np.ndarray) -> tuple[float, np.ndarray]:
        new = logits + design @ change
        return (np.logaddexp(0, new) - labels * new).sum(), design.T @ (sigmoid(new) - labels)

    return cautious_change(misfit, holds)
