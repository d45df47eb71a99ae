"""What every segmenting method reads, and how a long document is read a window at a time."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal, NamedTuple, Protocol, TypeVar, get_args

import numpy as np

from unsnarl.text.encoder import Encoder, Floats
from unsnarl.text.tokens import Text, tokenize

Unit = Literal["paragraph", "section", "topic"]
UNITS: tuple[Unit, ...] = get_args(Unit)

_Entry = TypeVar("_Entry")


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

    def probabilities(self, passage: Passage, unit: Unit) -> Floats:
        """For each sentence, the chance that it opens a segment."""


def reader(encoder: Encoder) -> Callable[[Sequence[Sentence]], Passage]:
    def prepare(sentences: Sequence[Sentence]) -> Passage:
        texts = [tokenize(sentence.text) for sentence in sentences]
        return Passage(texts, encoder.encode(texts), [sentence.speaker for sentence in sentences])

    return prepare


def windows(
    entries: Iterable[_Entry],
    prepare: Callable[[Sequence[_Entry]], Passage],
    window: int,
    margin: int,
    opens: bool = True,
    closes: bool = True,
) -> Iterator[tuple[Passage, slice]]:
    """Overlapping passages, each with the part of it that it alone answers for.

    Only one of them is held as tokens and vectors, so a document may be of any length.
    """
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


def probabilities(
    entries: Iterable[_Entry],
    prepare: Callable[[Sequence[_Entry]], Passage],
    scorer: Scorer,
    unit: Unit,
    opens: bool = True,
    closes: bool = True,
) -> Floats:
    parts = windows(entries, prepare, scorer.window, scorer.margin, opens, closes)
    scored = [scorer.probabilities(part, unit)[own] for part, own in parts]
    return np.concatenate([np.empty(0, np.float32), *scored])
