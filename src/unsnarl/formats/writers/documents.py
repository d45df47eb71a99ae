"""One JSON document for each conversation, ready for a search index or a retrieval pipeline."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Protocol

from unsnarl.formats.writers.jsonl import to_json
from unsnarl.types import Analyzed, Message


class Conversation(Protocol):
    """What the writers need to know of a conversation."""

    @property
    def id(self) -> str: ...
    @property
    def channel(self) -> str | None: ...
    @property
    def title(self) -> str: ...
    @property
    def messages(self) -> Sequence[Analyzed]: ...
    @property
    def people(self) -> Sequence[str]: ...
    @property
    def start(self) -> datetime | None: ...
    @property
    def end(self) -> datetime | None: ...


def lines(conversations: Iterable[Conversation]) -> Iterator[bytes]:
    for conversation in conversations:
        yield to_json(document(conversation)) + b"\n"


def document(conversation: Conversation) -> dict[str, object]:
    messages = [result.message for result in conversation.messages]
    return {
        "id": conversation.id,
        "title": conversation.title,
        "channel": conversation.channel,
        "people": conversation.people,
        "start": conversation.start,
        "end": conversation.end,
        "url": messages[0].url,
        "message_ids": [message.id for message in messages],
        "text": text(conversation),
    }


def text(conversation: Conversation) -> str:
    return "\n".join(_turn(result.message) for result in conversation.messages)


def _turn(message: Message) -> str:
    speaker = f"{message.author}:" if message.author else ""
    files = (f"[{name}]" for name in message.attachments)
    # Later lines are indented, so that a pasted log cannot pass for other people's turns.
    return " ".join(filter(None, (speaker, message.text, *files))).replace("\n", "\n  ")
