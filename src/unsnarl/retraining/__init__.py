"""Learning from a store's corrections. There is one module for each analysis, named after it."""

from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Any, Protocol

from sqlalchemy import Connection

from unsnarl.analyses.contract import Setup
from unsnarl.analyses.training import Trained
from unsnarl.errors import UsageError
from unsnarl.retraining.cases import Case, Run
from unsnarl.store.corrections import FORMS


class Subject(Protocol):
    def records(self, db: Connection, cases: Sequence[Case]) -> Iterable[dict[str, Any]]:
        """As lines that `unsnarl train` takes."""

    def fit(self, db: Connection, cases: Sequence[Case], base: Setup) -> Trained: ...

    def score(self, db: Connection, cases: Sequence[Case], run: Run) -> int:
        """How many of them a model gets right."""


def subject(task: str) -> Subject:
    if task not in FORMS:
        raise UsageError(f"There is no task {task!r}. Choose from: {', '.join(FORMS)}.")
    found: Subject = import_module(f"{__name__}.{task}")
    return found
