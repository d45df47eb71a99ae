"""CSV and its relatives, as spreadsheets and people save them."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

import msgspec

from unsnarl.errors import InputError
from unsnarl.formats import limits
from unsnarl.formats.base import DamagedError, Reading, truncated
from unsnarl.formats.cells import unguard
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers.columns import NULLS, match_columns
from unsnarl.types import Message

Row = dict[str, str | None]

_SEPARATORS = ",;\t|"
_TITLE_LINES = 30


class Header(msgspec.Struct, frozen=True):
    """A table's header row, below any title."""

    separator: str
    names: list[str]
    #: How many lines are above it.
    line: int
    #: Field to column, for the columns that were recognised.
    fields: dict[str, str]
    #: Whether a space follows each separator, as in a table that was typed.
    spaced: bool


def find_header(file: File, options: ReadOptions) -> Header | None:
    """The line and separator that give the most columns we know."""
    headers = []
    head = file.start.decode(file.encoding, "replace").lstrip("\ufeff")
    lines = islice(io.StringIO(head, newline=""), _TITLE_LINES)
    filled = [
        (number, line) for number, line in enumerate(lines) if line.strip() and len(line) < 10_000
    ]
    for number, line in filled:
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                names = _distinct([cell.strip() for cell in cells])
                # One word alone is a header only at the top: lower down it is a line of prose.
                if len(names) > 1 or number == filled[0][0]:
                    fields = match_columns(names, options.columns)
                    headers.append(
                        Header(separator, names, number, fields, f"{separator} " in line)
                    )
    return max(headers, key=lambda h: (len(h.fields), -h.line, len(h.names)), default=None)


def rows(file: File, header: Header, reading: Reading) -> Iterator[tuple[int, Row]]:
    """Each row below the header, with its first line's number. An empty cell is None."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    width = len(header.names)
    as_row = _exact_row if set(Message.__struct_fields__) <= set(header.names) else _tidied_row
    with file.text(reading.encoding_of(file)) as text:
        lines = _Lines(text)
        for number, cells in _split(lines, header, file.name, reading):
            if width == 1 and cells == [""]:
                pass  # written as "", which is an empty text and not an empty row
            elif not "".join(cells).strip():
                continue
            elif width == 1:
                cells = [header.separator.join(cells)]
            elif cells[1:] == header.names[1:]:
                continue  # tables that were joined end to end repeat their header
            if len(cells) < width and not lines.last.endswith(("\n", "\r")):
                raise truncated(file.name)
            try:
                yield (
                    number,
                    as_row(header, cells if len(cells) == width else _fitted(header, cells)),
                )
            except DamagedError as error:
                reading.skip(f"{file.name}, line {number}", error)


def _fitted(header: Header, cells: list[str]) -> list[str]:
    """Programs add or drop empty cells at the end of a row. Any other misfit is damage."""
    width = len(header.names)
    if header.fields["text"] in header.names[len(cells) :] or "".join(cells[width:]).strip():
        raise DamagedError("wrong number of cells", f"{len(cells)}, not {width}")
    return (cells + [""] * width)[:width]


def _exact_row(header: Header, cells: list[str]) -> Row:
    """A row that we wrote, which must read back to the same message."""
    return {name: unguard(cell) or None for name, cell in zip(header.names, cells, strict=True)}


def _tidied_row(header: Header, cells: list[str]) -> Row:
    row = {name: cell.strip() or None for name, cell in zip(header.names, cells, strict=True)}
    fields = header.fields
    if row[fields["text"]]:
        row[fields["text"]] = cells[header.names.index(fields["text"])].replace("\r\n", "\n")
    else:
        known = [row[fields[field]] for field in ("author", "author_id", "time") if field in fields]
        numbered = any(map(str.isdigit, row.get(fields.get("id", "")) or ""))
        if known and not any(known) and not numbered:  # a row of totals or units
            raise DamagedError("no text, author or time")
    for field in ("id", "reply_to", "root", "author_id"):
        if field in fields and (cell := row[fields[field]]):
            if cell in NULLS and field != "id":
                row[fields[field]] = None
            # pandas writes 12 as 12.0 in a column with gaps, and the reply would miss its parent.
            elif cell.endswith(".0") and cell[:-2].isdigit():
                row[fields[field]] = cell[:-2]
    return row


class _Lines:
    """A file's lines, remembering the last one so that a cut-off end can be told."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self.last = ""
        self.ended = False

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(limits.LINE + 1):
            self.last = line
            yield line
        self.ended = True


def _split(
    lines: _Lines, header: Header, name: str, reading: Reading
) -> Iterator[tuple[int, list[str]]]:
    above = header.line + 1
    reader = csv.reader(
        islice(lines, above, None),
        delimiter=header.separator,
        skipinitialspace=header.spaced,
        strict=True,
    )
    while True:
        number = above + reader.line_num + 1
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "limit" in str(error):
                raise limits.exceeded(name, f"a cell has over {limits.LINE:,} characters") from None
            if lines.ended or above + reader.line_num > number:
                raise InputError(
                    f"{name} is truncated or damaged: the quote that opens on line {number} is "
                    "not closed. Mend that line, or export it again."
                ) from None
            if header.separator == "\t":
                # Most programs write tab-separated text with no quoting at all.
                yield number, lines.last.rstrip("\r\n").split("\t")
            else:
                reading.skip(f"{name}, line {number}", DamagedError("stray quote"))


def _distinct(names: list[str]) -> list[str]:
    """No column is lost for having no name, or the name of another."""
    return [
        name if name and name not in names[:index] else f"{name or 'column'} {index + 1}"
        for index, name in enumerate(names)
    ]
