"""Mastodon: statuses from its API, events from its stream, and an account's `outbox.json`."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, convert

from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.markup import file_name, html_to_text
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock, edit_mark
from unsnarl.types import Message

_LISTS = ("ancestors", "descendants", "statuses")
_PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


class _Account(Struct):
    acct: str
    id: str | int | None = None
    username: str | None = None
    bot: bool | None = None


class _Media(Struct):
    url: str | None = None


class _Status(Struct):
    id: jsonio.Id | int
    created_at: str
    account: _Account
    content: str | None = None
    spoiler_text: str | None = None
    visibility: str | None = None
    in_reply_to_id: str | int | None = None
    url: str | None = None
    edited_at: str | None = None
    replies_count: int | None = None
    favourites_count: int | None = None
    mentions: list[_Account] | None = None
    media_attachments: list[_Media] | None = None
    reblog: _Status | None = None


class _Note(Struct, rename="camel"):
    """A post as ActivityPub has it."""

    id: jsonio.Id
    published: str
    attributed_to: str
    content: str | None = None
    summary: str | None = None
    in_reply_to: str | None = None
    url: str | None = None
    updated: str | None = None
    to: list[str] = []
    cc: list[str] = []
    attachment: list[_Media] | None = None

    def as_status(self) -> _Status:
        return _Status(
            id=self.id,
            created_at=self.published,
            account=_Account(self.attributed_to.rpartition("/")[2], self.attributed_to),
            content=self.content,
            spoiler_text=self.summary,
            visibility="public" if _PUBLIC in (*self.to, *self.cc) else "private",
            in_reply_to_id=self.in_reply_to,
            url=self.url,
            edited_at=self.updated,
            media_attachments=self.attachment,
        )


class Feed:
    def __init__(self, name: str, reading: Reading) -> None:
        self._reading, self._clock = reading, Clock(reading, name)

    def record(self, value: dict[str, Any]) -> Record | None:
        event, payload = value.get("event"), value.get("payload")
        if event == "delete":
            return Change(id=str(payload), deleted=True)
        if event in ("update", "status.update"):
            status = jsonio.loads(payload) if isinstance(payload, str) else payload
            return self._message(convert(status, _Status, strict=False))
        if isinstance(value.get("object"), dict):
            return self._message(convert(value["object"], _Note, strict=False).as_status())
        if event or "object" in value:
            self._reading.leave_out("not a post")
            return None
        return self._message(convert(value, _Status, strict=False))

    def _message(self, status: _Status) -> Message | None:
        status = status.reblog or status  # a boost only wraps the post
        if status.visibility in ("private", "direct") and self._reading.hides_private():
            return None
        text = html_to_text(status.content or "")
        for person in status.mentions or ():
            if person.username and person.username != person.acct:
                # The text shows @ada, and her own posts are by ada@example.org.
                mention = re.compile(rf"(?<=@){re.escape(person.username)}(?![\w@])")
                text = mention.sub(person.acct.replace("\\", ""), text)
        meta = edit_mark(self._clock.read(status.edited_at) if status.edited_at else None)
        if status.replies_count:
            meta["reply_count"] = status.replies_count
        return Message(
            id=str(status.id),
            time=self._clock.read(status.created_at),
            author=status.account.acct,
            author_id=str(status.account.id or "") or None,
            text="\n\n".join(filter(None, (status.spoiler_text, text))),
            reply_to=str(status.in_reply_to_id or "") or None,
            bot=bool(status.account.bot),
            url=status.url,
            reactions={"like": status.favourites_count} if status.favourites_count else {},
            attachments=tuple(
                file_name(each.url or "media") for each in status.media_attachments or ()
            ),
            meta=meta,
        )


def _statuses(value: Any) -> list[Any]:
    """Pages of a timeline, a thread's context and a search result each hold several."""
    if isinstance(value, dict) and (
        lists := [value[key] for key in _LISTS if isinstance(value.get(key), list)]
    ):
        return [status for each in lists for status in each]
    return value if isinstance(value, list) else [value]


def _detect(file: File, _: ReadOptions) -> bool:
    return (
        jsonio.shaped_like(
            file, "account.acct content", "", "item", *(f"{key}.item" for key in _LISTS)
        )
        or jsonio.shaped_like(file, "stream event payload", "", "item")
        or (file.outline == {"event", "payload"})
        or jsonio.shaped_like(file, "object actor", "orderedItems.item")
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    build = jsonio.typed(dict[str, Any], Feed(file.name, reading).record)
    if "orderedItems" in file.outline:
        return reading.each(file.name, jsonio.items(file, "orderedItems.item"), build)
    return jsonio.read_values(file, reading, build, _statuses)


FORMAT = Format("mastodon", _detect, _read)
