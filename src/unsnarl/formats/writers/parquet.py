"""Parquet, with a typed column for each field."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, BinaryIO

from unsnarl.errors import needs_extra
from unsnarl.formats.writers.columns import Kind, json_cell, table
from unsnarl.formats.writers.strings import well_formed
from unsnarl.types import Analyzed

_ROW_GROUP = 20_000
_CELLS: dict[Kind, Callable[[Any], Any]] = {
    "text": well_formed,
    "texts": lambda texts: list(map(well_formed, texts)),
    "json": json_cell,
}


def load_arrow() -> Any:
    """The `pyarrow` package, or an error that says how to install it."""
    with needs_extra("parquet", "Writing Parquet"):
        import pyarrow.parquet
    return pyarrow


def write(results: Iterable[Analyzed], file: BinaryIO) -> None:
    arrow = load_arrow()
    types: dict[Kind, Any] = {
        "text": arrow.string(),
        "integer": arrow.int64(),
        "number": arrow.float64(),
        "boolean": arrow.bool_(),
        "time": arrow.timestamp("us", tz="UTC"),
        "texts": arrow.list_(arrow.string()),
        "json": arrow.string(),
    }
    with table(results) as (columns, rows):
        schema = arrow.schema({name: types[kind] for name, kind in columns.items()})
        stream = iter(rows)
        with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            while group := list(islice(stream, _ROW_GROUP)):
                cells = [
                    _cells((row.get(name) for row in group), columns[name]) for name in columns
                ]
                writer.write_table(arrow.table(cells, schema=schema))


def _cells(values: Iterable[Any], kind: Kind) -> list[Any]:
    if cell := _CELLS.get(kind):
        return [None if value is None else cell(value) for value in values]
    return list(values)
