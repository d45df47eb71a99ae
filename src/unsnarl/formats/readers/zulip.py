"""Zulip: a server export, a zulip-archive folder, or pages of the messages API."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from msgspec import Struct

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.markup import html_to_text
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock, edit_mark
from unsnarl.types import Message

_MESSAGES_FILE = re.compile(r"messages-\d+\.json")
_PEOPLE = ("zerver_userprofile", "zerver_userprofile_mirrordummy", "zerver_userprofile_crossrealm")
_MENTION = re.compile(r"([@#])_?\*\*([^*\n|]+)(?:\|\d+)?\*\*")
_STREAM = 2  # the type of a recipient that is a channel
_NOTICES = "Notification Bot"


class _Listed(Struct):
    """A row of any table that we need from `realm.json`."""

    id: int = 0
    full_name: str | None = None
    email: str | None = None
    is_bot: bool = False
    name: str | None = None
    invite_only: bool | None = None
    type: Any = None
    type_id: int | None = None
    message: int | None = None
    emoji_name: str | None = None


class _Stored(Struct):
    """A message as the server keeps it."""

    id: int
    sender: int
    recipient: int
    content: str
    subject: str | None = None
    date_sent: float | str | None = None
    pub_date: float | str | None = None
    last_edit_time: float | str | None = None


class _Sent(Struct):
    """A message as the API sends it. An archive keeps only the first four fields."""

    id: int
    timestamp: float
    content: str
    sender_full_name: str | None = None
    sender_id: int | None = None
    content_type: str = "text/html"
    display_recipient: str | list[_Listed] | None = None
    subject: str | None = None
    last_edit_timestamp: float | None = None
    reactions: list[_Listed] | None = None


class _Realm:
    """The tables of a server export that its messages refer to."""

    def __init__(self, file: File, reading: Reading) -> None:
        realm = file.near(file.path.parent / "realm.json")
        if realm is None:
            raise InputError(
                f"{file.name} needs the realm.json of its Zulip export, which says who wrote what "
                "and which channels are private. Give the whole export."
            )
        tables: dict[str, list[_Listed]] = defaultdict(list)
        for header, rows in jsonio.arrays(
            realm, [*_PEOPLE, "zerver_stream", "zerver_recipient", "zerver_reaction"]
        ):
            tables[header[jsonio.PATH]] = jsonio.listed(realm, _Listed, rows)
        streams = {stream.id: stream for stream in tables["zerver_stream"]}
        self._people = {row.id: row for table in _PEOPLE for row in tables[table]}
        for person in self._people.values():
            if not person.is_bot:
                reading.introduce(str(person.id), person.full_name)
        self._streams = {
            row.id: streams.get(row.type_id or 0)
            for row in tables["zerver_recipient"]
            if row.type == _STREAM
        }
        self._reactions: dict[int | None, list[_Listed]] = defaultdict(list)
        for reaction in tables["zerver_reaction"]:
            self._reactions[reaction.message].append(reaction)
        self._reading, self._clock = reading, Clock(reading, file.name)

    def message(self, row: _Stored) -> Message | None:
        stream = self._streams.get(row.recipient)
        if (stream is None or stream.invite_only) and self._reading.hides_private():
            return None
        sender = self._people.get(row.sender) or _Listed()
        name = sender.full_name or (sender.email or "").partition("@")[0].replace("-", " ").title()
        return Message(
            id=str(row.id),
            channel=stream.name if stream else f"direct messages {row.recipient}",
            time=self._clock.read(row.date_sent or row.pub_date),
            author=name or str(row.sender),
            author_id=str(row.sender),
            text=_MENTION.sub(r"\1\2", row.content),
            root=(stream and row.subject) or None,
            system=name == _NOTICES,
            bot=sender.is_bot,
            reactions=_count(self._reactions.get(row.id)),
            meta=edit_mark(self._clock.read(row.last_edit_time) if row.last_edit_time else None),
        )


class _Page:
    """Messages from the API. In an archive, the path says which channel and topic they are in."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._reading, self._clock = reading, Clock(reading, file.name)
        folder = file.path.parent
        id, _, name = folder.name.partition("-")
        names = reading.shared(("zulip", folder.parent), lambda: _stream_names(file))
        self._stream = names.get(id) or _decoded(name if id.isdigit() else folder.name) or None
        self._topic = _decoded(file.path.name.removesuffix(".json")) or None

    def message(self, row: _Sent) -> Message | None:
        channel, topic = row.display_recipient or self._stream, row.subject
        if isinstance(channel, list):
            if self._reading.hides_private():
                return None
            channel = ", ".join(sorted(person.full_name or "?" for person in channel))
        is_html = row.content_type == "text/html"
        return Message(
            id=str(row.id),
            channel=channel,
            time=self._clock.read(row.timestamp),
            author=row.sender_full_name,
            author_id=None if row.sender_id is None else str(row.sender_id),
            text=html_to_text(row.content) if is_html else _MENTION.sub(r"\1\2", row.content),
            root=self._topic if topic is None else topic or None,
            system=row.sender_full_name == _NOTICES,
            reactions=_count(row.reactions),
            meta=edit_mark(
                self._clock.read(row.last_edit_timestamp) if row.last_edit_timestamp else None
            ),
        )


def _count(reactions: list[_Listed] | None) -> dict[str, int]:
    return dict(Counter(each.emoji_name or "?" for each in reactions)) if reactions else {}


def _decoded(name: str) -> str:
    """Zulip escapes as URLs do, with a dot for the percent sign."""
    return unquote(re.sub(r"\.(?=[\dA-F]{2})", "%", name))


def _stream_names(file: File) -> dict[str, str]:
    """An archive's folder names lose their spaces, and its index keeps them."""
    index = file.near(file.path.parent.parent / "stream_index.json")
    streams = [value for _, value in jsonio.items(index, "streams")] if index else []
    return {
        str(stream.get("id")): name
        for each in streams
        if isinstance(each, dict)
        for name, stream in each.items()
        if isinstance(stream, dict)
    }


def _is_server_file(file: File) -> bool:
    return (
        "zerver_message" in file.outline
        or "zerver_usermessage" in file.outline
        or _folder(file) is not None
    )


def _folder(file: File) -> PurePosixPath | None:
    folder = file.path.parent
    return (
        folder
        if _MESSAGES_FILE.fullmatch(file.path.name) and file.near(folder / "realm.json")
        else None
    )


def _detect(file: File, _: ReadOptions) -> bool:
    return _is_server_file(file) or jsonio.shaped_like(
        file, "sender_full_name timestamp content", "item", "messages.item", ""
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    if _is_server_file(file):
        realm = reading.shared(("zulip realm", file.path.parent), lambda: _Realm(file, reading))
        return reading.each(
            file.name,
            jsonio.items(file, "zerver_message.item"),
            jsonio.typed(_Stored, realm.message),
        )
    build = jsonio.typed(_Sent, _Page(file, reading).message)
    if "messages" in file.outline:
        return reading.each(file.name, jsonio.items(file, "messages.item"), build)
    return jsonio.read_values(file, reading, build)


FORMAT = Format("zulip", _detect, _read, folder=_folder)
