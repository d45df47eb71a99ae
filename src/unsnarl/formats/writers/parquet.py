"""Parquet, with a typed column for each field."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, BinaryIO

from unsnarl.errors import needs_extra
from unsnarl.formats.writers.columns import Kind, json_cell, table
from unsnarl.formats.writers.strings import map_strings, well_formed
from unsnarl.types import Analyzed

_BATCHES_A_ROW_GROUP = 10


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

    def column(kind: Kind, values: Sequence[Any]) -> Any:
        if kind == "json":
            values = [None if value is None else json_cell(value) for value in values]
        try:
            return arrow.array(values, types[kind])
        except UnicodeEncodeError:
            return arrow.array(map_strings(values, well_formed), types[kind])

    with table(results, column) as (columns, batches):
        schema = arrow.schema({name: types[kind] for name, kind in columns.items()})
        tables = (arrow.table(batch, schema=schema) for batch in batches)
        with arrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
            while group := list(islice(tables, _BATCHES_A_ROW_GROUP)):
                writer.write_table(arrow.concat_tables(group))
