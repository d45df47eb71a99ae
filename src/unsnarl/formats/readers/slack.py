"""Slack: a workspace export, or saved pages of `conversations.history`."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, DamagedError, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.readers.slack_text import Markup
from unsnarl.formats.times import edit_mark, from_epoch
from unsnarl.types import Message

_DAY_FILE = re.compile(r"\d{4}-\d\d-\d\d\.json")
_PRIVATE_FOLDER = re.compile(r"mpdm-.*|D[A-Z\d]{8,}")
_LISTS = ("channels", "groups", "mpims", "dms")
_SYSTEM = re.compile(
    r"(?:channel|group)_.*|(?:un)?pinned_item|bot_(?:add|remove|enable|disable)|reminder_add|tombstone"
    r"|(?:huddle|sh_room|app_conversation|joiner_notification|tabbed_canvas|retention).*|ekm_access_denied"
)


class _Profile(Struct):
    display_name: str | None = None
    real_name: str | None = None
    name: str | None = None

    @property
    def shown(self) -> str | None:
        return self.display_name or self.real_name or self.name


class _User(_Profile, kw_only=True):
    id: str
    profile: _Profile | None = None
    is_bot: bool | None = None


class _Channel(Struct):
    id: str | None = None
    name: str | None = None
    members: list[str] | None = None
    is_private: bool | None = None


class _Reaction(Struct):
    name: str
    count: int = 1


class _Row(Struct):
    ts: str | float | None = None
    subtype: str | None = None
    user: str | None = None
    username: str | None = None
    user_profile: _Profile | None = None
    bot_id: str | None = None
    bot_profile: _Profile | None = None
    text: str | None = None
    blocks: Any = None
    attachments: list[dict[str, Any]] | None = None
    files: list[dict[str, Any]] | None = None
    file: dict[str, Any] | None = None
    comment: _Row | None = None
    thread_ts: str | float | None = None
    reply_count: int | None = None
    reactions: list[_Reaction] | None = None
    edited: dict[str, Any] | None = None
    # Edits and deletions, as the event API and as compliance exports write them.
    message: _Row | None = None
    original: _Row | None = None
    original_ts: str | None = None
    deleted_ts: str | None = None
    # slackdump's own layout keeps a thread inside its first message.
    slackdump_thread_replies: list[_Row] | None = None


class _Workspace:
    """The lists at the top of an export."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._root = file, file.path.parent.parent
        users = [user for name in ("org_users", "users") for user in self._list(name, _User)]
        self.people = {
            user.id: (user.profile and user.profile.shown) or user.shown or user.id
            for user in users
        }
        for user in users:
            for each in filter(None, (user.profile, user)) if not user.is_bot else ():
                reading.introduce(user.id, each.display_name, each.real_name, each.name)
        self.bots = {user.id for user in users if user.is_bot} | {"USLACKBOT"}
        self.folders: dict[str, _Channel] = {}
        names = {}
        for kind in _LISTS:
            for channel in self._list(kind, _Channel):
                folder = channel.name or channel.id or ""
                members = ", ".join(self.people.get(id, id) for id in channel.members or ())
                channel.name = channel.name or members or folder
                channel.is_private = channel.is_private or kind != "channels"
                self.folders[_composed(folder)] = self.folders[channel.id or folder] = channel
                names[channel.id or folder] = channel.name
                if reading.options.include_private or not channel.is_private:
                    reading.channels.add(channel.name)
        self.markup = Markup(self.people, names)
        if not users:
            reading.note("No users.json was found beside the Slack channels, so some names are ids")

    def _list[T](self, name: str, shape: type[T]) -> list[T]:
        # Enterprise exports keep people two folders above each workspace.
        for folder in (self._root, *([self._root.parent.parent] if "users" in name else [])):
            if file := self._file.near(folder / f"{name}.json"):
                return jsonio.listed(file, shape, jsonio.items(file))
        return []


