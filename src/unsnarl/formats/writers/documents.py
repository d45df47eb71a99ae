"""One JSON document for each conversation, ready for a search index or a retrieval pipeline."""

from collections.abc import Sequence
from datetime import datetime
from typing import Protocol, TypedDict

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


class Document(TypedDict):
    id: str
    title: str
    channel: str | None
    people: Sequence[str]
    start: datetime | None
    end: datetime | None
    #: Of its first message.
    url: str | None
    message_ids: list[str]
    #: A line for each message, after its author's name. This is the part to index.
    text: str


def document(conversation: Conversation) -> Document:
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
