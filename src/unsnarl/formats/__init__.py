"""Read chat exports into messages, whatever their format, packing or encoding."""

from unsnarl.formats.base import Change, DamagedError, Format, Reading, UnrecognizedError
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import BUILT_IN
from unsnarl.formats.reading import can_stream, read, read_records, stream
from unsnarl.formats.times import parse_time

__all__ = [
    "BUILT_IN",
    "Change",
    "DamagedError",
    "File",
    "Format",
    "ReadOptions",
    "Reading",
    "UnrecognizedError",
    "can_stream",
    "parse_time",
    "read",
    "read_records",
    "stream",
]
