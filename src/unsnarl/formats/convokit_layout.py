"""What an utterance of a ConvoKit corpus means as a message. The reader and writer share this."""

from datetime import datetime
from typing import Any

import msgspec

from unsnarl.formats.times import from_epoch
from unsnarl.types import Message

UTTERANCES = ("utterances.jsonl", "utterances.json")
SPEAKERS = ("speakers.json", "users.json")
CONVERSATIONS = "conversations.json"
CORPUS = "corpus.json"
INDEX = "index.json"

#: Keys of a message's `meta` for the metadata of its speaker, its conversation and the corpus.
SPEAKER_META, CONVERSATION_META, CORPUS_META = "speaker_meta", "conversation_meta", "corpus_meta"
#: The key of an utterance's metadata for the fields of a message that ConvoKit has no place for.
OWN_FIELDS = "unsnarl"

# A smaller timestamp is only the utterance's position, or the seconds into a recording.
_EARLIEST = 1e8


def to_message(utterance: dict[str, Any], shared: dict[str, Any]) -> Message:
    """Read an utterance in either layout. `shared` holds the three kinds of shared metadata."""
    meta = msgspec.convert(utterance.get("meta") or {}, dict[str, Any])
    meta = meta | {key: value for key, value in shared.items() if value}
    own_fields = msgspec.convert(meta.pop(OWN_FIELDS, None) or {}, dict[str, Any])
    timestamp = utterance.get("timestamp")
    time = _time(timestamp)
    if time is None and timestamp is not None:
        meta.setdefault("timestamp", timestamp)
    fields = {
        "id": _label(utterance, "id"),
        "time": time,
        "author": speaker_of(utterance),
        "text": _label(utterance, "text") or "",
        "reply_to": _label(utterance, "reply_to", "reply-to"),
        "root": conversation_of(utterance),
        "meta": meta,
    }
    return msgspec.convert(fields | own_fields, Message)


def speaker_of(utterance: dict[str, Any]) -> str | None:
    return _label(utterance, "speaker", "user")


def conversation_of(utterance: dict[str, Any]) -> str | None:
    return _label(utterance, "conversation_id", "root")


def _label(utterance: dict[str, Any], *keys: str) -> str | None:
    return next((str(utterance[key]) for key in keys if utterance.get(key) is not None), None)


def _time(timestamp: Any) -> datetime | None:
    try:
        number = float(timestamp)
        return from_epoch(number) if abs(number) >= _EARLIEST else None
    except TypeError, ValueError, OverflowError:
        return None
