"""The store: an archive that grows, can be searched, and remembers corrections."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import Any, Self, Unpack

from sqlalchemy import Connection, select

from unsnarl import formats, registry, retraining
from unsnarl.api.reading import Chat, Options, PathLike, read, read_options
from unsnarl.errors import InputError, UsageError
from unsnarl.insights import Conversation
from unsnarl.loading import ModelNames, Plan, with_needs
from unsnarl.models import open_model
from unsnarl.notebook import Listing, Shown, previewed
from unsnarl.retraining.cases import cases_of
from unsnarl.retraining.routing import lessons
from unsnarl.retraining.trial import Trial, retrain
from unsnarl.store import (
    corrections,
    exporting,
    forgetting,
    importing,
    models,
    rows,
    search,
    upkeep,
)
from unsnarl.store.analysing import Progress
from unsnarl.store.backlog import Ints
from unsnarl.store.database import Database
from unsnarl.store.importing import Imported
from unsnarl.store.names import channel_numbers
from unsnarl.store.schema import channels as channel_table
from unsnarl.store.schema import messages as message_table
from unsnarl.text.sizes import UNLIMITED, Limits
from unsnarl.types import Analyzed, Message, Receipt

When = date | str | None
#: What Slack leaves in the place of a deleted message that had replies.
_TOMBSTONE = "This message was deleted."


@dataclass(frozen=True, repr=False)
class Found(Shown):
    """A conversation that matches a query."""

    #: The same in every export from the store.
    id: str
    score: float
    conversation: Conversation

    def to_dict(self) -> dict[str, Any]:
        (document,) = exporting.documents_of(self.id, self.conversation)
        return document | {"score": self.score}

    def _cells_(self) -> dict[str, Any]:
        return self.conversation._cells_() | {"id": self.id, "score": self.score}


def _quietly(stage: str, done: int, total: int) -> None:
    """Progress that nobody watches."""


class Store:
    """`db` is a SQLite file or a PostgreSQL URL: by default `UNSNARL_DB`, or the user's own."""

    def __init__(self, db: PathLike | None = None, *, create: bool = True) -> None:
        self.database = Database(db, create=create)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(
        self,
        chat: Chat = (),
        *,
        reanalyze: bool = False,
        model: ModelNames = None,
        workers: int | None = None,
        receipt: Receipt | None = None,
        progress: Progress = _quietly,
        **options: Unpack[Options],
    ) -> Imported:
        """Import and analyse what is new. It is safe to repeat, and to cut off at any point."""
        if options.get("pseudonymize"):
            raise UsageError("The store needs real ids. Pseudonymize when you export from it.")
        receipt, changes = receipt or Receipt(), list[formats.Change]()
        receipt.models.update(self.plan(model).describe())
        with self.database.maintenance():
            progress("Reading", 0, 0)
            stream = _read(chat, options, receipt, changes)
            # The formats are known once the first message is there.
            first = [message for message in [next(stream, None)] if message]
            imported = importing.take_in(
                self.database,
                chain(first, stream),
                changes,
                _has_local_ids(receipt),
                progress,
                receipt.total,
            )
            with self.database.write() as db:
                importing.log(db, receipt, imported)
                if reanalyze:
                    upkeep.reanalyse_all(db)
            self._catch_up(model, progress, workers)
        return imported

    def plan(
        self, model: ModelNames = None, tasks: Sequence[str] | None = None, **options: Any
    ) -> Plan:
        """The bundled models, except where the store has a retrained one or `model` names one."""
        named = [model] if isinstance(model, str | Path) else list(model or ())
        every = with_needs(registry.task_names() if tasks is None else tasks)
        taken = {open_model(name, *every).manifest.task for name in named}
        own = models.folders(self.database)
        retrained = [own[task] for task in every if task in own.keys() - taken]
        if "routing" in own and own["routing"] in retrained:
            with self.database.read() as db:
                taught = lessons(db, open_model(own["routing"], "routing"))
            history = options.get("history")
            learns = history is None or options.get("learn")
            options |= {"history": [*taught, *(history or ())], "learn": learns}
        return Plan(tasks, model=[*named, *retrained], **options)

    def retrained(self) -> dict[str, int]:
        """The tasks that use a retrained model, each with that model's number."""
        with self.database.read() as db:
            return models.in_use(db)

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        channels: Sequence[str] = (),
        since: When = None,
        until: When = None,
    ) -> list[Found]:
        """The conversations that have every word of a query, the best fit first."""
        if limit < 1:
            raise UsageError("--limit must be 1 or more.")
        with self.database.read() as db:
            matching = _within(db, search.matches(db, query), channels, since, until)
            scores = search.ranked(db, matching, query)
            best = exporting.whole(db, list(scores)[:limit])
            return Listing(
                Found(id, scores[number], conversation) for number, id, conversation in best
            )

    @previewed
    def messages(
        self, *, channels: Sequence[str] = (), since: When = None, until: When = None
    ) -> Iterator[Analyzed]:
        """Stored results, with corrections applied. Dates select whole conversations."""
        with self.database.read() as db:
            chosen = _within(db, exporting.every_conversation(db), channels, since, until)
            yield from exporting.results(db, chosen)

    def documents(
        self,
        *,
        channels: Sequence[str] = (),
        since: When = None,
        until: When = None,
        limits: Limits = UNLIMITED,
    ) -> Iterator[dict[str, Any]]:
        """Each conversation or chunk as a document, with a stable `id` and a `hash`."""
        with self.database.read() as db:
            chosen = _within(db, exporting.every_conversation(db), channels, since, until)
            for _, id, conversation in exporting.whole(db, chosen.tolist()):
                yield from exporting.documents_of(id, conversation, limits)

    def changes(self, since: str | None = None, limits: Limits = UNLIMITED) -> exporting.Changes:
        """The documents that changed since a cursor. Iterate over it, then keep its `cursor`."""
        return exporting.Changes(self.database, limits, since)

    def correct(self, task: str, id: str, *, in_channel: str | None = None, **value: Any) -> None:
        """Correct a message: `correct("threads", "17", parent="12")`."""
        named = select(message_table.c.number).filter_by(id_hash=rows.key(id))
        if in_channel is not None:
            home = select(channel_table.c.number).filter_by(name=in_channel)
            named = named.where(message_table.c.channel.in_(home))
        with self.database.write() as db:
            numbers = db.scalars(named).all()
            if len(numbers) != 1:
                raise InputError(
                    f"{len(numbers)} messages have the id {id!r}. Check it, or give in_channel."
                )
            corrections.correct(db, numbers[0], task, value)

    def training_data(self, task: str) -> Iterator[dict[str, Any]]:
        """One task's corrections, as records that `unsnarl train` takes."""
        own = retraining.subject(task)
        with self.database.read() as db:
            yield from own.records(db, cases_of(db, task))

    def retrain(self, task: str, progress: Progress = _quietly) -> Trial:
        """Fit a model to the corrections, and use it from now on if it is no worse."""
        with self.database.maintenance():
            return retrain(self.database, task, progress)

    def undo_retraining(self, task: str) -> bool:
        """Go back to the model that was in use before. False if the bundled one is in use."""
        with self.database.write() as db:
            return models.undo(db, task)

    def forget(
        self,
        *,
        people: Sequence[str] = (),
        channels: Sequence[str] = (),
        before: When = None,
        dry_run: bool = False,
        progress: Progress = _quietly,
    ) -> int:
        """Remove messages for good, keep later imports from restoring them, and say how many."""
        if not (people or channels or before):
            raise UsageError("Say what to forget, with --person, --channel or --before.")
        target = forgetting.Target(_several(people), _several(channels), _time(before))
        if dry_run:
            with self.database.read() as db:
                return forgetting.count(db, target)
        with self.database.maintenance():
            progress("Forgetting", 0, 0)
            with self.database.write() as db:
                count = forgetting.forget(db, target)
            self._catch_up(None, progress)
        return count

    def _catch_up(self, model: ModelNames, progress: Progress, workers: int | None = None) -> None:
        def analyse(chat: Iterable[Message], history: Iterable[Message]) -> Iterator[Analyzed]:
            plan = self.plan(model, history=history, learn=True, workers=workers)
            return plan.run(chat)

        upkeep.catch_up(self.database, analyse, progress)
        forgetting.scrub(self.database)


