"""A row of any table, as a message."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import count, islice
from typing import Any

import msgspec

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import DamagedError, Reading, bare_channel, listing
from unsnarl.formats.ids import ContentIds, digest
from unsnarl.formats.readers.columns import DAY, NULLS, match_columns
from unsnarl.formats.times import Clock
from unsnarl.types import Message

_TRUE = {"true", "t", "yes", "y", "1", "1.0", "wahr", "vrai", "verdadero", "истина"}
_FALSE = {"false", "f", "no", "n", "0", "0.0", "", "falsch", "faux", "falso", "ложь"}
_NAME_KEYS = ("display_name", "displayName", "name", "username", "login", "text", "body", "id")
_TIME_OF_DAY = re.compile(r"\d\d?[:.]\d\d(?![./-]\d{4})")
_SURROGATES = re.compile("[\ud800-\udfff]")
_REDDIT_KINDS = ("t1_", "t3_")
_LABELS = ("id", "channel", "author", "reply_to", "root", "author_id", "url")
#: Rows without a text column after which the table is taken to have none.
_PATIENCE = 1000
#: Rows that are looked at to see which columns a table has, and what they hold.
_SAMPLE = 100


class RowReader:
    """Reads the rows of one table. `rows` gives them all again, if a date needs settling."""

    def __init__(
        self, name: str, reading: Reading, rows: Callable[[], Iterable[Any]] = tuple
    ) -> None:
        self._name, self._reading, self._rows = name, reading, rows
        self._chosen = reading.options.columns
        self._nested = [column for column in self._chosen.values() if "." in column]
        self._clock = Clock(reading, name, self._stamps)
        self._serial = reading.shared("rows without an id", count)
        self._ids = reading.shared("ids of rows", ContentIds)
        self._layout = lru_cache(maxsize=256)(self._match)
        self._fields_seen: set[str] = set()
        self._columns_seen: dict[str, None] = {}
        self._textless = 0

    def from_json(self, row: Any) -> Message:
        if not isinstance(row, dict):
            raise DamagedError("not an object with fields")
        if self._nested:
            row = row | {
                path: value for path in self._nested if (value := _dig(row, path)) is not None
            }
        fields, others = self._layout(tuple(row))
        if "text" not in fields:
            self._without_text(fields)
        values = {
            field: value for field, name in fields.items() if (value := row[name]) is not None
        }
        meta = {name: row[name] for name in others if row[name] is not None} if others else {}
        if DAY in values and not _join_day(values):
            meta[fields[DAY]] = row[fields[DAY]]
        return self._message(values, meta, fields)

    def from_python(self, row: Any) -> Message:
        """From a row that may hold NaN, dates, NumPy values and the like."""
        if not isinstance(row, Mapping):
            raise DamagedError("not an object with fields")
        return self.from_json({str(name): _plain(value) for name, value in row.items()})

    def finish(self) -> None:
        """Raise if a column that is needed, or that the user named, was in no row."""
        for field in ("text", *self._chosen):
            if self._columns_seen and field not in self._fields_seen:
                raise self.no_column(field, self._columns_seen)

    def no_column(self, field: str, columns: Iterable[str]) -> InputError:
        wanted = repr(self._chosen[field]) if field in self._chosen else f"for the {field}"
        return InputError(
            f"{self._name} has no column {wanted}. Name it with --columns {field}=NAME. "
            f"The columns are: {listing(columns)}."
        )

    def _match(self, names: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
        fields = match_columns(names, self._chosen)
        if any(field not in (name, *self._chosen) for field, name in fields.items()):
            fields = match_columns(self._candidates(names), self._chosen)
        self._fields_seen.update(fields)
        if len(self._columns_seen) < _PATIENCE:
            self._columns_seen.update(dict.fromkeys(names))
        guessed = [
            f"{field}={name}"
            for field, name in fields.items()
            if field not in (name.lower(), DAY, *self._chosen)
        ]
        if guessed:
            self._reading.guess(
                f"Columns were read as {','.join(guessed)}; --columns overrides that"
            )
        return fields, [name for name in names if name not in fields.values()]

    def _candidates(self, names: tuple[str, ...]) -> list[str]:
        """The columns that may hold a field, without those that only look as if they did."""
        free, sampled = list(names), {name for row in self._sample for name in row}
        while wrong := [
            name
            for field, name in match_columns(free, self._chosen).items()
            if field not in (name, *self._chosen)
            # Where other rows have an `author`, this one's `name` does not stand in for it.
            and (
                (field in sampled and name not in self._stand_ins(field))
                or (field in ("time", DAY) and "text" in names and self._holds_no_time(name))
            )
        ]:
            free = [name for name in free if name not in wrong]
        return free

    @cached_property
    def _sample(self) -> list[Mapping[str, Any]]:
        return [row for row in islice(self._rows(), _SAMPLE) if isinstance(row, Mapping)]

    def _stand_ins(self, field: str) -> set[str]:
        """The columns that no row has beside `field`, which may be other spellings of it."""
        beside = {name for row in self._sample if field in row for name in row}
        return {name for row in self._sample for name in row} - beside

    def _holds_no_time(self, name: str) -> bool:
        cells = [cell for row in self._sample if (cell := row.get(name)) is not None]
        return bool(cells) and not any(
            not isinstance(cell, dict | list) and re.search(r"\d", str(cell)) for cell in cells
        )

    def _without_text(self, fields: dict[str, str]) -> None:
        self._textless += 1
        if self._textless == _PATIENCE and "text" not in self._fields_seen:
            self.finish()
        if not fields:
            raise DamagedError("no field of a message")

    def _message(
        self, values: dict[str, Any], meta: dict[str, Any], fields: dict[str, str]
    ) -> Message:
        if isinstance(author := values.get("author"), dict) and "id" in author:
            values.setdefault("author_id", author["id"])
        for field in _LABELS:
            if field in values and type(values[field]) is not str:
                values[field] = _label(values[field])
        if type(values.setdefault("text", "")) is not str:
            values["text"] = _label(values["text"])
        if "time" in values:
            time = values["time"]
            absent = isinstance(time, str) and time.strip() in NULLS
            values["time"] = None if absent else self._clock.read(time)
        if "channel" in values:
            values["channel"] = bare_channel(values["channel"])
        for field, convert in _STRUCTURED.items():
            if field in values:
                try:
                    values[field] = convert(values[field])
                except ValueError:
                    # The column only shares a name with our field, so nothing of it is lost.
                    meta[fields[field]] = values.pop(field)
        if meta:
            values["meta"] = values.get("meta", {}) | meta
        for link in ("reply_to", "root"):
            if values.get(link) == "":
                del values[link]
        if not values.get("id"):
            said = [values.get(field) for field in ("channel", "time", "author", "text")]
            # With no time, equal rows may lie too far apart to be counted.
            timed = values.get("time")
            values["id"] = self._ids(*said) if timed else digest(next(self._serial), *said)
        elif fields.get("reply_to") == "parent_id":
            _match_reddit_parent(values)
        return Message(**values)

    def _stamps(self) -> Iterator[object]:
        for row in self._rows():
            if isinstance(row, Mapping):
                fields, _ = self._layout(tuple(map(str, row)))
                cells = (row.get(fields.get(field)) for field in (DAY, "time"))
                yield " ".join(str(cell) for cell in cells if cell is not None)


def _join_day(values: dict[str, Any]) -> bool:
    """Put the date column before a time of day. False if the time is whole without it."""
    day, time = values.pop(DAY), str(values.get("time", "")).strip()
    if time and (len(time) > 18 or not _TIME_OF_DAY.match(time) or time.count("/") > 1):
        return False
    values["time"] = f"{str(day).removesuffix('T00:00:00')} {time}".strip()
    return True


def _match_reddit_parent(values: dict[str, Any]) -> None:
    """Tables made from Reddit put a prefix on the parent's id, and none on the row's own."""
    parent = values.get("reply_to", "")
    if parent.startswith(_REDDIT_KINDS) and not values["id"].startswith(_REDDIT_KINDS):
        values["reply_to"] = parent[3:]


def _dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _label(value: Any) -> str:
    if isinstance(value, dict):
        for key in _NAME_KEYS:
            if value.get(key) is not None:
                return _label(value[key])
    if isinstance(value, dict | list):
        raise DamagedError("a list or object where text belongs", value)
    # pandas turns whole numbers into floats when their column has a gap.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _flag(value: Any) -> bool:
    word = str(value).strip().lower()
    if word not in _TRUE and word not in _FALSE:
        raise ValueError(value)
    return word in _TRUE


def _json_cell(shape: Any) -> Callable[[Any], Any]:
    return lambda value: msgspec.convert(
        jsonio.loads(value) if isinstance(value, str) else value, shape
    )


_STRUCTURED: dict[str, Callable[[Any], Any]] = {
    "system": _flag,
    "bot": _flag,
    "reactions": _json_cell(dict[str, int]),
    "attachments": _json_cell(tuple[str, ...]),
    "meta": _json_cell(dict),
}


def _plain(value: Any) -> Any:
    """A value as JSON would hold it, with None for all the ways of saying that it is missing."""
    if isinstance(value, str):
        return str(value) if value.isascii() else _SURROGATES.sub("\ufffd", value)
    if value is None or type(value) in (bool, int):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set):
        return [_plain(each) for each in value]
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float):
        return value if value == value else None
    return str(value)
