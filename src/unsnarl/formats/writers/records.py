"""Plain records, such as scored pairs, as a table."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from unsnarl.formats.cells import guard
from unsnarl.formats.writers.columns import json_cell
from unsnarl.scratch import spooled


def write(
    records: Iterable[Mapping[str, Any]], file: TextIO, delimiter: str, first: Sequence[str]
) -> None:
    """The last record may be the first with some column, so rows wait on disk until then."""
    columns = dict.fromkeys(first)

    def row(record: Mapping[str, Any]) -> dict[str, str]:
        columns.update(dict.fromkeys(record))
        return {name: _cell(value) for name, value in record.items() if value is not None}

    with spooled(map(row, records)) as rows:
        file.write("\ufeff")
        writer = csv.DictWriter(file, list(columns), delimiter=delimiter)
        writer.writerow({name: guard(name) for name in columns})
        writer.writerows(rows)


def _cell(value: Any) -> str:
    return guard(value) if isinstance(value, str) else json_cell(value)
