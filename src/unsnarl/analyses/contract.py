"""The streaming contract that every analysis follows, and how a method offers one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Protocol

import numpy as np

from unsnarl.models import Model
from unsnarl.text.encoder import Encoder, Floats
from unsnarl.text.tokens import Text, tokenize
from unsnarl.types import Analyzed, Annotation, Message, first_of

_NO_VECTOR = np.zeros(0, np.float32)


@dataclass(slots=True)
class Item:
    """A message on its way through the analyses, with the work that they share."""

    message: Message
    text: Text
    vector: Floats
    #: What the analyses that ran earlier have said.
    annotations: list[Annotation] = field(default_factory=list)

    def get[A: Annotation](self, kind: type[A]) -> A | None:
        """What an earlier analysis has said, if it was run."""
        return first_of(kind, self.annotations)

    def result(self) -> Analyzed:
        return Analyzed(self.message, tuple(self.annotations))


def prepare(messages: Sequence[Message], encoder: Encoder | None) -> list[Item]:
    texts = [tokenize(message.text) for message in messages]
    vectors = encoder.encode(texts) if encoder else repeat(_NO_VECTOR)
    return list(map(Item, messages, texts, vectors))


class Analysis(Protocol):
    """Takes messages in time order and gives one annotation for each, in the same order.

    Results may lag behind, by a bounded look-ahead, but never depend on the size of the batches.
    """

    def feed(self, items: Sequence[Item]) -> Sequence[Annotation]:
        """Take a batch, and return the results that are now final."""

    def finish(self) -> Sequence[Annotation]:
        """The input has ended: return the rest."""


class Stitch(Protocol):
    """Joins up what a per-channel analysis found in partitions, each of which it read alone."""

    def __call__(self, message: Message, found: Any, earlier: Sequence[Annotation]) -> Annotation:
        """Called for each message in order. `earlier` is other analyses' word, already joined."""


@dataclass(frozen=True)
class Setup:
    """What an analysis starts from."""

    model: Model
    encoder: Encoder
    #: Each result is due as soon as its message is fed, so there is no looking ahead.
    live: bool = False
    #: Those of the task's own options that the user gave.
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """One way to do a task, chosen with `--method`."""

    start: Callable[[Setup], Analysis]
    #: `module:name` of its trainer, named and not imported so that inference never loads it.
    trainer: str
    #: The name of its bundled model, if it has one.
    bundled: str | None = None
    #: The encoder it is trained with when none is named; by default, the bundled one.
    encoder: str | None = None
    #: False if it does not read `Item.vector`, and so can run beside any other analysis.
    shares_encoder: bool = True
    #: `--lang` picks the bundled model that has the language's code for its name, if there is one.
    by_language: bool = False
