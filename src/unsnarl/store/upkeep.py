"""Works off the backlog, until all that is derived agrees with the facts again."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from sqlalchemy import Connection, func, literal, select

from unsnarl.formats import Change
from unsnarl.store import analysing, answering, entries, grouping, rows, settings, summaries
from unsnarl.store.analysing import Analyse, Progress
from unsnarl.store.database import Database
from unsnarl.store.merging import Merger
from unsnarl.store.schema import Stage, conversations, links, messages, pending
from unsnarl.types import Analyzed

_SUMMARIES_A_STEP = 150


def catch_up(database: Database, analyse: Analyse, progress: Progress) -> None:
    """Call it under `Database.maintenance`."""
    analysing.analyse_pending(database, analyse, progress)
    _group(database, progress)
    _answer(database, progress)
    _summarise(database, progress)
    with database.write() as db:
        settings.take(db, "edition")


def edition(db: Connection) -> int:
    """Rises after each import or deletion: a key for what is too slow to renew more often."""
    count: int = settings.get(db, "edition", 0)
    return count


def reanalyse_all(db: Connection) -> None:
    db.execute(pending.delete())
    every = select(messages.c.number, literal(Stage.ANALYSIS.value), messages.c.place)
    db.execute(pending.insert().from_select(["message", "stage", "place"], every))


def settle(db: Connection, numbers: Sequence[int], touched: Iterable[int] = ()) -> None:
    """Derive at once, in the caller's transaction, what follows from a few messages."""
    changed = grouping.group_now(db, numbers) | set(touched)
    homes = rows.among(
        db, select(*conversations.c["channel", "number"]), conversations.c.number, changed
    )
    for channel, own in _by_channel(homes).items():
        survey = answering.survey(db, channel, own)
        changed |= answering.save(db, survey, answering.outcomes(survey, partial(entries.load, db)))
    summaries.summarise(db, sorted(changed))


def keep(db: Connection, result: Analyzed) -> int | None:
    """Store one message that is analysed already, and return its number, unless it is barred."""
    summaries.renew_if_outdated(db)
    numbers = Merger(local_ids=False).add(db, [result.message])
    for entry in entries.load(db, numbers):
        analysing.save(db, [(entry, result)])
        db.execute(pending.delete().filter_by(message=entry.number))
        settle(db, numbers)
        return entry.number
    return None


def discard(db: Connection, ids: Sequence[str]) -> None:
    """Delete messages by their platform's ids, and renew their titles and search terms at once."""
    homes = select(links.c.conversation).join(messages)
    found = rows.among(db, homes, messages.c.id_hash, map(rows.key, ids))
    Merger(local_ids=False).apply(db, [Change(id=id, deleted=True) for id in ids])
    if found:
        settle(db, [], (number for (number,) in found))
        settings.take(db, "edition")


def _group(database: Database, progress: Progress) -> None:
    with database.step() as db:
        total = db.scalar(select(func.count()).select_from(pending)) or 0
        summaries.renew_if_outdated(db)
        if total:
            answering.reopen_recent(db)
    done, count = 0, total
    while count:
        with database.step() as db:
            count = grouping.group_next(db)
        progress("Grouping", min(done := done + count, total), total)


def _answer(database: Database, progress: Progress) -> None:
    with database.read() as db:
        waiting = select(*conversations.c["channel", "number"]).filter_by(stage=Stage.QUESTIONS)
        channels = _by_channel(db.execute(waiting))
    for done, (channel, numbers) in enumerate(sorted(channels.items())):

        def load(wanted: list[int], done: int = done) -> Iterator[entries.Entry]:
            for batch in rows.batches(wanted):
                progress("Finding questions", done, len(channels))
                yield from entries.stream(database, batch)

        with database.read() as db:
            survey = answering.survey(db, channel, numbers)
        found = answering.outcomes(survey, load)
        with database.step() as db:
            answering.save(db, survey, found)


def _summarise(database: Database, progress: Progress) -> None:
    with database.read() as db:
        waiting = select(conversations.c.number).filter_by(stage=Stage.SUMMARY)
        numbers = sorted(db.scalars(waiting))
    done = 0
    for batch in rows.batches(numbers, _SUMMARIES_A_STEP):
        with database.step() as db:
            summaries.summarise(db, batch)
        progress("Indexing", done := done + len(batch), len(numbers))


def _by_channel(pairs: Iterable[Sequence[int]]) -> dict[int, list[int]]:
    grouped: dict[int, list[int]] = {}
    for channel, number in pairs:
        grouped.setdefault(channel, []).append(number)
    return grouped
