"""Discord, as DiscordChatExporter writes it: one JSON or CSV file for each channel or thread."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.markup import file_name
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers import delimited
from unsnarl.formats.readers.columns import plain_name
from unsnarl.formats.times import Clock, edit_mark
from unsnarl.types import Message

# The exporter writes a number for a type that it has no name for. Anything else is an event.
_SPOKEN = {"Default", "Reply", "ChatInputCommand", "ContextMenuCommand", "0", "19", "20", "23"}
_THREAD_CREATED = {"ThreadCreated", "18"}
_CUSTOM_EMOJI = re.compile(r"<a?(:\w{1,32}:)\d{1,20}>")
_CSV_COLUMNS = {
    name.lower(): name
    for name in ("AuthorID", "Author", "Date", "Content", "Attachments", "Reactions")
}
_CSV_EVENT = re.compile(
    r"(?:Joined the server|Pinned a message|Started a (?:thread|call(?: that lasted .*)?)"
    r"|Changed the channel (?:name|icon)|(?:Added|Removed) a recipient|Left the group)\."
)
_CSV_NAME = re.compile(r"(?:.* - )?(.+?) \[(\d+)\].*")
_CSV_REACTION = re.compile(r"([^,]+?) \((\d+)\)")


class _User(Struct, rename="camel"):
    id: str | int | None = None
    name: str | None = None
    nickname: str | None = None
    discriminator: str | int | None = None
    is_bot: bool | None = None


class _Emoji(Struct):
    name: str | None = None


class _Reaction(Struct):
    emoji: _Emoji
    count: int = 1


class _File(Struct, rename="camel"):
    file_name: str | None = None
    name: str | None = None


class _Reference(Struct, rename="camel"):
    type: str | int | None = None
    message_id: str | int | None = None
    channel_id: str | int | None = None


class _Body(Struct, rename="camel"):
    content: str | None = None
    embeds: list[dict[str, Any]] | None = None
    attachments: list[_File] | None = None
    stickers: list[_File] | None = None


class _Row(_Body, kw_only=True):
    id: jsonio.Id | int
    timestamp: str
    author: _User
    type: str | int = "Default"
    timestamp_edited: str | None = None
    reactions: list[_Reaction] | None = None
    mentions: list[_User] | None = None
    reference: _Reference | None = None
    forwarded_message: _Body | None = None


class _Threads:
    """Which threads were announced, and which were exported."""

    def __init__(self, reading: Reading) -> None:
        self.announced: set[str] = set()
        self.exported: set[str] = set()
        label = "Discord threads that were not exported (use --include-threads all there)"
        reading.at_end.append(lambda: reading.tally(label, len(self.announced - self.exported)))


class _Channel:
    """The rows of one JSON file. A thread's are folded into the channel that it belongs to."""

    def __init__(self, file: File, header: dict[str, Any], reading: Reading) -> None:
        self._clock = Clock(reading, file.name)
        self._threads = reading.shared("discord threads", lambda: _Threads(reading))
        self._id, name = str(header.get("channel.id")), str(header.get("channel.name"))
        self._home = self._id
        self._topic: dict[str, Any] = {}
        self.thread = self._id if "Thread" in str(header.get("channel.type")) else None
        if self.thread:
            self._threads.exported.add(self.thread)
            self._topic = {"topic": name}
            self._home = str(header.get("channel.categoryId") or self._id)
            name = str(header.get("channel.category") or name)
        self._name = reading.channel_name(name, self._home)
        guild = str(header.get("guild.id") or 0)
        self._url = f"https://discord.com/channels/{'@me' if guild == '0' else guild}/{self._id}/"
        self.spoken = self.silent = 0
        self._reading = reading

    def records(self, row: _Row) -> Iterator[Record]:
        id, kind, author = str(row.id), str(row.type), row.author
        body = row.forwarded_message or row
        meta = self._topic | edit_mark(
            self._clock.read(row.timestamp_edited) if row.timestamp_edited else None
        )
        if row.forwarded_message:
            meta["forwarded"] = True
        # A webhook relays many people under one id, and only the name tells them apart.
        webhook = author.is_bot and str(author.discriminator) in ("0000", "0")
        text = (
            "\n".join(filter(None, (row.content, body.content))) if body is not row else row.content
        )
        files = [*(body.attachments or ()), *(body.stickers or ())]
        if kind in _SPOKEN:
            self.spoken += 1
            self.silent += not (text or files or body.embeds)
        for user in (author, *(row.mentions or ())) if self._reading.witness else ():
            if user.id and not user.is_bot:
                self._reading.introduce(str(user.id), user.nickname, user.name)
        yield Message(
            id=id,
            channel=self._name,
            time=self._clock.read(row.timestamp),
            author=author.nickname or author.name,
            author_id=f"{author.id}:{author.name}" if webhook else str(author.id or "") or None,
            text=_without_markup(text, row.mentions or []) if text else _embed_text(body),
            reply_to=self._parent(row) if kind in _SPOKEN else None,
            root=self.thread,
            system=kind not in _SPOKEN,
            bot=bool(author.is_bot),
            url=self._url + id,
            reactions={each.emoji.name or "?": each.count for each in row.reactions or ()},
            attachments=tuple(each.file_name or each.name or "file" for each in files),
            meta=meta,
        )
        if kind in _THREAD_CREATED:
            thread = str((row.reference and row.reference.channel_id) or id)
            self._threads.announced.add(thread)
            yield Change(id=thread, root=thread, reply_count=1)

    def _parent(self, row: _Row) -> str | None:
        """A reference is also how forwards and posts from followed channels name their source."""
        reference = row.reference
        if not reference or not reference.message_id or row.forwarded_message:
            return None
        here = str(reference.channel_id or self._id) in (self._id, self._home)
        return str(reference.message_id) if here and reference.type not in ("Forward", 1) else None


