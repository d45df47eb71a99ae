"""Mattermost's bulk export: JSON Lines in which a post holds its replies."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unsnarl.formats import jsonio
from unsnarl.formats.base import DamagedError, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.ids import ContentIds
from unsnarl.formats.markup import file_name
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import edit_mark, from_epoch
from unsnarl.types import Message

# Older exports give a notice no type, so it is known by its author's name and these words.
_NOTICE = re.compile(
    r"@?(\S+) (?:(?:has )?(?:joined|left) the (?:channel|team)\.?$|updated the channel \w+"
    r"|(?:added to|(?:was )?removed from) the (?:channel|team)(?: by @?(\S+?))?\.?$)"
)


class _Channel(Struct):
    name: str
    team: str | None = None
    type: str | None = None


class _User(Struct):
    username: str = ""
    nickname: str | None = None
    first_name: str | None = None
    last_name: str | None = None


class _Reaction(Struct):
    emoji_name: str


class _Attachment(Struct):
    path: str = "file"


class _Post(Struct):
    user: str
    create_at: int
    message: str | None = None
    type: str | None = None
    edit_at: int | None = None
    props: dict[str, Any] | None = None
    reactions: list[_Reaction] | None = None
    attachments: list[_Attachment] | None = None
    team: str | None = None
    channel: str | None = None
    channel_members: list[str] | None = None
    #: Checked one at a time, so that a damaged reply does not cost its thread.
    replies: list[Any] | None = None


class _Line(Struct):
    type: str
    channel: _Channel | None = None
    bot: dict[str, Any] | None = None
    user: _User | None = None
    post: _Post | None = None
    direct_post: _Post | None = None


class _Export:
    """The lines of one file. Channels and bots are listed before the posts."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._reading, self._ids = file, reading, ContentIds()
        self._private: set[tuple[str | None, str | None]] = reading.shared(
            "mattermost private", set
        )
        self._bots: set[str] = reading.shared("mattermost bots", set)

    def records(self, line: _Line) -> Iterator[Record]:
        if line.channel and line.channel.type == "P":
            self._private.add((line.channel.team, line.channel.name))
        elif line.channel:
            self._reading.channels.add(line.channel.name)
        elif line.bot:
            self._bots.add(str(line.bot.get("username")))
        elif user := line.user:
            full_name = " ".join(filter(None, (user.first_name, user.last_name)))
            self._reading.introduce(user.username, user.username, full_name, user.nickname)
        elif post := line.post or line.direct_post:
            yield from self._thread(post, line.post is None)
        elif line.type in ("post", "direct_post"):
            raise DamagedError("malformed", "no post")

    def _thread(self, post: _Post, direct: bool) -> Iterator[Record]:
        replies = post.replies or []
        if (direct or (post.team, post.channel) in self._private) and self._reading.hides_private():
            self._reading.leave_out("private", len(replies))
            return
        name = post.channel or ", ".join(sorted(post.channel_members or ()))
        channel = self._reading.channel_name(name, post.team or "direct")
        place = f"{post.team}/{name}"
        root = self._ids(place, post.user, post.create_at)
        yield self._message(post, root, channel, root if replies else None)

        def reply(raw: Any) -> Message:
            each = jsonio.shaped(raw, _Post)
            return self._message(each, self._ids(place, each.user, each.create_at), channel, root)

        where = f"{self._file.name}, post at {post.create_at}"
        yield from self._reading.each(where, enumerate(replies, 1), reply, "reply")

    def _message(self, post: _Post, id: str, channel: str, root: str | None) -> Message:
        text, props = post.message or "", post.props or {}
        notice = _NOTICE.match(text)
        return Message(
            id=id,
            channel=channel,
            time=from_epoch(post.create_at),
            author=post.user,
            text=text,
            root=root,
            system=(post.type or "").startswith("system_")
            or bool(notice and post.user in notice.groups()),
            bot=post.user in self._bots
            or "true" in (props.get("from_bot"), props.get("from_webhook")),
            reactions=dict(Counter(each.emoji_name for each in post.reactions))
            if post.reactions
            else {},
            attachments=tuple(file_name(each.path) for each in post.attachments or ()),
            meta=edit_mark(from_epoch(post.edit_at) if post.edit_at else None),
        )


def _detect(file: File, _: ReadOptions) -> bool:
    if "text" in file.outline:
        return False
    starts = file.outline and re.search(r'"type": ?"version"', file.head[:500])
    return bool(starts) or jsonio.shaped_like(file, "create_at user", "post", "direct_post")


def _read(file: File, reading: Reading) -> Iterator[Record]:
    return jsonio.read_values(file, reading, jsonio.typed(_Line, _Export(file, reading).records))


FORMAT = Format(
    "mattermost",
    _detect,
    _read,
    folder=lambda file: file.path.parent / "data",  # its attachments
)
