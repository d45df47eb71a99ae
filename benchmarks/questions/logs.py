"""The labelled logs, read in place from the public data sets."""

import gzip
import json
import tarfile
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from unsnarl.formats import ReadOptions, read, read_records
from unsnarl.types import Message


def read_log(data: Path, log: str) -> list[Message]:
    """The messages of `archive.tar.xz:member` or `file.jsonl.gz:channel`, with system rows.

    Each has its number, from 0, in `meta["number"]`. The labels refer to these numbers.
    """
    file, part = log.split(":")
    reader = _irc_log if file.endswith(".tar.xz") else _channel
    return [
        replace(message, meta={"number": number})
        for number, message in enumerate(reader(data / file, part))
    ]


def _irc_log(archive: Path, member: str) -> list[Message]:
    with tarfile.open(archive) as packed, TemporaryDirectory() as folder:
        found = next(each for each in packed if each.name.endswith(member))
        content = packed.extractfile(found)
        assert content is not None
        path = Path(folder, member)
        path.write_bytes(content.read())
        return list(read([path], ReadOptions(include_system=True)))


def _channel(file: Path, channel: str) -> list[Message]:
    """Threads become what the platform records: Slack's opening message, or Zulip's topic."""
    with gzip.open(file, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["channel"] == channel]
    sizes = Counter(row["thread"] for row in rows)
    for number, row in enumerate(rows):
        thread, opener = row.pop("thread"), row.pop("opener")
        if "zulip" in file.parent.name:
            row.update(id=str(number), root=thread)
        else:
            is_threaded = sizes[thread] > 1 or not opener
            row.update(id=thread if opener else str(number), root=thread if is_threaded else None)
    return list(read_records(rows))
