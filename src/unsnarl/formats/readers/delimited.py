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
from unsnarl.formats.readers.columns import match_columns
from unsnarl.types import Message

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


def rows(
    file: File, header: Header, reading: Reading
) -> Iterator[tuple[int, dict[str, str | None]]]:
    """Each row below the header, with its first line's number. An empty cell is None."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    names, width = header.names, len(header.names)
    text_column = header.fields["text"]
    needed = names.index(text_column) + 1
    ours = set(Message.__struct_fields__) <= set(names)
    with file.text(reading.encoding_of(file)) as text:
        lines = _Lines(text)
        for number, cells in _split(lines, header, file.name, reading):
            if width == 1:
                cells = [header.separator.join(cells)]
            if len(cells) != width and any(cells):
                if len(cells) < width and not lines.last.endswith(("\n", "\r")):
                    raise truncated(file.name)
                if len(cells) < needed or any(cells[width:]):
                    damage = DamagedError("wrong number of cells", f"{len(cells)}, not {width}")
                    if "".join(cells).strip():
                        reading.skip(f"{file.name}, line {number}", damage)
                    continue
            if ours:
                row = {
                    name: unguard(cell) for name, cell in zip(names, cells, strict=False) if cell
                }
            else:
                row = {
                    name: tidy
                    for name, cell in zip(names, cells, strict=False)
                    if (tidy := cell.strip())
                }
                if text_column in row:
                    row[text_column] = cells[needed - 1].replace("\r\n", "\n")
            # Tables that were joined end to end repeat their header.
            if row and (
                width == 1 or row.get(text_column) != text_column or cells[1:] != names[1:]
            ):
                yield number, dict.fromkeys(names) | row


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
