"""A user's own labels: messages, each with a field that holds its corrected text."""

from collections.abc import Iterable
from difflib import SequenceMatcher

from unsnarl.analyses.normalize.posts import Post
from unsnarl.analyses.normalize.spans import split
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.errors import InputError
from unsnarl.types import Message

DEFAULT_LABEL = "normalized"
_LONGEST = 300


def corrected(messages: Iterable[Message], label: str | None) -> list[list[Post]]:
    """The labelled posts of each conversation, in order."""
    label = label or DEFAULT_LABEL
    conversations: dict[str, list[Post]] = {}
    for message in messages:
        if isinstance(text := message.meta.get(label), str) and text.strip():
            conversations.setdefault(message.root or message.id, []).append(
                aligned(message.text, text)
            )
    if not conversations:
        raise InputError(
            f"No message has a field {label!r} with its corrected text. Name that field with "
            "--label, or give posts in the format of W-NUT or MultiLexNorm."
        )
    return list(conversations.values())


def aligned(text: str, correction: str) -> Post:
    """A stretch that was rewritten too freely to align is left unlabelled.

    >>> aligned("u gonna try it?", "you going to try it?").forms
    ['you', 'going to', 'try', 'it', '?']
    """
    tokens, words = split(text)[:_LONGEST], split(correction)[: 2 * _LONGEST]
    forms: list[str | None] = [None] * len(tokens)
    matcher = SequenceMatcher(None, [*map(lowered, tokens)], [*map(lowered, words)], False)
    for kind, start, end, first, last in matcher.get_opcodes():
        if kind == "equal":
            forms[start:end] = tokens[start:end]
        elif kind == "replace":
            forms[start:end] = _shared_out(tokens[start:end], words[first:last])
    return Post(tokens, forms)


def _shared_out(tokens: list[str], words: list[str]) -> list[str | None]:
    if len(tokens) == len(words):
        return list(words)
    if len(words) == 1 and lowered("".join(tokens)) == lowered(words[0]):
        return [words[0], *[""] * (len(tokens) - 1)]
    if not (extra := len(words) - len(tokens)) > 0 or len(tokens) > 8:
        return [None] * len(tokens)

    def with_split_at(at: int) -> list[str]:
        return [*words[:at], " ".join(words[at : at + extra + 1]), *words[at + extra + 1 :]]

    def likeness(forms: list[str]) -> float:
        pairs = zip(tokens, forms, strict=True)
        return sum(SequenceMatcher(None, lowered(a), lowered(b)).ratio() for a, b in pairs)

    best = max(map(with_split_at, range(len(tokens))), key=likeness)
    return [*best]
