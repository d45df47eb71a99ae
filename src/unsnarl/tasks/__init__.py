"""Ties each analysis to its labelled data, for `train` and `evaluate`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from unsnarl.errors import InputError
from unsnarl.formats import ReadOptions
from unsnarl.types import Analyzed, Message, Receipt


class Run(Protocol):
    def __call__(self, chat: Iterable[Message], /, **options: Any) -> Iterator[Analyzed]:
        """Analyse one stream with the model under test, and any of the task's own options."""


class _Split(Protocol):
    @property
    def split(self) -> str: ...


@dataclass(frozen=True)
class Task:
    #: The module that is its `Workshop`, named and not imported so that inference never loads it.
    workshop: str
    #: Tasks whose annotations it reads. They run first.
    needs: tuple[str, ...] = ()
    #: The names of its own options, which `analyze` passes on in `Setup.options`.
    options: tuple[str, ...] = ()
    #: It needs only a message's neighbours in its channel, so its work can be spread over cores.
    per_channel: bool = False
    #: `module:name` of its `Stitch`, if its results name things that may outlast a partition.
    stitch: str | None = None


@dataclass(frozen=True)
class Source:
    """Where labelled data is, and how to read it."""

    path: Path
    split: str | None = None
    #: The field that holds a user's own labels.
    label: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)
    receipt: Receipt = field(default_factory=Receipt)
    #: What the labels mark, for a task that finds several kinds of thing.
    unit: str | None = None

    def choose[Corpus: _Split](
        self, corpora: Sequence[Corpus], preferred: Sequence[str]
    ) -> list[Corpus]:
        """Those of the split that was asked for, or else of the first preferred one there is."""
        for split in [self.split] if self.split else preferred:
            if chosen := [corpus for corpus in corpora if corpus.split == split]:
                return chosen
        splits = ", ".join(sorted({corpus.split for corpus in corpora}))
        raise InputError(
            f"{self.path} has no {self.split or preferred[0]} split. "
            f"Choose one with --split: {splits}."
        )


@dataclass(frozen=True)
class Lesson:
    """Data to train on, and data held out to measure the result."""

    train: Sequence[Any]
    held_out: dict[str, Sequence[Any]]
    #: Each data set's name, with its credit.
    credits: dict[str, str]
    #: A user's own data is too little to start from nothing, so it adapts an existing model.
    adapts: bool


class Workshop(Protocol):
    def lesson(self, source: Source) -> Lesson: ...

    def test_sets(self, source: Source) -> dict[str, Sequence[Any]]: ...

    def score(self, data: Sequence[Any], run: Run) -> dict[str, float]: ...
