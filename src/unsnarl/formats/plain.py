"""Plain text, as lines: what is left when an input is no export."""

import codecs
import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePosixPath
from typing import IO, cast

from unsnarl.formats import limits
from unsnarl.formats.base import Format, Reading
from unsnarl.formats.decoding import undecodable
from unsnarl.formats.files import File, list_files, source_name
from unsnarl.formats.readers.tables import CSV

#: The value of `--format` that skips detection.
NAME = "text"

_BLOCK = 1 << 16
_STRAY_NULS = 8
#: Of gzip, zstd, zip and PDF.
_SIGNATURES = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"PK\3\4", b"%PDF-")


def open_lines(
    source: str | Path, formats: Sequence[Format], reading: Reading, stack: ExitStack
) -> Iterator[list[str]] | None:
    """An input's lines with their ends, in batches of whatever has arrived.

    If it is an export the result is None, and standard input is left unread.
    """
    wanted, encoding = reading.options.format, reading.options.encoding
    if wanted not in (None, NAME):
        return None
    if piped := str(source) == "-":
        start = cast(io.BufferedReader, sys.stdin.buffer).peek()
        name = source_name(source)
        file = File(name, PurePosixPath(), lambda: io.BytesIO(start), len(start), encoding, {})
        # Its start alone cannot be unpacked, and may end inside a character.
        file.start = start if start.endswith(b"\n") else start.rpartition(b"\n")[0] or start
    else:
        files, is_folder = list_files(source, encoding, stack)
        if is_folder:
            return None
        (file,) = files
    if not wanted and not _is_plain(file, formats, reading):
        return None
    reading.receipt.sources[file.name] = NAME
    data = sys.stdin.buffer if piped else stack.enter_context(file.open())
    return _batches(data, file.name, reading.encoding_of(file))


def _is_plain(file: File, formats: Sequence[Format], reading: Reading) -> bool:
    is_wide = file.start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_binary = file.start.count(0) > _STRAY_NULS and not (is_wide or reading.options.encoding)
    if is_binary or file.start.startswith(_SIGNATURES) or file.outline - {"item"}:
        return False
    if any(file.path.suffix.lower() in format.suffixes for format in formats):
        return False
    # A first line that only says "message" is a post like any other, and no table's header.
    is_table = reading.options.columns or re.match("[^\r\n]*[,;\t|]", file.head)
    likely = (format for format in formats if format is not CSV or is_table)
    return not any(format.detect(file, reading.options) for format in likely)


def _batches(data: IO[bytes], name: str, encoding: str) -> Iterator[list[str]]:
    decode = codecs.getincrementaldecoder(encoding)().decode
    unfinished: list[str] = []
    try:
        while block := cast(io.BufferedReader, data).read1(_BLOCK):
            *ended, rest = decode(block).split("\n")
            lines = [f"{line}\n" for line in ended]
            if lines:
                yield ["".join([*unfinished, lines[0]]), *lines[1:]]
                unfinished.clear()
            unfinished.append(rest)
            if sum(map(len, unfinished)) > limits.LINE:
                raise limits.exceeded(name, f"a line has more than {limits.LINE:,} characters")
        if last := "".join(unfinished) + decode(b"", final=True):
            yield [last]
    except UnicodeError:
        raise undecodable(name, encoding) from None
