"""Reading and writing many rows at once, and the forms that values take in them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from importlib import import_module
from itertools import batched
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Connection, Table, bindparam

from unsnarl.formats.ids import digest
from unsnarl.formats.writers.jsonl import to_json
from unsnarl.types import Message

#: Rows in one statement, and messages in one transaction.
BATCH = 500

_EPOCH, _MICROSECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(microseconds=1)
_decode_message = msgspec.json.Decoder(Message).decode


def batches[T](items: Iterable[T], size: int = BATCH) -> Iterator[tuple[T, ...]]:
    return batched(items, size)


def among(
    db: Connection, statement: Any, column: ColumnElement[Any], values: Iterable[Any]
) -> list[Any]:
    """Run a statement on the rows where `column` has one of any number of values."""
    narrowed = _narrowed(statement, column)
    results = (db.execute(narrowed, {"among": batch}) for batch in batches(values, 4 * BATCH))
    return [row for result in results if result.returns_rows for row in result.all()]


@lru_cache(maxsize=64)
def _narrowed(statement: Any, column: ColumnElement[Any]) -> Any:
    """Building a statement costs more than running it on a few rows."""
    return statement.where(column.in_(bindparam("among", expanding=True)))


def put(
    db: Connection, table: Table, rows: Sequence[Mapping[str, Any]], keep: bool = False
) -> None:
    """Insert rows. Where the key is taken, replace the old row, or `keep` it."""
    if rows:
        db.execute(_upsert(db.dialect.name, table, () if keep else tuple(rows[0])), rows)


@cache
def _upsert(dialect: str, table: Table, replaced: tuple[str, ...]) -> Any:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    key = [column.name for column in table.primary_key]
    if values := {name: insert.excluded[name] for name in replaced if name not in key}:
        return insert.on_conflict_do_update(index_elements=key, set_=values)
    return insert.on_conflict_do_nothing()


def key(*parts: object) -> int:
    """A hash that fits a column of numbers."""
    return int(digest(*parts), 16) - 2**63


def encode(value: Any) -> str:
    return to_json(value).decode()


def decode(body: str) -> Any:
    try:
        return msgspec.json.decode(body)
    except msgspec.DecodeError:
        # Half an emoji, which only the slower parser accepts.
        return json.loads(body)


def message_in(body: str) -> Message:
    try:
        return _decode_message(body)
    except msgspec.DecodeError:
        return msgspec.convert(decode(body), Message)


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // _MICROSECOND
