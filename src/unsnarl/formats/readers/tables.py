"""Tables of messages from anywhere, ours included: JSON Lines, CSV and Parquet."""

from collections.abc import Iterator
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from unsnarl.errors import InputError, needs_extra
from unsnarl.formats import compression, jsonio
from unsnarl.formats.base import Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import delimited
from unsnarl.formats.readers.columns import match_columns
from unsnarl.formats.readers.rows import RowReader

#: Where the rows may be in a JSON document that is not itself the list of them.
_WRAPPERS = ("messages", "data", "items", "records", "rows", "results")
_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def _wrapper(file: File, options: ReadOptions) -> str | None:
    """The path of the objects that have a text column: empty for the top level."""
    for path in ("", "item.", *(f"{wrapper}.item." for wrapper in _WRAPPERS)):
        names = [each.removeprefix(path) for each in file.outline if each.startswith(path)]
        keys = [name for name in names if "." not in name or name in options.columns.values()]
        if "text" in match_columns(keys, options.columns):
            return path.removesuffix(".")
    return None


def _detect_json(file: File, options: ReadOptions) -> bool:
    if file.head.strip() == "[]" or (options.columns and file.outline):
        return True
    return _wrapper(file, options) is not None


def _detect_ours(file: File, _: ReadOptions) -> bool:
    """No platform has these keys together, whatever others of its own came along with them."""
    return file.is_json_lines and "text" in file.outline and bool(file.outline & {"author", "time"})


def _read_json(file: File, reading: Reading) -> Iterator[Record]:
    path = _wrapper(file, reading.options) or ""

    def values(reading: Reading) -> jsonio.Rows:
        return (
            jsonio.items(file, path, file.encoding) if "." in path else jsonio.values(file, reading)
        )

    rows = RowReader(file.name, reading, lambda: (row for _, row in values(reading.again())))
    unit = "line" if file.is_json_lines and "." not in path else "record"
    yield from reading.each(file.name, values(reading), rows.from_json, unit)
    rows.finish()


def _is_binary(file: File) -> bool:
    """Spares each photo in a folder the search for its encoding."""
    return file.head.count("\0", 0, 4000) > 8


def _detect_csv(file: File, options: ReadOptions) -> bool:
    header = None if file.outline or _is_binary(file) else delimited.find_header(file, options)
    if header is None or "text" not in header.fields:
        return False
    # One familiar word is weak evidence: "Thanks for the post, Ada" is not a header.
    is_prose = header.line > 0 or (header.spaced and not options.columns)
    return len(header.fields) > 1 or not is_prose or file.path.suffix.lower() in CSV.suffixes


def _read_csv(file: File, reading: Reading) -> Iterator[Record]:
    header = delimited.find_header(file, reading.options)
    if header is None:
        raise InputError(f"{file.name} has no header row. Add one, with a column named text.")
    rows = RowReader(
        file.name,
        reading,
        lambda: (row for _, row in delimited.rows(file, header, reading.again())),
    )
    for field in ("text", *reading.options.columns):
        if field not in header.fields:
            raise rows.no_column(field, header.names)
    if header.line:
        reading.note(
            f"{file.name}: the header is on line {header.line + 1}; what is above was not read"
        )
    return reading.each(file.name, delimited.rows(file, header, reading), rows.from_json, "line")


def _partition_columns(file: File) -> dict[str, str | None]:
    """A partitioned table keeps some columns in its folders' names, as in `channel=help/`."""
    folders = takewhile(lambda name: "=" in name, reversed(file.path.parent.parts))
    pairs = (name.split("=", 1) for name in folders)
    return {unquote(name): None if value == _NO_VALUE else unquote(value) for name, value in pairs}


def _read_parquet(file: File, reading: Reading) -> Iterator[Record]:
    with needs_extra("parquet", "Reading Parquet"):
        import pyarrow
        from pyarrow import parquet

    shared = _partition_columns(file)

    def values() -> Iterator[dict[str, Any]]:
        try:
            with file.open_raw() as data:
                for batch in parquet.ParquetFile(data).iter_batches(4096):
                    rows = batch.to_pylist()
                    yield from (shared | row for row in rows) if shared else rows
        except (pyarrow.ArrowException, OverflowError, *compression.DAMAGE) as error:
            raise compression.unreadable(file.name, error) from None

    rows = RowReader(file.name, reading, values)
    yield from reading.each(file.name, enumerate(values(), 1), rows.from_python, "row")
    rows.finish()


JSON_LINES = Format(
    "jsonl", _detect_json, _read_json, local_ids=True, suffixes=(".jsonl", ".ndjson")
)
OUR_JSON_LINES = replace(JSON_LINES, detect=_detect_ours)
CSV = Format("csv", _detect_csv, _read_csv, local_ids=True, suffixes=(".csv", ".tsv"))
PARQUET = Format(
    "parquet", lambda file, _: file.start[:4] == b"PAR1", _read_parquet, local_ids=True
)
