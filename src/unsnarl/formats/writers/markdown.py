"""Markdown, with a heading for each conversation. What people typed is never taken as markup."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TextIO
from urllib.parse import quote

from unsnarl.formats.writers.documents import Conversation
from unsnarl.formats.writers.strings import well_formed
from unsnarl.types import Message

_LINE_END = re.compile(r"\r\n|[\n\r]")
_LANGUAGE = re.compile(r"\A[\w+#.-]{0,20}\n")
# Escaping is sparing, since the file is also read raw, by people and by search engines.
_INLINE_MARKUP = re.compile(
    r"""
      (?P<code> (?<!`) `[^`<\[\\]+` (?!`) )      # harmless whether or not it is shown as code
    | [\\`*\[\]<~$]
    | (?<![^\W_]) _ | _ (?![^\W_])               # inside a word, an underscore is only itself
    | & (?=\#?\w+;)
    """,
    re.VERBOSE,
)
_BLOCK_MARKUP = re.compile(r"^(?:\d+(?=[.)](?:\s|$))|(?=[#>+=|:-]))")
_ENTITIES = {"<": "&lt;", "&": "&amp;"}


def write(conversations: Iterable[Conversation], file: TextIO) -> None:
    for conversation in conversations:
        file.write(render(conversation))


def render(conversation: Conversation) -> str:
    return "".join(f"{well_formed(block)}\n\n" for block in _blocks(conversation))


def heading(text: str) -> str:
    return "# " + _inline(text).replace("#", r"\#")


def plain_lines(text: str) -> Iterator[str]:
    return map(_prose, text.splitlines())


def _blocks(conversation: Conversation) -> Iterator[str]:
    messages = [result.message for result in conversation.messages]
    yield heading(conversation.title or conversation.id)
    facts = {
        "Channel": conversation.channel or "",
        "People": ", ".join(conversation.people),
        "Time": _span(conversation.start, conversation.end),
        "Messages": ", ".join(message.id for message in messages),
    }
    yield "\n".join(f"- {name}: {_inline(value)}" for name, value in facts.items() if value)
    for message in messages:
        yield _byline(message)
        if body := list(_body(message)):
            yield "\n".join(f"> {line}" if line else ">" for line in body)


def _byline(message: Message) -> str:
    name = _inline(message.author or "") or ("System" if message.system else "Unknown")
    when = _moment(message.time) if message.time else ""
    if message.url and message.url.startswith(("https://", "http://")):
        address = quote(well_formed(message.url), safe=":/?#@!$&+,;=%")
        when = f"[{when or 'original'}]({address})"
    return f"**{name}** · {when}" if when else f"**{name}**"


def _body(message: Message) -> Iterator[str]:
    """The lines of a message, whose code blocks stay code blocks."""
    parts = _LINE_END.sub("\n", message.text).split("```")
    if len(parts) % 2 == 0:
        parts[-2:] = ["```".join(parts[-2:])]
    if message.attachments:
        parts[-1] += "\nAttached: " + ", ".join(message.attachments)
    for position, part in enumerate(parts):
        if position % 2:
            language = _LANGUAGE.match(part)
            yield "```" + (language[0].strip() if language else "")
            yield from part[language.end() if language else 0 :].rstrip("\n").split("\n")
            yield "```"
        elif part.strip():
            *leading, last = map(_prose, part.strip().split("\n"))
            # Two spaces keep a line break.
            yield from (f"{line}  " if line else "" for line in leading)
            yield last


def _prose(line: str) -> str:
    escaped = _escape(line.strip())
    # A real indent would open a code block, in which the escapes would show.
    indent = "&nbsp;" * (len(line) - len(line.lstrip())) if escaped else ""
    return indent + _BLOCK_MARKUP.sub(lambda marker: marker[0] + "\\", escaped)


def _inline(text: str) -> str:
    return _escape(" ".join(text.split()))


def _escape(text: str) -> str:
    return _INLINE_MARKUP.sub(
        lambda found: found["code"] or _ENTITIES.get(found[0], "\\" + found[0]), text
    )


def _span(start: datetime | None, end: datetime | None) -> str:
    moments = dict.fromkeys(_moment(time) for time in (start, end) if time)
    return " to ".join(moments) + " UTC" if moments else ""


def _moment(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(" ", "minutes").removesuffix("+00:00")
