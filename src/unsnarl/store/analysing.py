"""Runs the analyses over what is new, with enough of the past for them to pick up the thread."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from sqlalchemy import Connection, select

from unsnarl.store import backlog, entries, review, rows
from unsnarl.store.annotations import reasons, to_fields
from unsnarl.store.backlog import Ints, integers
from unsnarl.store.database import Database
from unsnarl.store.schema import Stage, messages, pending, predictions, quotes
from unsnarl.types import Analyzed, Message

#: Messages this near a new one in its channel are decided again, as they may have looked at it.
REDECIDED = 32
#: And those this near are read.
CONTEXT = 320
#: As are this many from the whole workspace, for the analyses that learn from it.
RECENT = 3000
#: The router alone reads this many, which costs far less than analysing them.
HISTORY = 20_000

#: Takes the messages to analyse, and older ones for the router to learn from first.
Analyse = Callable[[Iterable[Message], Iterable[Message]], Iterator[Analyzed]]
Progress = Callable[[str, int, int], None]


def analyse_pending(database: Database, analyse: Analyse, progress: Progress) -> None:
    """The backlog is cleared only at the end, so a repeated run reads just the same stream."""
    with database.read() as db:
        stream, decided, older = _stream(db)
    read = deque[entries.Entry]()

    def feed() -> Iterator[Message]:
        for entry in entries.stream(database, map(int, stream)):
            read.append(entry)
            yield entry.message

    done, history = 0, (entry.message for entry in entries.stream(database, map(int, older)))
    progress("Analysing", 0, len(stream))
    for batch in rows.batches(analyse(feed(), history) if len(stream) else ()):
        pairs = [(read.popleft(), result) for result in batch]
        if kept := [(entry, result) for entry, result in pairs if decided[entry.number]]:
            with database.step() as db:
                save(db, kept)
        progress("Analysing", done := done + len(batch), len(stream))
    with database.step() as db:
        db.execute(pending.update().filter_by(stage=Stage.ANALYSIS).values(stage=Stage.GROUPING))


def save(db: Connection, results: Sequence[tuple[entries.Entry, Analyzed]]) -> None:
    # A live feed may have deleted one meanwhile.
    numbers = [entry.number for entry, _ in results]
    stored = {n for (n,) in rows.among(db, select(messages.c.number), messages.c.number, numbers)}
    changed = []
    for entry, result in results:
        if (fields := to_fields(result.annotations)) != entry.predicted and entry.number in stored:
            entry.predicted = fields
            changed.append(entry)
    bodies = [{"message": entry.number, "body": rows.encode(entry.predicted)} for entry in changed]
    rows.put(db, predictions, bodies)
    rows.among(db, quotes.delete(), quotes.c.message, [entry.number for entry in changed])
    quoted = [{"message": e.number, "id_hash": rows.key(id)} for e in changed for id in _quoted(e)]
    rows.put(db, quotes, quoted)
    review.note_doubts(db, changed)
    backlog.add(db, Stage.GROUPING, ((entry.number, entry.place) for entry in changed))


def _quoted(entry: entries.Entry) -> set[str]:
    return {quote["id"] for reason in reasons(entry.predicted) for quote in reason["messages"]}


def _stream(db: Connection) -> tuple[Ints, np.ndarray, Ints]:
    """The numbers of the messages to read, in order; by number, whether each is decided; and
    the rest of the history."""
    located = select(*messages.c["channel", "place", "number"])
    new = integers(db.execute(located.join(pending).where(pending.c.stage == Stage.ANALYSIS)), 3)
    if not len(new):
        return new[:, 2], new[:, 2], new[:, 2]
    parts, decided = [], []
    new = new[np.argsort(new[:, 0], kind="stable")]
    for own in np.split(new, np.flatnonzero(np.diff(new[:, 0])) + 1):
        near, distance = backlog.surroundings(db, int(own[0, 0]), own[:, 1:], CONTEXT)
        parts.append(near)
        decided.append(near[distance <= REDECIDED, 1])
    places = select(*messages.c["place", "number"])
    earlier = places.where(messages.c.place <= int(new[:, 1].max())).where(
        ~select(pending).filter_by(message=messages.c.number, stage=Stage.ANALYSIS).exists()
    )
    latest_first = earlier.order_by(messages.c.place.desc(), messages.c.number.desc())
    history = integers(db.execute(latest_first.limit(HISTORY)), 2)
    parts.append(history[:RECENT])
    # With no more history than that, every recorded parent is in the stream already.
    if len(history) > RECENT:
        answered = _answered(db, np.concatenate(decided))
        parts.append(integers(rows.among(db, places, messages.c.address, answered), 2))
    stream = np.unique(np.concatenate(parts), axis=0)[:, 1]
    is_decided = np.zeros(stream.max() + 1, bool)
    is_decided[np.concatenate(decided)] = True
    return stream, is_decided, history[~np.isin(history[:, 1], stream), 1][::-1]


def _answered(db: Connection, numbers: Ints) -> Iterator[int]:
    """The addresses of the recorded parents and roots, which may lie any way back."""
    bodies = select(*messages.c["channel", "body"])
    for batch in rows.batches(map(int, numbers)):
        for channel, body in rows.among(db, bodies, messages.c.number, batch):
            message = rows.message_in(body)
            yield from (rows.key(channel, id) for id in (message.reply_to, message.root) if id)
