"""The ways in: whole exports, rows from Python, and a live stream."""

import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from datetime import datetime
from io import BufferedReader, TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import IO, Any, cast

from unsnarl.errors import InputError, UsageError
from unsnarl.formats import decoding, detection, jsonio, limits
from unsnarl.formats.base import Change, Format, Reading, Record, Witness, listing
from unsnarl.formats.files import File, expanded, list_files, source_name
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import BUILT_IN
from unsnarl.formats.readers.rows import RowReader
from unsnarl.formats.sorting import Sorter, check_size
from unsnarl.scratch import scratch_database
from unsnarl.types import Message, Receipt

_DEFAULTS = ReadOptions()
_ALIASES = {"tsv": "csv", "ndjson": "jsonl", "json": "jsonl", "x": "twitter", "webvtt": "vtt"}


def read(
    inputs: Sequence[str | Path],
    options: ReadOptions = _DEFAULTS,
    receipt: Receipt | None = None,
    *,
    plugins: Sequence[Format] = (),
    witness: Witness | None = None,
    changes: list[Change] | None = None,
) -> Iterator[Message]:
    """The messages of some files, folders or zips (`-` is standard input), in time order.

    Everything is read before the first message is yielded, so bad input fails before any output
    is written. `receipt` is complete once the last message has been taken.
    """
    formats = _formats([*plugins, *BUILT_IN], options.format)
    sources = [inputs] if isinstance(inputs, str | Path) else inputs
    reading = Reading(options, receipt, witness)
    reading.changes = changes
    return _read(sources, formats, reading)


def read_records(
    records: Iterable[Mapping[str, Any]],
    options: ReadOptions = _DEFAULTS,
    receipt: Receipt | None = None,
    *,
    witness: Witness | None = None,
) -> Iterator[Message]:
    """One message for each row of a table, in the order given.

    >>> [m.author for m in read_records([{"User": "ada", "Body": "hi"}])]
    ['ada']
    """
    reading, name = Reading(options, receipt, witness), "The records"
    rows = RowReader(name, reading, lambda: records if isinstance(records, Sequence) else ())
    built = reading.each(name, enumerate(records, 1), rows.from_python)
    yield from _select(_messages(name, built), reading)
    rows.finish()


def stream(options: ReadOptions = _DEFAULTS, receipt: Receipt | None = None) -> Iterator[Message]:
    """JSON Lines on standard input, each message as soon as it is there, unsorted."""
    reading, name = Reading(options, receipt), source_name("-")
    reading.receipt.sources[name] = "jsonl"
    rows = RowReader(name, reading)
    # Detached, because at exit Python aborts if another thread is still waiting on `sys.stdin`.
    data = cast("TextIOWrapper[IO[bytes]]", sys.stdin).detach()
    with decoding.as_text(data, name, options.encoding or decoding.UTF8) as text:
        values = jsonio.line_values(_arriving_lines(text, name), name, reading)
        built = reading.each(name, values, rows.from_json, "line")
        yield from _select(_messages(name, built), reading)
    rows.finish()


def can_stream(options: ReadOptions) -> bool:
    """Whether standard input is a pipe of our own JSON Lines. Any other format is read whole."""
    # On Windows a pipe claims that it can seek.
    is_windows_pipe = sys.platform == "win32" and stat.S_ISFIFO(os.fstat(0).st_mode)
    if sys.stdin.seekable() and not is_windows_pipe:
        return False
    if options.format:
        return options.format == "jsonl"
    first_line = cast(BufferedReader, sys.stdin.buffer).peek().lstrip().partition(b"\n")[0]
    try:
        record = json.loads(first_line)
    except ValueError, RecursionError:
        return False
    text = options.columns.get("text", "text")
    return isinstance(record, dict) and text in record and "ts" not in record


def _formats(known: Sequence[Format], wanted: str | None) -> Sequence[Format]:
    if wanted is None:
        return known
    spellings = wanted, _ALIASES.get(wanted.lower(), wanted.lower())
    if named := [format for format in known if format.name in spellings]:
        return named
    names = ", ".join(sorted({format.name for format in known}))
    raise UsageError(f"--format: there is no format {wanted!r}. Choose from: {names}.")


