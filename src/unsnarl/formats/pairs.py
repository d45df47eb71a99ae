"""Replies with their parents, one pair to a line of JSON Lines or a row of CSV."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import Reading
from unsnarl.formats.files import File, list_files
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import delimited
from unsnarl.types import Receipt

_SHAPE = 'A pair looks like {"parent": "...", "reply": "..."}.'


class PairRecord(NamedTuple):
    parent: str
    reply: str
    #: Everything that the line holds.
    fields: Mapping[str, Any]
    position: str


class NotPairsError(InputError):
    """Not even the first record is a pair."""


class _Unforgiving(Reading):
    """A skipped line would shift every later result onto the wrong pair."""

    def skip(self, position: str, error: Exception) -> None:
        raise InputError(f"{position}: {error}. Mend that line.")


def read_pairs(source: str | Path, options: ReadOptions, receipt: Receipt) -> Iterator[PairRecord]:
    with ExitStack() as stack:
        files, is_folder = list_files(source, options.encoding, stack)
        for file in files:
            # An export's files are JSON of many shapes, which would be taken for damaged lines.
            if is_folder and file.head.lstrip()[:1] in ("{", "[") and '"reply"' not in file.head:
                raise NotPairsError(f"{file.name}: there is no `reply`. {_SHAPE}")
            for count, (place, fields) in enumerate(_rows(file, _Unforgiving(options, receipt))):
                if count == 0 and not (isinstance(fields, dict) and "reply" in fields):
                    raise NotPairsError(f"{file.name}, {place}: there is no `reply`. {_SHAPE}")
                yield pair_record(fields, f"{file.name}, {place}")


def pair_record(fields: Any, position: str) -> PairRecord:
    if not isinstance(fields, Mapping) or fields.get("reply") is None:
        raise InputError(f"{position}: there is no `reply`. {_SHAPE}")
    parent, reply = fields.get("parent"), fields["reply"]
    # A table's empty cell is NaN, which differs from itself.
    parent, reply = ("" if text is None or text != text else text for text in (parent, reply))
    if not (isinstance(parent, str) and isinstance(reply, str)):
        raise InputError(f"{position}: `parent` and `reply` must be text. {_SHAPE}")
    return PairRecord(parent, reply, fields, position)


def _rows(file: File, reading: Reading) -> Iterator[tuple[str, Any]]:
    opening = file.head.lstrip()[:1]
    if opening == "[" or (opening == "{" and file.head.lstrip()[1:2] in "\r\n"):
        return ((f"record {number}", value) for number, value in jsonio.values(file, reading))
    if opening in ("{", ""):
        lines = jsonio.line_values(file.lines(reading.encoding_of(file)), file.name, reading)
        return ((f"line {number}", value) for number, value in lines)
    # The table reader finds columns by the fields of a message, so two of those stand in.
    columns = {"text": "reply", "reply_to": "parent"}
    header = delimited.find_header(file, replace(reading.options, columns=columns))
    if header is None or "text" not in header.fields:
        raise NotPairsError(
            f"{file.name}, line 1: there is no `reply`. {_SHAPE} A table needs those two columns."
        )
    ours = {header.fields.get(field): name for field, name in columns.items()}
    return (
        (f"line {number}", {ours.get(name, name): cell for name, cell in row.items()})
        for number, row in delimited.rows(file, header, reading)
    )
