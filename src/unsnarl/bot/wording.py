"""The notes that quote people."""

from collections.abc import Mapping, Sequence

from unsnarl.bot.memory import Answered
from unsnarl.bot.notes import Button, Line, Note, Part, Place, WebLink
from unsnarl.insights.titles import conversation_title
from unsnarl.types import Message

#: A list has at most so many entries.
LISTED = 6
_MUTE = Button("Never nudge me", "mute")
_EXCERPT, _REPOSTED = 120, 1500

#: By name.
Places = Mapping[str | None, Place]


def better_channel(target: Place, words: Sequence[str], code: str, *, movable: bool) -> Note:
    lines: list[Line] = [["Your message may get a better answer in ", target, because(words)]]
    if not movable:
        lines.append(["Not everyone there can see this channel, so I will not repost it for you."])
    move = [Button("Move it", f"move {code}")] * movable
    return Note(lines, [*move, Button("It belongs here", f"stay {code}"), _MUTE])


def because(words: Sequence[str]) -> str:
    return f", going by the word{'s' * (len(words) > 1)} {', '.join(f'“{w}”' for w in words[:3])}."


def answered_before(earlier: Answered, place: Place) -> Note:
    question, answer = earlier
    return Note(
        [
            ["A question much like yours was answered in ", place, "."],
            [f"{question.author} asked: {_excerpt(question.text)}"],
            [f"{answer.author} replied: {_excerpt(answer.text, 2 * _EXCERPT)}", *_link(answer)],
        ],
        [_MUTE],
    )


def repost(message: Message, source: Place) -> Note:
    text = message.text if len(message.text) <= _REPOSTED else f"{message.text[:_REPOSTED]}…"
    return Note([[f"{message.author} wrote in ", source, *_link(message, "original")], [text]])


def conversations(heading: str, chosen: Sequence[Sequence[Message]], places: Places) -> Note:
    lines: list[Line] = [[heading]]
    for own in chosen:
        people = list(dict.fromkeys(message.author for message in own if message.author))
        who = ", ".join(people[:3]) + (f" and {len(people) - 3} more" if people[3:] else "")
        size = f"{len(own):,} message{'s' * (len(own) > 1)}"
        about = f" {conversation_title(own)} ({size}; {who})"
        lines.append(["• ", places[own[0].channel], about, *_link(own[0])])
    return Note(lines)


def questions(heading: str, asked: Sequence[Message], places: Places) -> Note:
    """The latest of them."""
    lines: list[Line] = [[heading]]
    for message in asked[-LISTED:]:
        said = f" {message.author}: {_excerpt(message.text)}"
        lines.append(["• ", places[message.channel], said, *_link(message)])
    if len(asked) > LISTED:
        lines.append([f"And {len(asked) - LISTED:,} earlier."])
    return Note(lines)


def _link(message: Message, label: str = "open") -> list[Part]:
    return [" · ", WebLink(label, message.url)] if message.url else []


def _excerpt(text: str, length: int = _EXCERPT) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
