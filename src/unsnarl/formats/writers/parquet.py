"""Parquet, with a typed column for each field."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import chain, groupby
from operator import itemgetter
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


def check_arrow() -> None:
    """Say how to install `pyarrow` if it is missing, without loading it."""
    with needs_extra("parquet", "Writing Parquet"):
        if not find_spec("pyarrow"):
            raise ModuleNotFoundError(name="pyarrow")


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


def write(results: Iterable[Analyzed], file: BinaryIO) -> None:
    with _as_arrow(results) as (schema, tables):
        _write(schema, tables, file)


def write_parts(results: Iterable[Analyzed], folder: Path) -> None:
    """Files whose names sort in the order of their rows. No results give one empty file."""
    with _as_arrow(results) as (schema, tables):
        parts = groupby(_with_part_numbers(tables), itemgetter(0))
        for number, pieces in chain([next(parts, (0, iter(())))], parts):
            with (folder / f"part-{number:06}.parquet").open("xb") as file:
                _write(schema, (piece for _, piece in pieces), file)


@contextmanager
def _as_arrow(results: Iterable[Analyzed]) -> Iterator[tuple[Any, Iterator[Any]]]:
    """The schema, and the rows as small tables."""
    with table(results, _cells) as (columns, batches):
        # Only now, when the analyses have given back their memory: Arrow takes 100 MB to load.
        import pyarrow as arrow

        types: dict[Kind, Any] = {
            "text": arrow.string(),
            "integer": arrow.int64(),
            "number": arrow.float64(),
            "boolean": arrow.bool_(),
            "time": arrow.timestamp("us", tz="UTC"),
            "texts": arrow.list_(arrow.string()),
            "json": arrow.string(),
        }
        schema = arrow.schema({name: types[kind] for name, kind in columns.items()})

        def column(values: Sequence[Any], type: Any) -> Any:
            try:
                return arrow.array(values, type)
            except UnicodeEncodeError:
                return arrow.array(map_strings(values, well_formed), type)

        arrays = (list(map(column, batch, schema.types)) for batch in batches)
        yield schema, (arrow.table(each, schema=schema) for each in arrays)


def _cells(kind: Kind, values: Sequence[Any]) -> Sequence[Any]:
    if kind != "json":
        return values
    return [None if value is None else json_cell(value) for value in values]


def _write(schema: Any, tables: Iterable[Any], file: BinaryIO) -> None:
    import pyarrow.parquet

    with pyarrow.parquet.ParquetWriter(file, schema, compression="zstd") as writer:
        for group in _row_groups(tables):
            writer.write_table(pyarrow.concat_tables(group))


def _with_part_numbers(tables: Iterable[Any]) -> Iterator[tuple[int, Any]]:
    """A table that would cross into the next part is cut there."""
    rows = 0
    for rest in tables:
        while len(rest):
            number, filled = divmod(rows, PART_ROWS)
            piece, rest = rest[: PART_ROWS - filled], rest[PART_ROWS - filled :]
            rows += len(piece)
            yield number, piece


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
