"""Reads the public disentanglement corpora, packed or unpacked, as they are published."""

import lzma
import re
import tarfile
import tempfile
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from unsnarl.analyses.threads.labels import Log, log_from_links
from unsnarl.errors import InputError
from unsnarl.formats import ReadOptions, read
from unsnarl.types import Message

#: The Gitter set has no splits of its own. These rooms train; the other four are for choosing.
GITTER_TRAIN = ("Appium", "Gitter", "angular", "docker")

CREDITS = {
    "ubuntu": "labelled by Kummerfeld et al. (ACL 2019) and their annotators; CC BY 4.0",
    "channel-two": "labelled by Kummerfeld et al. (ACL 2019); CC BY 4.0",
    "other-irc": "labelled by Gouravajhala et al. (ALTA 2023); CC BY 4.0",
    "linux": "labelled by Elsner and Charniak (ACL 2008) and their annotators; no licence stated",
    "gitter": "labelled by Shi et al. (ESEC/FSE 2021); MIT",
}

_LINUX_LINE = re.compile(r"^T(-?\d+) (\d+) (\S+) [:*] *(.*)$", re.MULTILINE)
_GITTER_LINE = re.compile(r"[\d\s\[]*\[(\d{4}-\d\d-\d\d[ T][\d:]{8})\] <([^>]+)>(.*)")
_SPLIT = re.compile(r"(?:^|[/.-])(train|dev|test|pilot)(?:[/.-])")


@dataclass
class Corpus:
    """One split of one corpus."""

    name: str
    split: str
    files: list[Path]

    @property
    def title(self) -> str:
        return f"{self.name} {self.split}"

    def read(self) -> list[Log]:
        logs = []
        for file in self.files:
            try:
                logs.append(_READERS[self.name](file))
            except (OSError, ValueError, IndexError) as error:
                raise InputError(
                    f"Cannot read the labels in {file.name}: {error}. Check them against the log."
                ) from error
        return logs


@contextmanager
def find_corpora(path: Path) -> Iterator[list[Corpus]]:
    """The corpora at or under a path; none if it is some other kind of input."""
    found: dict[tuple[str, str], list[Path]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for file in _files(path, Path(scratch)):
            if kind := _identify(file):
                found.setdefault(kind, []).append(file)
        yield [Corpus(*kind, files) for kind, files in found.items()]


def _files(path: Path, scratch: Path) -> Iterator[Path]:
    for number, file in enumerate(sorted(path.rglob("*")) if path.is_dir() else [path]):
        if not file.name.endswith(".tar.xz"):
            yield file
            continue
        folder = scratch / str(number)
        try:
            with tarfile.open(file) as archive:
                archive.extractall(folder, filter="data")
        except (OSError, EOFError, tarfile.TarError, lzma.LZMAError) as error:
            raise InputError(f"Cannot unpack {file}: {error}. Check the file.") from error
        yield from sorted(folder.rglob("*"))


def _identify(file: Path) -> tuple[str, str] | None:
    name = file.name
    named = _SPLIT.search(f"{file.parent.name}/{name}")
    split = named[1] if named else "dev"
    if name.endswith(".annotation.txt"):
        if name.startswith("channel-two"):
            # The other files of this set join several splits.
            return ("channel-two", split) if name.split(".")[1] == split else None
        return ("ubuntu" if name[0].isdigit() else "other-irc"), split
    if re.fullmatch(r"linux-\w+-0X?\.annot", name):
        return "linux", split
    if file.parent.name == "manual" and name.endswith(".txt"):
        return "gitter", "train" if file.stem in GITTER_TRAIN else "dev"
    return None


def _linked_log(labels: Path) -> Log:
    """An IRC log, with a file of lines such as `993 1000 -`: line 1000 answers line 993."""
    raw, ascii_only = (
        labels.with_name(labels.name.replace(".annotation.", kind)) for kind in (".raw.", ".ascii.")
    )
    options = ReadOptions(format="irc", include_system=True, strict=True)
    messages = list(read([raw if raw.exists() else ascii_only], options))
    parents: dict[str, set[str]] = {}
    for line in labels.read_text(encoding="utf-8").splitlines():
        parent, child = sorted(map(int, line.split()[:2]))
        parents.setdefault(messages[child].id, set()).add(messages[parent].id)
    # Ubuntu's `train-c` logs open conversations more readily than its others do, dev included.
    return replace(log_from_links(messages, parents), style=int(".train-c." in labels.name))


def _linux_log(first: Path) -> Log:
    """The test log has six usable labellings, numbered 0 to 5; the other logs use one."""
    files = sorted(first.parent.glob("linux-test-[0-5].annot")) if "test" in first.name else [first]
    tables = [_LINUX_LINE.findall(file.read_text("utf-8", errors="replace")) for file in files]
    messages = [
        Message(
            id=str(number),
            channel="linux",
            time=datetime.fromtimestamp(int(seconds), UTC),
            author=author,
            text=text,
            system=thread == "-1",
        )
        for number, (thread, seconds, author, text) in enumerate(tables[0])
    ]
    labellings: list[dict[str, Hashable]] = [
        {str(n): n if row[0] == "-1" else row[0] for n, row in enumerate(table)} for table in tables
    ]
    return Log(messages, labellings)


def _gitter_log(file: Path) -> Log:
    """Conversations, one after another between rows of dashes, put back in time order."""
    conversations: dict[tuple[str, str, str], int] = {}
    text = file.read_text("utf-8", errors="replace")
    for number, part in enumerate(re.split(r"(?m)^-{5,}\s*$", text)):
        for line in part.split("\n"):
            if match := _GITTER_LINE.match(line):
                key = match[1].replace(" ", "T"), match[2], match[3].strip()
                conversations.setdefault(key, number)
    rows = sorted(conversations, key=lambda row: row[0])
    messages = [
        Message(
            id=str(number),
            channel=file.stem,
            time=datetime.fromisoformat(time).replace(tzinfo=UTC),
            author=author,
            text=text,
        )
        for number, (time, author, text) in enumerate(rows)
    ]
    return Log(messages, [{str(number): conversations[row] for number, row in enumerate(rows)}])


_READERS = {
    "ubuntu": _linked_log,
    "other-irc": _linked_log,
    "channel-two": _linked_log,
    "linux": _linux_log,
    "gitter": _gitter_log,
}
