"""A ConvoKit corpus, in the current layout or the one that said `user` and `root`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from unsnarl.errors import InputError
from unsnarl.formats import convokit_layout as layout
from unsnarl.formats import jsonio
from unsnarl.formats.base import DamagedError, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock
from unsnarl.types import Message

_SPELLED_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def _read(file: File, reading: Reading) -> Iterator[Record]:
    speakers = _beside(file, *layout.SPEAKERS)
    conversations = _beside(file, layout.CONVERSATIONS)
    corpus = _beside(file, layout.CORPUS)
    if pickled := _pickled_fields(_beside(file, layout.INDEX)):
        reading.note(f"Pickled metadata can run code, so it was not loaded: {', '.join(pickled)}")

    clock = Clock(reading, file.name)

    def build(utterance: Any) -> Message:
        if not isinstance(utterance, dict):
            raise ValueError("not an object")
        shared = {
            layout.SPEAKER_META: _meta(speakers.get(layout.speaker_of(utterance))),
            layout.CONVERSATION_META: _meta(conversations.get(layout.conversation_of(utterance))),
            layout.CORPUS_META: corpus,
        }
        message = layout.to_message(utterance, shared)
        stamp = utterance.get("timestamp")
        if message.time is None and isinstance(stamp, str) and _SPELLED_DATE.match(stamp):
            with suppress(DamagedError):
                return replace(message, time=clock.read(stamp))
        return message

    return jsonio.read_values(file, reading, build) if file.start.strip() else iter(())


def _beside(file: File, *names: str) -> dict[Any, Any]:
    """One of the corpus's other files, any of which may be missing."""
    for name in names:
        if other := file.near(file.path.parent / name):
            content = jsonio.load(other)
            if not isinstance(content, dict):
                raise InputError(f"{other.name} is not a JSON object. Save the corpus again.")
            return content
    return {}


def _meta(entry: Any) -> Any:
    """The older layout has the metadata itself here, and the current one wraps it."""
    is_wrapped = isinstance(entry, dict) and "meta" in entry and entry.keys() <= {"meta", "vectors"}
    return entry["meta"] if is_wrapped else entry


def _pickled_fields(index: dict[str, Any]) -> list[str]:
    parts = (part for part in index.values() if isinstance(part, dict))
    return [field for part in parts for field, types in part.items() if types in ("bin", ["bin"])]


def _corpus_folder(file: File) -> PurePosixPath | None:
    is_corpus = file.path.name in layout.UTTERANCES and file.near(file.path.parent / layout.INDEX)
    return file.path.parent if is_corpus else None


def _detect(file: File, _: ReadOptions) -> bool:
    if _corpus_folder(file):
        return True
    keys = {path.removeprefix("item.") for path in file.outline}
    return {"id", "text", "reply-to"} <= keys or (
        file.path.name in layout.UTTERANCES and {"id", "text", "user", "root"} <= keys
    )


FORMAT = Format("convokit", _detect, _read, local_ids=True, folder=_corpus_folder)
