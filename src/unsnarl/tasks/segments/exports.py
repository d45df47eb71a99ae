"""Labelled documents from a user's own chat, in which a field names each message's topic."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.passage import Sentence, Unit
from unsnarl.errors import InputError
from unsnarl.types import Message


def labelled_documents(
    messages: Sequence[Message], label: str | None, unit: Unit
) -> list[Document]:
    """One for each conversation that has a label. A segment opens wherever the label changes.

    A conversation is a channel's `thread`, if that field is there, or else its recorded thread.
    An empty label repeats the one before it.
    """
    field = label or "segment"
    conversations = defaultdict[tuple[str | None, str], list[Message]](list)
    for message in messages:
        thread = message.meta.get("thread") if field != "thread" else None
        if not message.system:
            conversations[message.channel, str(thread or message.root)].append(message)
    documents = []
    for turns in conversations.values():
        topics: list[str | None] = [None]
        for turn in turns:
            value = turn.meta.get(field)
            topics.append(topics[-1] if value in (None, "") else str(value))
        if topics[-1] is not None and len(turns) > 1:
            labels = [1, *(int(before != own) for before, own in pairwise(topics[1:]))]
            documents.append(Document([Sentence(t.text, t.person) for t in turns], labels, (unit,)))
    if not documents:
        fields = sorted({key for message in messages for key in message.meta})[:30]
        raise InputError(
            f"No conversation has a value for {field!r}. Name the field that holds each message's "
            f"topic with --label. Their other fields are: {', '.join(fields) or 'none'}."
        )
    return documents
