"""Replies in public chat, and the model-labelled stance of some of them.

`chat-labels.tsv` holds no text. A reference is `log:parent line:reply line`, counted from 0.
"""

import re
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from training import DATA
from unsnarl.analyses.stance.pairs import Pair

LABELS_FILE = Path(__file__).with_name("chat-labels.tsv")
_LINE = re.compile(r"\[[^\]]+\] <([^>]+)> (.+)")
_ADDRESSEE = re.compile(r"@?([\w|^`\[\]-]+)")
_REACH = 12
_UNLINKED_LINES = 1000


@cache
def replies() -> dict[str, Pair]:
    """Every reply to another person, by its reference."""
    return dict([*_ubuntu(), *_gitter()])


def labelled() -> list[Pair]:
    lines = LABELS_FILE.read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [replies()[reference]._replace(label=label) for reference, label in rows]


def _ubuntu() -> Iterator[tuple[str, Pair]]:
    """The training split's gold links. Its other lines count where they name whom they answer."""
    files = _unpack("ubuntu-irc/train.tar.xz")
    for name in sorted(name for name in files if name.endswith(".annotation.txt")):
        log = name.removesuffix(".annotation.txt")
        lines = files[f"{log}.raw.txt"]
        for link in filter(None, files[name]):
            parent, reply = sorted(map(int, link.split()[:2]))
            yield from _pair(log, lines, parent, reply)
        for reply, named in _answered(lines[:_UNLINKED_LINES]):
            if named is not None:
                yield from _pair(log, lines, named, reply)


def _gitter() -> Iterator[tuple[str, Pair]]:
    """These logs have no links. A line answers the last by whom it names, or the one above."""
    for name, lines in sorted(_unpack("gitter/raw.tar.xz").items()):
        for reply, named in _answered(lines):
            yield from _pair(name.split("_")[0], lines, named or reply - 1, reply)


def _answered(lines: list[str]) -> Iterator[tuple[int, int | None]]:
    """Each message's line, and the last line by whom it names."""
    said = [_LINE.match(line) for line in lines]
    for reply, line in enumerate(said):
        if line and reply:
            named = _ADDRESSEE.match(line[2])
            earlier = range(reply - 1, max(reply - _REACH, 0), -1)
            by_name = (n for n in earlier if named and (m := said[n]) and m[1] == named[1])
            yield reply, next(by_name, None)


def _pair(log: str, lines: list[str], parent: int, reply: int) -> Iterator[tuple[str, Pair]]:
    first, second = _LINE.match(lines[parent]), _LINE.match(lines[reply])
    if first and second and first[1] != second[1]:
        texts = (line[2].strip().replace("\\n", "\n") for line in (first, second))
        yield f"{log}:{parent}:{reply}", Pair(*texts, group=log, source="chat")


def _unpack(archive: str) -> dict[str, list[str]]:
    with tarfile.open(DATA / "threads" / archive) as tar:
        return {
            Path(member.name).name: file.read().decode(errors="replace").split("\n")
            for member in tar
            if (file := tar.extractfile(member))
        }
