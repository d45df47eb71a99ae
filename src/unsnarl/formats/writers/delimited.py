"""CSV and TSV that a spreadsheet opens as it should, and in which no cell runs as a formula."""

import csv
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TextIO

import msgspec

from unsnarl.formats.cells import guard
from unsnarl.formats.writers.columns import Kind, json_cell, table
from unsnarl.formats.writers.strings import well_formed
from unsnarl.types import Analyzed


def _nested(value: Any) -> str:
    return guard(json_cell(value)) if value or value == 0 else ""


_CELLS: dict[Kind, Callable[[Any], str]] = {
    "text": lambda text: guard(well_formed(text)),
    "integer": str,
    "number": str,
    "boolean": lambda flag: "true" if flag else "false",
    "time": msgspec.to_builtins,
    "texts": _nested,
    "json": _nested,
}


def _column(kind: Kind, values: Sequence[Any]) -> list[str]:
    cell = _CELLS[kind]
    return ["" if value is None else cell(value) for value in values]


def write(results: Iterable[Analyzed], file: TextIO, delimiter: str) -> None:
    with table(results, _column) as (columns, batches):
        # Without a byte order mark, Excel reads UTF-8 as the local code page.
        file.write("\ufeff")
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerow(columns)
        for batch in batches:
            writer.writerows(zip(*batch, strict=True))
