"""Matrix: Element's JSON export, pages of the `/messages` API, or a list of events."""

import re
from collections.abc import Iterator
from html import unescape
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import edit_mark, from_epoch
from unsnarl.types import Message

_SPOKEN = {"m.room.message", "m.sticker", "m.room.encrypted"}
_FILES = {"m.image", "m.file", "m.audio", "m.video"}
_POLLS = ("m.poll.start", "org.matrix.msc3381.poll.start")
_FALLBACK = re.compile(r"> (?:\* )?<@[^>\n]+>.*(?:\n>.*)*\n*")
_PILL = re.compile(r"""<a href=["']https://matrix\.to/#/(?:@|%40)[^>]*>([^<]+)</a>""")
_USER_ID = re.compile(r"@[\w.=/+-]+:[\w-]+(?:\.[\w-]+)*")


class _Target(Struct):
    event_id: str | None = None


class _Relation(_Target):
    rel_type: str | None = None
    key: str | None = None
    is_falling_back: bool | None = None
    in_reply_to: _Target | None = field(default=None, name="m.in_reply_to")


class _Content(Struct):
    msgtype: str | None = None
    body: str | None = None
    formatted_body: str | None = None
    filename: str | None = None
    relation: _Relation | None = field(default=None, name="m.relates_to")
    new_content: _Content | None = field(default=None, name="m.new_content")


class _Edit(Struct):
    sender: str | None = None
    origin_server_ts: int | None = None
    content: _Content | None = None


class _Count(Struct):
    count: int = 0


class _Bundled(Struct):
    edit: _Edit | None = field(default=None, name="m.replace")
    thread: _Count | None = field(default=None, name="m.thread")


class _Unsigned(Struct):
    bundled: _Bundled | None = field(default=None, name="m.relations")


class _Event(Struct):
    event_id: jsonio.Id
    type: str
    sender: str
    origin_server_ts: float
    content: dict[str, Any] = {}
    room_id: str | None = None
    state_key: str | None = None
    redacts: str | None = None
    unsigned: _Unsigned | None = None