class _Day:
    """The rows of one file."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._reading = reading
        self._workspace = reading.shared(
            ("slack", file.path.parent.parent), lambda: _Workspace(file, reading)
        )
        folder = _composed(
            file.path.parent.name if _DAY_FILE.fullmatch(file.path.name) else file.path.stem
        )
        unlisted = _Channel(name=folder or None, is_private=bool(_PRIVATE_FOLDER.fullmatch(folder)))
        self._channel = self._workspace.folders.get(folder, unlisted)
        self._prefix = f"{self._channel.id or folder}:"

    def record(self, row: _Row) -> Record | list[Message] | None:
        if self._channel.is_private and self._reading.hides_private():
            return None
        if row.subtype == "message_deleted":
            ts = row.deleted_ts or row.original_ts or (row.original or row).ts
            return Change(id=self._prefix + _ts(ts), deleted=True)
        if row.subtype in ("message_changed", "message_replied") and row.message:
            row.message.edited = row.message.edited or {"ts": row.ts}
            return self._message(row.message)
        if row.subtype == "message_changed":
            id = self._prefix + _ts(row.original_ts or row.ts)
            return Change(id=id, text=self._text(row), edited=from_epoch(float(_ts(row.ts))))
        if row.slackdump_thread_replies:
            return [self._message(each) for each in (row, *row.slackdump_thread_replies)]
        return self._message(row)

    def _message(self, row: _Row) -> Message:
        workspace, ts = self._workspace, _ts(row.ts)
        # Some exports write a ts of zeros for "no thread".
        in_thread = str(row.thread_ts or "").strip("0.")
        thread = _ts(row.thread_ts) if in_thread else ts if row.reply_count else None
        user = row.user or (row.comment.user if row.comment else None)
        profile = row.user_profile or row.bot_profile
        if user and user not in workspace.people and profile and profile.shown:
            workspace.people[user] = profile.shown  # so that later mentions of a guest have a name
        author = workspace.people.get(user or "") or row.username or (profile and profile.shown)
        meta: dict[str, Any] = {}
        if row.reply_count:
            meta["reply_count"] = row.reply_count
        if row.edited and row.edited.get("ts"):
            meta |= edit_mark(from_epoch(float(str(row.edited["ts"]))))
        files = row.files or ([row.file] if row.file else [])
        return Message(
            id=self._prefix + ts,
            channel=self._channel.name,
            time=from_epoch(float(ts)),
            author=author or ("Slackbot" if user == "USLACKBOT" else user or row.bot_id),
            # An integration can post for many people, whom only the name tells apart.
            author_id=user
            or (f"{row.bot_id}:{row.username}" if row.bot_id and row.username else row.bot_id),
            text=self._text(row),
            root=thread and self._prefix + thread,
            system=row.subtype is not None and _SYSTEM.fullmatch(row.subtype) is not None,
            bot=user in workspace.bots
            or row.subtype == "bot_message"
            or bool(row.bot_id and (row.bot_profile or not user)),
            url=self._url(ts, thread),
            reactions={each.name: each.count for each in row.reactions} if row.reactions else {},
            attachments=tuple(
                str(f.get("name") or f.get("title") or f.get("id") or "file") for f in files
            ),
            meta=meta,
        )

    def _text(self, row: _Row) -> str:
        markup = self._workspace.markup
        has_text = row.text and row.text != "This content can't be displayed."
        text = markup.text(row.text or "") if has_text else markup.blocks(row.blocks)
        # Under a person's words, cards are previews of their links. A bot's are its message.
        if row.attachments and (row.bot_id or not text):
            return "\n".join(filter(None, (text, *map(markup.attachment, row.attachments))))
        return text

    def _url(self, ts: str, thread: str | None) -> str | None:
        if not self._channel.id:
            return None
        url = f"https://slack.com/archives/{self._channel.id}/p{ts.replace('.', '')}"
        return (
            f"{url}?thread_ts={thread}&cid={self._channel.id}" if thread and thread != ts else url
        )


def _ts(value: str | float | None) -> str:
    if not value:
        raise DamagedError("no ts")
    return value if isinstance(value, str) else f"{value:.6f}"


def _composed(name: str) -> str:
    """macOS splits accented letters in folder names."""
    return unicodedata.normalize("NFC", name)


def _export_folder(file: File) -> PurePosixPath | None:
    root = file.path.parent.parent
    if _DAY_FILE.fullmatch(file.path.name) and any(
        file.near(root / f"{name}.json") for name in _LISTS
    ):
        return root
    return file.path.parent if _is_channel_list(file) else None


def _is_channel_list(file: File) -> bool:
    """An export with no messages has nothing else to be known by."""
    return (
        file.path.name == "channels.json" and file.near(file.path.parent / "users.json") is not None
    )


def _detect(file: File, _: ReadOptions) -> bool:
    # In an export, a day's file is read whatever it holds, so that a damaged one is not missed.
    if _export_folder(file):
        return True
    places = "item", "messages.item"
    return jsonio.shaped_like(file, "ts type", *places) and not jsonio.shaped_like(
        file, "id", *places
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    if _is_channel_list(file):
        return iter(())
    if (
        _DAY_FILE.fullmatch(file.path.name)
        and file.start.lstrip(b" \r\n\t\xef\xbb\xbf")[:1] in b"["
    ):
        rows = jsonio.items(file)
    elif "messages" in file.outline:
        rows = chain.from_iterable(rows for _, rows in jsonio.arrays(file, ["messages"]))
    else:
        rows = jsonio.values(file, reading)
    return reading.each(file.name, rows, jsonio.typed(_Row, _Day(file, reading).record))


FORMAT = Format("slack", _detect, _read, folder=_export_folder)