def _read(
    chat: Chat, options: Options, receipt: Receipt, changes: list[formats.Change]
) -> Iterator[Message]:
    """Like `read`, but keeps what the export says about messages that are not in it."""
    given: Iterable[Any] = [chat] if isinstance(chat, str | os.PathLike) else chat
    if not (isinstance(given, Sequence) and given and isinstance(given[0], str | os.PathLike)):
        return read(given, receipt=receipt, **options)

    def witness(message: Message) -> None:
        if message.system and message.text == _TOMBSTONE and not _has_local_ids(receipt):
            changes.append(formats.Change(id=message.id, deleted=True))

    return formats.read(
        [os.fspath(path) for path in given],
        read_options(options),
        receipt,
        plugins=registry.formats(),
        witness=witness,
        changes=changes,
    )


def _has_local_ids(receipt: Receipt) -> bool:
    used = {name for names in receipt.sources.values() for name in names.split(", ")}
    known = (*registry.formats(), *formats.BUILT_IN)
    return not used or any(format.local_ids for format in known if format.name in used)


def _within(
    db: Connection, numbers: Ints, channels: Sequence[str], since: When, until: When
) -> Ints:
    named = channel_numbers(db, _several(channels))
    dates = read_options({"since": since, "until": until})
    return search.within(db, numbers, named, dates.since, dates.until)


def _several(names: Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _time(when: When) -> datetime | None:
    return read_options({"until": when}).until