class _Room:
    """The events of one file. Names may come on a later page, so messages hold ids until then."""

    def __init__(self, file: File, name: object, reading: Reading) -> None:
        self._reading, self._names = reading, reading.names
        self._name, self._fallback = str(name) if name else None, file.path.stem or "room"

    def records(self, event: _Event) -> Iterator[Record]:
        room = event.room_id or self._fallback
        if self._name:
            self._names[room] = self._reading.channel_name(self._name, room)
        self._names.setdefault(event.sender, event.sender[1:].partition(":")[0] or event.sender)
        if event.type == "m.room.redaction":
            yield Change(id=str(event.redacts or event.content.get("redacts")), deleted=True)
        elif event.state_key is not None:
            yield self._message(event, room, self._state(event, room), system=True)
        elif not event.content and (event.type in _SPOKEN or event.type == "m.reaction"):
            if event.type in _SPOKEN:
                yield self._message(event, room, "")
            yield Change(id=event.event_id, deleted=True)
        else:
            yield self._timeline(event, room, jsonio.shaped(event.content, _Content))

    def learn(self, event: _Event) -> None:
        """Take the names from a page's `state`, which is not part of its history."""
        self._state(event, event.room_id or self._fallback)

    def _timeline(self, event: _Event, room: str, content: _Content) -> Record:
        relation = content.relation or _Relation()
        if relation.event_id and relation.rel_type == "m.annotation":
            return Change(id=relation.event_id, reaction=relation.key or "?", source=event.event_id)
        if relation.event_id and relation.rel_type == "m.replace":
            if content.new_content is None and content.body is None:
                return Change(id=relation.event_id)  # encrypted: there is no new text to apply
            text = (
                self._text(content.new_content)
                if content.new_content
                else self._text(content).removeprefix("* ")
            )
            edited = from_epoch(event.origin_server_ts)
            return Change(
                id=relation.event_id,
                text=text,
                edited=edited,
                editor=event.sender,
                source=event.event_id,
            )
        if event.type in _POLLS:
            return self._message(event, room, _first_text(event.content))
        if event.type not in _SPOKEN:
            return self._message(event, room, event.type, system=True)
        return self._spoken(event, room, content, relation)

    def _spoken(self, event: _Event, room: str, content: _Content, relation: _Relation) -> Message:
        meta: dict[str, Any] = {}
        bundled = (event.unsigned and event.unsigned.bundled) or _Bundled()
        root = relation.event_id if relation.rel_type in ("m.thread", "io.element.thread") else None
        if bundled.thread:
            root, meta["reply_count"] = event.event_id, bundled.thread.count
        if (edit := bundled.edit) and edit.origin_server_ts and edit.sender == event.sender:
            content = (edit.content and edit.content.new_content) or content
            meta |= edit_mark(from_epoch(edit.origin_server_ts))
        text = self._text(content, is_reply=relation.in_reply_to is not None)
        files: tuple[str, ...] = ()
        if event.type == "m.room.encrypted" or content.msgtype == "m.bad.encrypted":
            text = ""
            self._reading.tally("Encrypted messages, which have no text (export them from Element)")
        elif content.msgtype in _FILES or event.type == "m.sticker":
            # The body is a caption only where the file has a name of its own.
            name = content.filename or text
            text, files = "" if text == name else text, (name,)
        elif content.msgtype == "m.emote":
            meta["kind"] = "action"
        # In a thread, clients add a reply to the message before for those that lack threads.
        parent = None if root and relation.is_falling_back else relation.in_reply_to
        return replace(
            self._message(event, room, text),
            reply_to=parent.event_id if parent else None,
            root=root,
            bot=content.msgtype == "m.notice",
            attachments=files,
            meta=meta,
        )

    def _message(self, event: _Event, room: str, text: str, system: bool = False) -> Message:
        return Message(
            id=event.event_id,
            channel=room,
            time=from_epoch(event.origin_server_ts),
            author=event.sender,
            author_id=event.sender,
            text=text,
            system=system,
            url=event.room_id and f"https://matrix.to/#/{event.room_id}/{event.event_id}",
        )

    def _state(self, event: _Event, room: str) -> str:
        """Learn names from a state event, and describe it."""
        content = event.content
        if event.type == "m.room.member" and event.state_key and content.get("displayname"):
            self._names[event.state_key] = str(content["displayname"])
        elif event.type == "m.room.name" and content.get("name") and not self._name:
            self._names[room] = self._reading.channel_name(str(content["name"]), room)
        elif event.type == "m.room.canonical_alias" and content.get("alias"):
            alias = str(content["alias"])[1:].partition(":")[0]
            self._names.setdefault(room, self._reading.channel_name(alias, room))
        detail = content.get("membership") or content.get("name") or content.get("topic")
        return f"{event.type}: {detail}" if detail else event.type

    def _text(self, content: _Content, is_reply: bool = False) -> str:
        text = content.body or ""
        if is_reply and (quoted := _FALLBACK.match(text)):
            text = text[quoted.end() :]
        if "@" in text:
            text = _USER_ID.sub(lambda id: "@" + self._names.get(id[0], id[0][1:]), text)
        for label in _PILL.findall((content.formatted_body or "").rpartition("</mx-reply>")[2]):
            name = unescape(label).removeprefix("@")
            text = text if f"@{name}" in text else text.replace(name, f"@{name}", 1)
        return text


def _first_text(value: object) -> str:
    """A poll's question, which each version of the format keeps under other keys."""
    if isinstance(value, dict):
        keys = [key for key in value if key.endswith(("text", "body", "question", "poll", "start"))]
        value = [value[key] for key in keys]
    if isinstance(value, list):
        return next(filter(None, map(_first_text, value)), "")
    return value if isinstance(value, str) else ""


def _detect(file: File, _: ReadOptions) -> bool:
    return (
        jsonio.shaped_like(
            file, "event_id origin_server_ts", "messages.item", "chunk.item", "item", ""
        )
        or jsonio.shaped_like(file, "room_name export_date messages", "")
        or jsonio.shaped_like(file, "chunk start", "")
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    if not file.outline & {"messages", "chunk", "state"}:
        yield from jsonio.read_values(
            file, reading, jsonio.typed(_Event, _Room(file, None, reading).records)
        )
        return
    needs = "room_name" if "messages" in file.outline else ""
    for header, rows in jsonio.arrays(file, ["messages", "chunk", "state"], needs):
        room = _Room(file, header.get("room_name"), reading)
        build = room.learn if header[jsonio.PATH] == "state" else room.records
        yield from reading.each(file.name, rows, jsonio.typed(_Event, build))


FORMAT = Format("matrix", _detect, _read)
