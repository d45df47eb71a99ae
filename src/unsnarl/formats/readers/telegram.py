"""Telegram Desktop's JSON export, of one chat or a whole account."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct, field

from unsnarl.formats import jsonio
from unsnarl.formats.base import Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.markup import file_name, labelled_link
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock, edit_mark, from_epoch
from unsnarl.types import Message

_MESSAGES = ("messages", "chats.list.item.messages", "left_chats.list.item.messages")
_CONTROL_ESCAPE = re.compile(r"(\\\\)|\\x([\da-fA-F]{2})")
_BARE_DOCUMENT_ID = re.compile(r'^(\s*"document_id": )([^"\s][^"\r\n]*?)(,?\r?)$', re.MULTILINE)


class _Entity(Struct):
    type: str | None = None
    text: str = ""
    href: str | None = None


class _Reaction(Struct):
    count: int = 1
    emoji: str | None = None
    type: str | None = None


class _Row(Struct):
    id: int | None = None
    type: str = "message"
    date: str | None = None
    date_unixtime: int | None = None
    edited: str | None = None
    edited_unixtime: int | None = None
    sender: str | None = field(default=None, name="from")
    from_id: str | int | None = None
    actor: str | None = None
    actor_id: str | int | None = None
    action: str | None = None
    title: str | None = None
    members: list[Any] | None = None
    text: str | list[str | _Entity] | None = None
    reply_to_message_id: int | None = None
    reply_to_peer_id: str | int | None = None
    forwarded_from: str | None = None
    photo: str | None = None
    file: str | None = None
    file_name: str | None = None
    media_type: str | None = None
    sticker_emoji: str | None = None
    poll: dict[str, Any] | None = None
    reactions: list[_Reaction] | None = None


class _Topics:
    """The topic of each message in a forum. Two arrays hold millions where a dict would not."""

    def __init__(self) -> None:
        self.titles: dict[int, str] = {}
        self._ids, self._topics = array("q"), array("q")

    def add(self, id: int, topic: int) -> None:
        index = bisect_left(self._ids, id)
        self._ids.insert(index, id)
        self._topics.insert(index, topic)

    def of(self, id: int) -> int | None:
        index = bisect_left(self._ids, id)
        return self._topics[index] if self._ids[index : index + 1].count(id) else None


class _Chat:
    """The rows of one chat."""

    def __init__(self, header: dict[str, Any], clock: Clock, reading: Reading) -> None:
        kind, id = str(header.get("type")), header.get("id")
        name = str(
            header.get("name") or ("Saved Messages" if kind == "saved_messages" else id or "chat")
        )
        self._prefix = f"{id or name}:"
        self._name = reading.channel_name(name, str(id or name))
        self._url = (
            f"https://t.me/c/{id}/" if id and kind.endswith(("supergroup", "channel")) else None
        )
        self._bot = f"user{id}" if kind == "bot_chat" else None
        self._clock, self._ids, self._topics = clock, ContentIds(), _Topics()

    def message(self, row: _Row) -> Message:
        system = row.type == "service"
        person = row.from_id or row.actor_id
        # Older versions wrote a bare number for the same person.
        person = f"user{person}" if isinstance(person, int) else person
        author, text = row.sender or row.actor, _text(row)
        time = self._time(row.date_unixtime, row.date)
        edited = self._time(row.edited_unixtime, row.edited)
        meta = edit_mark(edited) if edited and edited.year > 1970 else {}
        if row.forwarded_from:
            meta["forwarded"] = True
        parent, topic = self._place(row)
        if topic is not None:
            meta["topic"] = self._topics.titles[topic]
        return Message(
            id=self._prefix
            + (
                str(row.id)
                if row.id is not None
                else self._ids(row.date_unixtime or row.date, author, text)
            ),
            channel=self._name,
            time=time,
            author=author or (person and "Deleted Account"),
            author_id=person,
            text=text,
            reply_to=None if parent is None or system else f"{self._prefix}{parent}",
            root=None if topic is None else f"{self._prefix}{topic}",
            system=system,
            bot=person is not None and person == self._bot,
            url=f"{self._url}{row.id}" if self._url and row.id and row.id > 0 else None,
            reactions={each.emoji or each.type or "?": each.count for each in row.reactions or ()},
            attachments=_attachments(row),
            meta=meta,
        )

    def _time(self, unix: int | None, local: str | None) -> datetime | None:
        return from_epoch(unix) if unix else self._clock.read(local) if local else None

    def _place(self, row: _Row) -> tuple[int | None, int | None]:
        """The message answered and the topic. A plain post "replies" to its topic's first row."""
        topics = self._topics
        parent = None if row.reply_to_peer_id else row.reply_to_message_id
        if row.action == "topic_created" and row.id is not None:
            topics.titles[row.id] = row.title or ""
            return None, row.id
        if parent is None or not topics.titles:
            return parent, None
        topic = parent if parent in topics.titles else topics.of(parent)
        if topic is not None and row.id is not None:
            topics.add(row.id, topic)
        return (None if parent == topic else parent), topic


def _text(row: _Row) -> str:
    if isinstance(row.text, list):
        return "".join([part if isinstance(part, str) else _entity_text(part) for part in row.text])
    if row.text:
        return row.text
    if row.action:
        about = row.title or ", ".join(str(member) for member in row.members or () if member)
        return row.action.replace("_", " ") + (f": {about}" if about else "")
    return str(row.poll.get("question") or "") if row.poll else row.sticker_emoji or ""


def _entity_text(entity: _Entity) -> str:
    if entity.href:
        return labelled_link(entity.href, entity.text)
    return f"@{entity.text}" if entity.type == "mention_name" else entity.text


def _attachments(row: _Row) -> tuple[str, ...]:
    path = row.photo or row.file
    if not path:
        return ()
    # Without the media, the path is a remark in brackets.
    kind = "photo" if row.photo else row.media_type or "file"
    return (row.file_name or (kind if path.startswith("(") else file_name(path)),)


def _repair(block: str) -> str:
    r"""Some versions write `\x01` for a control character, or leave `document_id` unquoted."""
    if "\\x" in block:
        block = _CONTROL_ESCAPE.sub(lambda found: found[1] or f"\\u00{found[2]}", block)
    if '"document_id": ' in block:
        block = _BARE_DOCUMENT_ID.sub(r'\1"\2"\3', block)
    return block


def _detect(file: File, _: ReadOptions) -> bool:
    if file.outline & {
        "chats.list",
        "left_chats.list",
        "personal_information.user_id",
        "contacts.list",
    }:
        return True
    if "messages.item" not in file.outline:
        return jsonio.shaped_like(file, "type id messages", "")
    marks = ("date_unixtime", "date from", "date from_id", "date action", "text_entities")
    return any(jsonio.shaped_like(file, f"type {keys}", "messages.item") for keys in marks)


def _read(file: File, reading: Reading) -> Iterator[Record]:
    clock = Clock(reading, file.name)
    for header, rows in jsonio.arrays(file, _MESSAGES, needs="type", repair=_repair):
        chat = _Chat(header, clock, reading)
        yield from reading.each(file.name, rows, jsonio.typed(_Row, chat.message))


def _folder(file: File) -> PurePosixPath | None:
    folder = file.path.parent
    return folder if folder.name.startswith(("ChatExport", "DataExport")) else None


FORMAT = Format("telegram", _detect, _read, folder=_folder)
