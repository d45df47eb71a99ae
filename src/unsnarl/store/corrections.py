"""Taking down what people correct."""

from typing import Annotated, Any

import msgspec
from sqlalchemy import Connection, func, select, tuple_

from unsnarl.errors import InputError
from unsnarl.store import backlog, entries, rows, settings, summaries, upkeep
from unsnarl.store.entries import Entry
from unsnarl.store.names import channel_numbers
from unsnarl.store.schema import channels, corrections, messages
from unsnarl.text.encoder import static_encoder

_Offset = Annotated[int, msgspec.Meta(ge=0)]
#: On the Zipf scale: ten in a million words.
_COMMON = 4.0
_STANCES = ("attack", "support", "neutral")


class _Form(msgspec.Struct, forbid_unknown_fields=True):
    def checked(self, db: Connection, entry: Entry) -> dict[str, Any]:
        """The value to store."""
        return msgspec.structs.asdict(self)


class Revision(_Form):
    """`text[start:end]` should read `text`. To keep a word as it is, give the word itself."""

    start: _Offset
    end: _Offset
    text: Annotated[str, msgspec.Meta(min_length=1, max_length=200)]
    #: Whether the same word means the same in every other message. By default it does, unless it
    #: is a common word that the model let be: one "their" for "there" says nothing of the others.
    everywhere: bool | None = None

    def checked(self, db: Connection, entry: Entry) -> dict[str, Any]:
        word = entry.message.text[self.start : self.end]
        if not (word.strip() and len(word) == self.end - self.start <= 200):
            raise InputError("start and end must mark a word of the message, in characters.")
        edits = entry.predicted.get("Normalized", {}).get("edits", ())
        is_edited = any(edit["start"] == self.start for edit in edits)
        is_special = is_edited or static_encoder().zipf(word.lower()) < _COMMON
        everywhere = is_special if self.everywhere is None else self.everywhere
        return super().checked(db, entry) | {"word": word, "everywhere": everywhere}


class Relink(_Form):
    #: The id of an earlier message of the channel; its own id if it starts a conversation.
    parent: str

    def checked(self, db: Connection, entry: Entry) -> dict[str, Any]:
        address = rows.key(entry.channel, self.parent)
        earlier = select(messages.c.number).filter_by(address=address)
        if db.scalar(earlier.where(tuple_(*entry.order) >= backlog.ORDER).limit(1)) is None:
            raise InputError("The parent must be an earlier message of the same channel.")
        return super().checked(db, entry)


class Boundary(_Form):
    #: Whether a new topic begins at this message.
    opens: bool


class Side(_Form):
    stance: str

    def checked(self, db: Connection, entry: Entry) -> dict[str, Any]:
        parent = entry.fields().get("Link", {}).get("parent", entry.message.id)
        if self.stance not in _STANCES:
            raise InputError(f"A stance is one of: {', '.join(_STANCES)}.")
        if parent == entry.message.id:
            raise InputError("This message answers no other, so it has no stance. Link it first.")
        return {"stance": self.stance, "parent": parent}


class Home(_Form):
    #: Where the message belongs, which may be where it is.
    channel: str

    def checked(self, db: Connection, entry: Entry) -> dict[str, Any]:
        named = select(channels.c.name).filter_by(name=self.channel)
        similar = channels.c.number.in_(channel_numbers(db, [self.channel]))
        return {"channel": db.scalar(named) or db.scalar(select(channels.c.name).where(similar))}


FORMS: dict[str, type[_Form]] = {
    "normalize": Revision,
    "threads": Relink,
    "segments": Boundary,
    "stance": Side,
    "routing": Home,
}


def correct(db: Connection, number: int, task: str, value: dict[str, Any]) -> None:
    """Save a correction, in place of any earlier one of the same thing, and apply it at once."""
    entry = _entry(db, number)
    if task not in FORMS:
        raise InputError(f"There is no task {task!r}. Choose from: {', '.join(FORMS)}.")
    try:
        checked = msgspec.convert(value, FORMS[task]).checked(db, entry)
    except (msgspec.ValidationError, UnicodeError) as error:
        fields = ", ".join(FORMS[task].__struct_fields__)
        raise InputError(f"A correction of {task} has the fields {fields}. {error}.") from error
    row = {"message": number, "task": task, "slot": checked.get("start", 0)}
    serial = settings.take(db, "corrections")
    rows.put(db, corrections, [row | {"value": rows.encode(checked), "serial": serial}])
    _apply(db, entry, task)


def withdraw(db: Connection, number: int, task: str) -> None:
    """Take back a message's corrections of one task, so that the prediction shows again."""
    entry = _entry(db, number)
    db.execute(corrections.delete().filter_by(message=number, task=task))
    settings.take(db, "corrections")
    _apply(db, entry, task)


def counts(db: Connection) -> dict[str, int]:
    made = select(corrections.c.task, func.count()).group_by(corrections.c.task)
    return dict.fromkeys(FORMS, 0) | dict(db.execute(made).all())


def _entry(db: Connection, number: int) -> Entry:
    for entry in entries.load(db, [number]):
        if entry.conversation:
            return entry
    raise InputError("That message is not in the store. It may have been deleted.")


def _apply(db: Connection, entry: Entry, task: str) -> None:
    if task == "threads":
        upkeep.settle(db, [entry.number])
    elif entry.conversation:
        summaries.summarise(db, [entry.conversation])
