"""What every segmenting method reads, and how a long document is read a window at a time."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple, Protocol, get_args

import numpy as np

from unsnarl.text.encoder import Encoder, Floats
from unsnarl.text.tokens import Text, tokenize

Unit = Literal["paragraph", "section", "topic"]
UNITS: tuple[Unit, ...] = get_args(Unit)

#: Short passages are scored together, since a network reads all of its weights in every call.
BATCH_SENTENCES = 128


class Sentence(NamedTuple):
    """A sentence of prose, or a turn of a dialogue."""

    text: str
    speaker: Hashable | None = None


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences, ready to be scored."""

    texts: Sequence[Text]
    vectors: Floats
    speakers: Sequence[Hashable | None]
    #: Whether the document begins, and ends, where this passage does.
    opens: bool = True
    closes: bool = True

    def __len__(self) -> int:
        return len(self.texts)


class Scorer(Protocol):
    """A method's model."""

    @property
    def window(self) -> int:
        """How many sentences it scores at once."""

    @property
    def margin(self) -> int:
        """How many more it is shown on each side."""

    def probabilities(self, passages: Sequence[Passage], unit: Unit) -> Sequence[Floats]:
        """For each sentence, the chance that it opens a segment. Each passage is read alone."""


#: A document as overlapping passages, each with the part of it that it alone answers for.
Windows = Iterator[tuple[Passage, slice]]


def reader(encoder: Encoder) -> Callable[[Sequence[Sentence]], Passage]:
    def prepare(sentences: Sequence[Sentence]) -> Passage:
        texts = [tokenize(sentence.text) for sentence in sentences]
        return Passage(texts, encoder.encode(texts), [sentence.speaker for sentence in sentences])

    return prepare


def windows[Entry](
    entries: Iterable[Entry],
    prepare: Callable[[Sequence[Entry]], Passage],
    window: int,
    margin: int,
    opens: bool = True,
    closes: bool = True,
) -> Windows:
    """Each is made into tokens and vectors when it is due, so a document may be of any length."""
    stream = iter(entries)
    # One sentence past the margin shows whether the document goes on.
    held, first = list(islice(stream, window + margin + 1)), 0
    while held:
        last = len(held) <= first + window + margin
        stop = len(held) if last else first + window
        part = replace(prepare(held), opens=opens and first == 0, closes=closes and last)
        yield part, slice(first, stop)
        if last:
            return
        done = max(0, stop - margin)
        held, first = [*held[done:], *islice(stream, window)], stop - done


def probabilities(documents: Sequence[Windows], scorer: Scorer, unit: Unit) -> list[Floats]:
    """For each sentence of each document, the chance that it opens a segment."""
    found = [[np.empty(0, np.float32)] for _ in documents]
    for batch in _batches(documents):
        numbers, passages, parts = zip(*batch, strict=True)
        scored = scorer.probabilities(passages, unit)
        for number, chances, own in zip(numbers, scored, parts, strict=True):
            found[number].append(chances[own])
    return list(map(np.concatenate, found))


def _batches(documents: Sequence[Windows]) -> Iterator[list[tuple[int, Passage, slice]]]:
    batch, size = [], 0
    for number, document in enumerate(documents):
        for passage, own in document:
            batch.append((number, passage, own))
            size += len(passage)
            if size >= BATCH_SENTENCES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def read_all(
    documents: Iterable[Iterable[Sentence]], encoder: Encoder, scorer: Scorer, unit: Unit
) -> list[Floats]:
    """`probabilities`, for whole documents that are still text."""
    extent = scorer.window, scorer.margin
    return probabilities([windows(d, reader(encoder), *extent) for d in documents], scorer, unit)