def _without_markup(text: str, mentions: list[_User]) -> str:
    """Versions and settings write `@name`, `@nickname` or `<@id>`, and may give emoji ids."""
    for user in mentions:
        shown = f"@{user.nickname or user.name}"
        text = text.replace(f"<@{user.id}>", shown).replace(f"<@!{user.id}>", shown)
        if shown not in text and user.name:
            text = text.replace(f"@{user.name}", shown)
    return _CUSTOM_EMOJI.sub(r"\1", text) if "<" in text else text


def _embed_text(body: _Body) -> str:
    parts = [embed.get(key) for embed in body.embeds or () for key in ("title", "description")]
    return "\n".join(part for part in parts if part and isinstance(part, str))


def _read_json(file: File, reading: Reading) -> Iterator[Record]:
    for header, rows in jsonio.arrays(file, ["messages"], needs="channel.id"):
        channel = _Channel(file, header, reading)
        yield from reading.each(file.name, rows, jsonio.typed(_Row, channel.records))
        if channel.thread:
            # A thread has the id of the message that started it, which is in another file.
            yield Change(id=channel.thread, root=channel.thread)
        if channel.silent == channel.spoken > 0:
            reading.note(
                f"{file.name}: every message is empty. Turn on the bot's Message Content intent "
                "in Discord's developer portal, and export again"
            )


def _csv_header(file: File) -> delimited.Header | None:
    """The header, with the exporter's own names for its columns, if it has them."""
    header = delimited.find_header(file, ReadOptions())
    if header is None:
        return None
    names = [_CSV_COLUMNS.get(plain_name(name), name) for name in header.names]
    # A table with ids or channels is the user's own, and would lose them here.
    if not {"Author", "Date", "Content", "Attachments"} <= set(names) or {"id", "channel"} & {
        *header.fields
    }:
        return None
    fields = {field: names[header.names.index(name)] for field, name in header.fields.items()}
    return replace(header, names=names, fields=fields)


def _read_csv(file: File, reading: Reading) -> Iterator[Record]:
    header = _csv_header(file)
    if header is None:
        raise InputError(f"{file.name} is not a Discord export. Leave out --format.")
    reading.note("Discord's CSV has no ids or replies: a JSON export gives better conversations")
    named = _CSV_NAME.fullmatch(file.path.stem)
    channel = reading.channel_name(named[1], named[2]) if named else file.path.stem or None
    again = delimited.rows(file, header, reading.again())
    clock, ids = Clock(reading, file.name, lambda: (row["Date"] for _, row in again)), ContentIds()
    added = [name for name in header.names if name not in _CSV_COLUMNS.values()]

    def build(row: delimited.Row) -> Message:
        text, links = row["Content"] or "", filter(None, (row["Attachments"] or "").split(","))
        reactions = _CSV_REACTION.findall(row.get("Reactions") or "")
        return Message(
            id=ids(channel, row["Date"], row.get("AuthorID") or row["Author"], text),
            channel=channel,
            time=clock.read(row["Date"]),
            # Mentions leave out the four digits that names used to end in.
            author=re.sub(r"#\d{4}$", "", row["Author"] or "") or None,
            author_id=row.get("AuthorID"),
            text=text,
            system=_CSV_EVENT.fullmatch(text) is not None,
            reactions={name: int(count) for name, count in reactions},
            attachments=tuple(map(file_name, links)),
            meta={name: row[name] for name in added if row[name]},
        )

    return reading.each(file.name, delimited.rows(file, header, reading), build, "line")


def _is_json(file: File) -> bool:
    return jsonio.shaped_like(file, "guild.id channel.id", "") or jsonio.shaped_like(
        file, "timestampEdited author.id", "messages.item"
    )


def _detect(file: File, options: ReadOptions) -> bool:
    if _is_json(file):
        return True
    likely = not options.columns and not file.outline and "attachments" in file.head[:2000].lower()
    return likely and _csv_header(file) is not None


FORMAT = Format(
    "discord",
    _detect,
    lambda file, reading: (_read_json if file.outline else _read_csv)(file, reading),
)
