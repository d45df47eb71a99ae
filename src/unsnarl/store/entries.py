"""Stored messages, read back with all that is known about them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, bindparam, select

from unsnarl.insights.grouping import Conversation, gathered
from unsnarl.store import rows
from unsnarl.store.annotations import Fields, from_fields
from unsnarl.store.corrected import Correction, Lexicon, corrected, follow_boundaries
from unsnarl.store.database import Database
from unsnarl.store.schema import conversations, corrections, links, messages, predictions
from unsnarl.types import Analyzed, Message

_ENTRIES = select(
    *messages.c["number", "channel", "person", "place", "namesake"],
    *links.c["conversation", "parent"],
    conversations.c.thread,
    messages.c.body,
    predictions.c.body,
).select_from(
    messages.outerjoin(predictions)
    .outerjoin(links)
    .outerjoin(conversations, conversations.c.number == links.c.conversation)
)
#: They are few, so a range of numbers finds them sooner than a list.
_CORRECTIONS = (
    select(*corrections.c["message", "task", "value"])
    .where(corrections.c.message.between(bindparam("first"), bindparam("last")))
    .order_by(corrections.c.serial)
)


@dataclass(slots=True)
class Entry:
    number: int
    channel: int
    person: int
    place: int
    namesake: bool
    #: None until an import has got as far as grouping it.
    conversation: int | None
    parent: int | None
    thread: str | None
    message: Message
    predicted: Fields
    corrections: list[Correction] = field(default_factory=list)

    @property
    def order(self) -> tuple[int, int]:
        return self.place, self.number

    def fields(self, lexicon: Lexicon | None = None) -> Fields:
        """The predictions, with people's corrections laid over them."""
        fields = corrected(self.message, self.predicted, self.corrections, lexicon)
        if self.thread is not None and "Link" in fields:
            # An analysis sees only a stretch of a conversation, which may have begun earlier.
            fields["Link"] = fields["Link"] | {"thread": self.thread}
        return fields

    def result(self, lexicon: Lexicon | None = None) -> Analyzed:
        return Analyzed(self.message, from_fields(self.fields(lexicon)))

    def result_of(self, *kinds: str) -> Analyzed:
        """With only some kinds of annotation, which is quicker."""
        fields = self.fields()
        return Analyzed(self.message, from_fields({k: fields[k] for k in kinds if k in fields}))


def load(db: Connection, numbers: Iterable[int]) -> list[Entry]:
    """In the order of the chat. Numbers that name no message are passed over."""
    return _entries(db, rows.among(db, _ENTRIES, messages.c.number, numbers))


def of_conversations(db: Connection, numbers: Iterable[int]) -> dict[int, list[Entry]]:
    members = rows.among(db, select(links.c.message), links.c.conversation, numbers)
    grouped: dict[int, list[Entry]] = {}
    for entry in load(db, (number for (number,) in members)):
        grouped.setdefault(entry.conversation or 0, []).append(entry)
    return grouped


def latest(db: Connection, count: int) -> list[int]:
    """The numbers of the last so many messages, in the order of the chat."""
    backwards = select(messages.c.number).order_by(
        messages.c.place.desc(), messages.c.number.desc()
    )
    return list(db.scalars(backwards.limit(count)))[::-1]


def stream(database: Database, numbers: Iterable[int]) -> Iterator[Entry]:
    """Each batch is read apart, since a long-held view keeps SQLite from trimming its log."""
    for batch in rows.batches(numbers):
        with database.read() as db:
            entries = load(db, batch)
        yield from entries


def results(
    entries: Sequence[Entry], lexicon: Lexicon | None, segments: dict[Any, Any] | None = None
) -> list[Analyzed]:
    """`segments` carries each conversation's open segment from one batch to the next."""
    fields = (entry.fields(lexicon) for entry in entries)
    open_segments = {} if segments is None else segments
    return [
        Analyzed(
            entry.message,
            from_fields(follow_boundaries(entry.message, own, open_segments, entry.conversation)),
        )
        for entry, own in zip(entries, fields, strict=True)
    ]


def conversation(own: Sequence[Entry], title: str, lexicon: Lexicon | None) -> Conversation:
    """From all of its messages, or some. Their `positions` are their numbers."""
    return gathered(results(own, lexicon), [entry.number for entry in own], title)


def _entries(db: Connection, found: Sequence[Any]) -> list[Entry]:
    entries = {}
    for *columns, body, predicted in found:
        columns += [rows.message_in(body), rows.decode(predicted or "{}")]
        entries[columns[0]] = Entry(*columns)
    span = {"first": min(entries, default=0), "last": max(entries, default=0)}
    for number, task, value in db.execute(_CORRECTIONS, span):
        if number in entries:
            entries[number].corrections.append(Correction(task, rows.decode(value)))
    return sorted(entries.values(), key=lambda entry: entry.order)
