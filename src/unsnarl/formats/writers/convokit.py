"""A ConvoKit corpus: a folder of five JSON files, in which every conversation is a strict tree."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from msgspec.structs import asdict

from unsnarl.errors import OutputError
from unsnarl.formats import convokit_layout as layout
from unsnarl.formats.writers.atomic import check_folder
from unsnarl.formats.writers.jsonl import to_ascii_json, to_plain
from unsnarl.formats.writers.trees import Place, placed
from unsnarl.scratch import DiskDict, scratch_database
from unsnarl.types import Analyzed, Message

_NO_SPEAKER = "[unknown]"
_CORPUS_FILES = {
    *layout.UTTERANCES,
    *layout.SPEAKERS,
    layout.CONVERSATIONS,
    layout.CORPUS,
    layout.INDEX,
}
_FILE_MANAGER_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}
_PLAIN = {str, int, float, bool, list, dict}

#: Each key of some metadata, with the types of its values as ConvoKit spells them.
_Index = dict[str, list[str]]


def check(folder: Path) -> None:
    """Refuse to replace a folder that holds anything but a corpus."""
    check_folder(folder)
    names = {entry.name for entry in folder.glob("*")} - _FILE_MANAGER_LITTER
    strangers = names if names.isdisjoint(layout.UTTERANCES) else names - _CORPUS_FILES
    if strangers:
        raise OutputError(
            f"Will not replace the folder {folder}: it holds {min(strangers)}, which would be "
            "lost. Name a new folder for the ConvoKit corpus, or a file such as messages.jsonl."
        )


def write(results: Iterable[Analyzed], folder: Path) -> None:
    corpus: dict[str, Any] = {}
    index: _Index = {}
    with (
        scratch_database() as database,
        _open(folder / layout.UTTERANCES[0]) as utterances,
        _roster(folder / layout.SPEAKERS[0], database) as speakers,
        _roster(folder / layout.CONVERSATIONS, database) as conversations,
    ):
        for position, (result, place) in enumerate(placed(results)):
            message = result.message
            if position == 0:
                corpus = _shared(message, layout.CORPUS_META)
            shared = {
                layout.SPEAKER_META: speakers.enter(
                    message.person or _NO_SPEAKER, _shared(message, layout.SPEAKER_META)
                ),
                layout.CONVERSATION_META: conversations.enter(
                    place.conversation, _shared(message, layout.CONVERSATION_META)
                ),
                layout.CORPUS_META: corpus,
            }
            utterance = _utterance(result, place, shared)
            _add_to_index(index, utterance["meta"])
            utterances.write(to_ascii_json(utterance) + "\n")
    indexes = {
        "utterances-index": index,
        "speakers-index": speakers.index,
        "conversations-index": conversations.index,
        "overall-index": _add_to_index({}, corpus),
    }
    with _open(folder / layout.CORPUS) as file:
        file.write(to_ascii_json(corpus))
    with _open(folder / layout.INDEX) as file:
        file.write(to_ascii_json(indexes | {"version": 1, "vectors": []}))


def _utterance(result: Analyzed, place: Place, shared: dict[str, Any]) -> dict[str, Any]:
    message = result.message
    meta = {
        key: value
        for key, value in message.meta.items()
        if key != layout.OWN_FIELDS and not (key in shared and value == shared[key])
    }
    utterance = {
        "id": place.id,
        "conversation_id": place.conversation,
        "text": message.text,
        "speaker": message.person or _NO_SPEAKER,
        "meta": meta,
        "reply-to": place.parent,
        "timestamp": _timestamp(message, meta),
        "vectors": [],
    }
    # Whatever would not read back as it is, a mended link for one, is kept beside the metadata.
    read_back = asdict(layout.to_message(utterance, shared))
    if lost := {name: one for name, one in asdict(message).items() if one != read_back[name]}:
        meta[layout.OWN_FIELDS] = lost
    for annotation in result.annotations:
        meta.update(asdict(annotation))
    return utterance


def _timestamp(message: Message, meta: dict[str, Any]) -> Any:
    if message.time is None:
        # A corpus may number its utterances instead, which the reader left in `meta`.
        return meta.pop("timestamp") if isinstance(meta.get("timestamp"), int | float) else None
    seconds = message.time.timestamp()
    return int(seconds) if seconds.is_integer() else seconds


def _shared(message: Message, key: str) -> dict[str, Any]:
    value = message.meta.get(key)
    return value if isinstance(value, dict) else {}


class _Roster:
    """The speakers or the conversations, each written when it is first met."""

    def __init__(self, file: TextIO, entered: DiskDict[dict[str, Any]]) -> None:
        self.index: _Index = {}
        self._file = file
        self._entered = entered
        self._separator = ""

    def enter(self, name: str, meta: dict[str, Any]) -> dict[str, Any]:
        """Return the metadata that the file holds for this name."""
        if (earlier := self._entered.get(name)) is not None:
            return earlier
        self._entered.add(name, meta)
        _add_to_index(self.index, meta)
        entry = to_ascii_json({name: {"meta": meta, "vectors": []}})
        self._file.write(self._separator + entry[1:-1])
        self._separator = ",\n"
        return meta


@contextmanager
def _roster(path: Path, database: sqlite3.Connection) -> Iterator[_Roster]:
    with _open(path) as file:
        file.write("{")
        yield _Roster(file, DiskDict(database, path.stem))
        file.write("}\n")


def _add_to_index(index: _Index, meta: dict[str, Any]) -> _Index:
    for key, value in meta.items():
        types = index.setdefault(key, [])
        plain = value if type(value) in _PLAIN else to_plain(value)
        name = str(list if isinstance(plain, tuple) else type(plain))
        if value is not None and name not in types:
            types.append(name)
    return index


def _open(path: Path) -> TextIO:
    # ConvoKit opens its files in the system's encoding, and only ASCII is the same in all.
    return path.open("w", encoding="ascii", newline="")
