"""Parquet, with a typed column for each field."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from pathlib import Path
from typing import Any, BinaryIO

from unsnarl.errors import OutputError, needs_extra
from unsnarl.formats import remote
from unsnarl.formats.writers.atomic import check_folder
from unsnarl.formats.writers.columns import Kind, json_cell, table
from unsnarl.formats.writers.strings import map_strings, well_formed
from unsnarl.types import Analyzed

PART_ROWS = 250_000
_PART_NAME = re.compile(r"part-\d{6}\.parquet")
#: A row group waits in memory, so it ends at so many rows or bytes.
_GROUP_ROWS, _GROUP_BYTES = 20_000, 32 << 20


def load_arrow() -> Any:
    """The `pyarrow` package, or an error that says how to install it."""
    with needs_extra("parquet", "Writing Parquet"):
        import pyarrow.parquet
    return pyarrow


def is_folder(path: str | Path) -> bool:
    """Whether a path asks for a table in parts: it ends in a slash, or is a folder already."""
    return str(path).endswith(("/", os.sep)) or Path(path).is_dir()


def check_parts(path: str | Path) -> None:
    """Refuse to replace a folder that holds anything but our own parts."""
    if remote.is_url(path):
        names = remote.names_in(str(path))
    else:
        check_folder(Path(path))
        names = [entry.name for entry in Path(path).glob("*")]
    if strangers := [name for name in names if not _PART_NAME.fullmatch(name)]:
        raise OutputError(
            f"Will not replace the folder {remote.shown(str(path))}: it holds {min(strangers)}, "
            "which would be lost. Name a new folder."
        )


def write_parts(results: Iterable[Analyzed], folder: Path) -> None:
    """Files whose names sort in the order of their rows. No results give one empty file."""
    stream = iter(results)
    first = list(islice(stream, 1))
    for number in count():
        with (folder / f"part-{number:06}.parquet").open("xb") as file:
            write(chain(first, islice(stream, PART_ROWS - 1)), file)
        if not (first := list(islice(stream, 1))):
            return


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
            for group in _row_groups(tables):
                writer.write_table(arrow.concat_tables(group))


def _row_groups(tables: Iterable[Any]) -> Iterator[list[Any]]:
    group, rows, size = [], 0, 0
    for each in tables:
        group.append(each)
        rows, size = rows + len(each), size + each.nbytes
        if rows >= _GROUP_ROWS or size >= _GROUP_BYTES:
            yield group
            group, rows, size = [], 0, 0
    if group:
        yield group
