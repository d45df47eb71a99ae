"""The data that a report carries, and what it leaves out when there is too much."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from importlib.metadata import version
from itertools import count
from pathlib import PurePath
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import asdict

from unsnarl.insights import Argument, Ledger
from unsnarl.insights.channels import ChannelSurvey
from unsnarl.insights.grouping import conversation_of
from unsnarl.insights.ledger import Outcome
from unsnarl.insights.shelf import Shelf, shelved
from unsnarl.insights.sides import Asked, argument_in
from unsnarl.insights.titles import topic_titles
from unsnarl.types import Analyzed, Link, Normalized, Receipt, Route, Stance, first_of

MAX_MESSAGES = 250_000
#: Of all text together. Together with the count, it keeps the file small enough for a phone.
MAX_CHARACTERS = 50_000_000
MAX_MESSAGE_LENGTH = 20_000


class _Row(NamedTuple):
    """A message in the page's terms. Messages refer to each other by place in the input."""

    position: int
    id: str
    text: str
    time: int | None
    author: str | None
    #: None when the parent is not among the results.
    parent: int | None
    #: Percentages; None for a link that the platform recorded.
    parent_score: int | None
    thread_score: int | None
    #: What few messages have.
    more: dict[str, Any]


class _Entry(NamedTuple):
    """A conversation in the page's terms."""

    channel: str | None
    title: str
    rows: list[_Row]
    characters: int


def contents(
    results: Iterable[Analyzed], receipt: Receipt | None, max_messages: int
) -> dict[str, Any]:
    """Everything that the page shows, ready for JSON. `scripts/archive.js` reads it."""
    ledger, survey = Ledger(), ChannelSurvey()
    with shelved(map(_without_route, ledger.watch(survey.watch(results)))) as shelf:
        messages, conversations = shelf.sizes()
        entries, until = _latest(shelf, Asked(ledger.outcomes()), max_messages)
    left_out = messages - sum(len(entry.rows) for entry in entries)
    if left_out and receipt:
        receipt.notes.append(
            f"The report is full, so it leaves out {left_out:,} messages. To explore all of them, "
            "run `unsnarl import` and then `unsnarl serve`"
        )
    entries.sort(key=lambda entry: entry.rows[0].position)
    return _tables(entries, ledger.outcomes()) | {
        "health": to_builtins(survey.health()),
        "leftOut": {
            "messages": left_out,
            "conversations": conversations - len(entries),
            "until": until and until.timestamp(),
        },
        "limits": {"messages": max_messages, "characters": MAX_CHARACTERS},
        "receipt": _account(receipt) if receipt else None,
        "zoneWasGuessed": bool(receipt and any("--timezone" in each for each in receipt.guesses)),
        "version": version("unsnarl"),
    }


def _without_route(result: Analyzed) -> Analyzed:
    """The survey has seen it, and a score for every channel is most of a result's bulk."""
    kept = tuple([each for each in result.annotations if not isinstance(each, Route)])
    return Analyzed(result.message, kept)


def _latest(shelf: Shelf, asked: Asked, max_messages: int) -> tuple[list[_Entry], datetime | None]:
    """The latest conversations that fit, and when the first to be left out was last active."""
    entries: list[_Entry] = []
    messages = characters = 0
    for rows in shelf.by_conversation(latest_first=True):
        conversation = conversation_of(rows)
        entry = _entry(argument_in(conversation, asked), max_messages)
        messages, characters = messages + len(entry.rows), characters + entry.characters
        # An older conversation might fit in the room that is left, but would hide the gap.
        if messages > max_messages or characters > MAX_CHARACTERS:
            return entries, conversation.end
        entries.append(entry)
    return entries, None


def excerpt(parts: Iterable[Argument], outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """The same for a few conversations, or parts of them, which the web app sends at a time."""
    return _tables([_entry(part, MAX_MESSAGES) for part in parts], outcomes)


def _tables(entries: Sequence[_Entry], outcomes: Iterable[Outcome]) -> dict[str, Any]:
    channels: dict[str | None, int] = defaultdict(count().__next__)
    people: dict[str | None, int] = defaultdict(count().__next__)
    kept = {row.position for entry in entries for row in entry.rows}
    return {
        "conversations": [
            (
                channels[entry.channel],
                entry.title,
                [
                    (*row[:4], people[row.author], *row[5 : 9 if row.more else 8])
                    for row in entry.rows
                ],
            )
            for entry in entries
        ],
        "channels": list(channels),
        "people": list(people),
        "questions": [each._asdict() for each in outcomes if each.asked in kept],
    }


def _account(receipt: Receipt) -> dict[str, Any]:
    """Reports get passed around, so they name their sources without the folders above them."""
    sources = [(PurePath(path).name or path, format) for path, format in receipt.sources.items()]
    return asdict(receipt) | {"sources": sources}


def _entry(argument: Argument, max_messages: int) -> _Entry:
    conversation = argument.conversation
    ids = (result.message.id for result in conversation.messages)
    places = dict(zip(ids, conversation.positions, strict=True))
    confirms = {
        reply.message.id: {"confirms": (places[question.message.id], by_asker)}
        for question, _, reply, by_asker in argument.confirmations
    }
    sides = _sides(argument)
    topics = topic_titles(conversation.messages)
    rows: list[_Row] = []
    characters = 0
    for position, result in zip(conversation.positions, conversation.messages, strict=True):
        row = _row(position, result, places)
        row.more.update(sides.get(row.id, {}), **confirms.get(row.id, {}))
        if len(rows) in topics:
            row.more["topic"] = topics[len(rows)]
        size = len(row.text) + len(row.more.get("normalized", ""))
        if len(rows) == max_messages or characters + size > MAX_CHARACTERS:
            break
        rows.append(row)
        characters += size
    return _Entry(conversation.channel, conversation.title, rows, characters)


def _normalized(result: Analyzed) -> str | None:
    """Only where it differs from the text."""
    found = first_of(Normalized, result.annotations)
    return found.normalized[:MAX_MESSAGE_LENGTH] if found and found.edits else None


def _row(position: int, result: Analyzed, places: dict[str, int]) -> _Row:
    message, link = result.message, result.get(Link)
    inferred = link.parent_source == "inferred"
    more = {
        "url": message.url,
        "reactions": message.reactions,
        "attachments": message.attachments,
        "corrected": link.parent_source == "corrected",
        "bot": message.bot,
        "system": message.system,
        "normalized": _normalized(result),
        "cut": max(len(message.text) - MAX_MESSAGE_LENGTH, 0),
    }
    return _Row(
        position=position,
        id=message.id,
        text=message.text[:MAX_MESSAGE_LENGTH],
        time=int(message.time.timestamp()) if message.time else None,
        author=message.author or message.author_id,
        parent=places.get(link.parent),
        parent_score=round(100 * link.parent_score) if inferred else None,
        thread_score=round(100 * link.thread_score) if inferred else None,
        more={name: value for name, value in more.items() if value},
    )


def _sides(argument: Argument) -> dict[str, dict[str, tuple[str, int]]]:
    """By id, each attack and support with its percentage."""
    return {
        reply.message.id: {"side": (side, round(100 * scores.get(side, 1)))}
        for side, replies in (("attack", argument.attacks), ("support", argument.supports))
        for reply in replies
        for scores in [reply.get(Stance).stance_scores or {}]
    }
