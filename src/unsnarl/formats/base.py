"""What a reader is, what it yields, and where it reports."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import msgspec

from unsnarl.errors import InputError
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.types import Message, Receipt

_POSITIONS_SHOWN = 20
_REMARKS_SHOWN = 50


class UnrecognizedError(InputError):
    """An input is readable, but in no known format. It may be plain text."""


class DamagedError(ValueError):
    """One record cannot be read. The receipt counts by `reason`, and shows `detail` with it."""

    def __init__(self, reason: str, detail: object = "") -> None:
        super().__init__(f"{reason} ({str(detail)[:100]})" if detail else reason)
        self.reason = reason


class Change(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a record says about another message, which may come earlier, later or not at all."""

    id: str
    deleted: bool = False
    #: An edit, with when it was made and by whom. Nobody can edit another person's message.
    text: str | None = None
    edited: datetime | None = None
    editor: str | None = None
    reaction: str | None = None
    #: The id of the record that says this, if that can itself be repeated or deleted.
    source: str | None = None
    root: str | None = None
    reply_count: int | None = None


Record = Message | Change
#: Is shown the rows that are read but not yielded, and member lists: they name people too.
Witness = Callable[[Message], None]


class Format(msgspec.Struct, frozen=True):
    """One kind of export. A plugin's format is the same record as a built-in one."""

    name: str
    #: Whether a file is in this format, from `File.head`, `File.outline` or `File.start`.
    detect: Callable[[File, ReadOptions], bool]
    #: The records of one file, in any order. Sorting, repeats and filters are handled afterwards.
    read: Callable[[File, Reading], Iterable[Record]]
    #: A log's order is truer than its clock, so it is not sorted by time.
    keeps_order: bool = False
    #: Ids are the user's own, and another channel or author may use the same one.
    local_ids: bool = False
    #: The folder that an export with this file fills. Its other files (member lists, uploads)
    #: belong to it, and are not read as exports of their own.
    folder: Callable[[File], PurePosixPath | None] = lambda file: None
    #: A named file that nothing detects is still read if it ends in one of these, so that the
    #: reader can say what is wrong with it.
    suffixes: tuple[str, ...] = ()


class Reading:
    """One run over some inputs: its options, its receipt, and what its files share."""

    def __init__(
        self, options: ReadOptions, receipt: Receipt | None = None, witness: Witness | None = None
    ) -> None:
        self.witness = witness
        #: If set, it collects deletions, and changes to messages that are not in the input.
        self.changes: list[Change] | None = None
        self.options = options
        self.receipt = Receipt() if receipt is None else receipt
        #: Channels that an export lists, with or without messages.
        self.channels: set[str] = set()
        #: Ids of channels and authors to their names, for exports that may give the name later.
        self.names: dict[str, str] = {}
        #: Called once every file has been read.
        self.at_end: list[Callable[[], None]] = []
        self._channel_ids: dict[str, str] = {}
        self._shared: dict[object, Any] = {}
        self._tallies: dict[str, tuple[int, int]] = {}

    def again(self) -> Reading:
        """For a second look at a file, which must not count its faults twice."""
        return Reading(self.options)

    def shared[T](self, key: object, make: Callable[[], T]) -> T:
        """A value that is made once for all files, such as an export's member list."""
        if key not in self._shared:
            self._shared[key] = make()
        value: T = self._shared[key]
        return value

    def channel_name(self, name: str, id: str) -> str:
        """A channel's name, with its id added if another channel already has that name."""
        name = bare_channel(name)
        return name if self._channel_ids.setdefault(name, id) == id else f"{name} ({id})"

    def each[T](
        self,
        name: str,
        rows: Iterable[tuple[int, T]],
        build: Callable[[T], Record | Iterable[Record] | None],
        unit: str = "record",
    ) -> Iterator[Record]:
        """Build records from numbered rows. A row that raises `ValueError` is skipped."""
        for number, row in rows:
            try:
                built = build(row)
                if isinstance(built, Message | Change):
                    yield built
                elif built is not None:
                    yield from built
            except (ValueError, OverflowError, msgspec.ValidationError) as error:
                self.skip(f"{name}, {unit} {number}", error)

    def skip(self, position: str, error: Exception) -> None:
        """Account for a damaged record, or stop at it under `strict`."""
        damage = error if isinstance(error, DamagedError) else DamagedError("malformed", error)
        if self.options.strict:
            raise InputError(f"{position}: {damage}. Mend it, or leave out --strict to skip it.")
        skipped = self.receipt.skipped
        skipped[damage.reason] = skipped.get(damage.reason, 0) + 1
        if len(self.receipt.skipped_at) < _POSITIONS_SHOWN:
            self.receipt.skipped_at.append(f"{position}: {damage}")

    def leave_out(self, reason: str, count: int = 1) -> None:
        """Account for sound records that are not yielded."""
        if count:
            self.receipt.left_out[reason] = self.receipt.left_out.get(reason, 0) + count

    def introduce(self, person: str, *names: str | None) -> None:
        """Call with a person's id and every name that the export lists for them."""
        if self.witness:
            for name in filter(None, names):
                self.witness(Message(id="", text="", author=name, author_id=person))

    def hides_private(self) -> bool:
        """Call for each private record: whether to leave it out, which is then accounted for."""
        if not self.options.include_private:
            self.leave_out("private")
        return not self.options.include_private

    def guess(self, text: str) -> None:
        _remark(self.receipt.guesses, text)

    def note(self, text: str) -> None:
        _remark(self.receipt.notes, text)

    def tally(self, label: str, count: int = 1) -> None:
        """Add to a note of the form `label: total`."""
        if count:
            notes = self.receipt.notes
            index, total = self._tallies.get(label, (len(notes), 0))
            self._tallies[label] = index, total + count
            notes[index : index + 1] = [f"{label}: {total + count:,}"]

    def encoding_of(self, file: File) -> str:
        """The encoding of a file that a person may have saved; a guess goes in the receipt."""
        if not self.options.encoding and not file.encoding.startswith("utf"):
            self.guess(f"{file.name} was read as {file.encoding}; --encoding overrides that")
        return file.encoding


def bare_channel(name: str) -> str:
    return name.lstrip("#") or name


def truncated(name: str) -> InputError:
    return InputError(
        f"{name} is truncated: it ends in the middle of a record. Download or export it again."
    )


def listing(names: Iterable[str], most: int = 40) -> str:
    """Names for a message to the user.

    >>> listing("abcd", most=2)
    'a, b and 2 more'
    """
    every = list(names)
    more = f" and {len(every) - most:,} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more


def _remark(remarks: list[str], text: str) -> None:
    if len(remarks) < _REMARKS_SHOWN and text not in remarks:
        remarks.append(text)