def _read(
    inputs: Sequence[str | Path], formats: Sequence[Format], reading: Reading
) -> Iterator[Message]:
    with scratch_database() as database:
        sorter = Sorter(database, reading)
        for source in chain.from_iterable(map(expanded, inputs)):
            with ExitStack() as stack:
                files, is_folder = list_files(source, reading.options.encoding, stack)
                name = source_name(source)
                if is_folder:
                    chosen = detection.identify_all(name, files, formats, reading)
                else:
                    chosen = [(files[0], detection.identify(files[0], formats, reading))]
                _take(name, chosen, sorter, reading)
        for finish in reading.at_end:
            finish()
        _check_channels(reading)
        reading.receipt.total = sorter.count
        yield from _select(sorter, reading)
    if not reading.receipt.messages:
        reading.note(_why_nothing(reading.receipt))


def _take(name: str, files: list[tuple[File, Format]], sorter: Sorter, reading: Reading) -> None:
    receipt = reading.receipt

    def progress() -> tuple[int, int]:
        return sorter.count + sum(receipt.left_out.values()), sum(receipt.skipped.values())

    receipt.sources[name] = ", ".join(dict.fromkeys(format.name for _, format in files))
    (sound, damaged), shown = progress(), len(receipt.skipped_at)
    for file, format in files:
        before = progress()
        sorter.add(file.name, format.read(file, reading), format)
        if (
            reading.options.format
            and progress() == before
            and not format.detect(file, reading.options)
        ):
            raise InputError(f"{file.name} is not in the format {format.name}. Leave out --format.")
        file.forget()
    if progress()[0] == sound and progress()[1] > damaged:
        first = "".join(f" First: {position}." for position in receipt.skipped_at[shown:][:1])
        raise InputError(
            f"No record of {name} could be read as {receipt.sources[name]}.{first} "
            "Mend the file, or check --format, --columns and --day-first."
        )


def _check_channels(reading: Reading) -> None:
    names = sorted({reading.names.get(channel, channel) for channel in reading.channels})
    known = {_channel_key(name) for name in names}
    for wanted in reading.options.channels:
        if _channel_key(wanted) not in known:
            message = f"--channel: the input has no channel {wanted!r}. It has: "
            message += f"{listing(names) or 'none'}."
            if "private" in reading.receipt.left_out:
                message += " Private ones need --include-private."
            raise InputError(message)


def _channel_key(channel: str) -> str:
    return channel.lstrip("#").casefold()


def _select(messages: Iterable[Message], reading: Reading) -> Iterator[Message]:
    options, receipt = reading.options, reading.receipt
    channels = {_channel_key(channel) for channel in options.channels}
    since, until = options.since, options.until
    for message in messages:
        if channels and _channel_key(message.channel or "") not in channels:
            reading.leave_out("other channels")
        elif (since or until) and (reason := why_outside(message, since, until)):
            reading.leave_out(reason)
        elif message.system:
            receipt.system += 1
            if options.include_system:
                yield message
                continue
        else:
            receipt.messages += 1
            yield message
            continue
        if reading.witness:
            reading.witness(message)


def why_outside(message: Message, since: datetime | None, until: datetime | None) -> str | None:
    """Why a period leaves a message out, in a receipt's words."""
    if (time := message.time) is None:
        return "no time to filter by"
    return "outside the dates" if (since and time < since) or (until and time >= until) else None


def _why_nothing(receipt: Receipt) -> str:
    if receipt.left_out:
        return f"No messages are left. Left out: {', '.join(receipt.left_out)}"
    if receipt.system:
        return "The input has no messages, only system rows, which --include-system keeps"
    return "The input is valid, but has no messages"


def _messages(name: str, records: Iterable[Record]) -> Iterator[Message]:
    for record in records:
        check_size(name, record)
        if isinstance(record, Message):
            yield record


def _arriving_lines(text: IO[str], name: str) -> Iterator[str]:
    while line := text.readline(limits.LINE):
        if len(line) == limits.LINE:
            raise limits.exceeded(name, f"a line has more than {limits.LINE:,} characters")
        yield line
        if not line.endswith(("\n", "\r")):
            return
    yield ""
