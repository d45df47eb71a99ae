"""The archive of an X (Twitter) account. Its files are scripts, of which only the data is read."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

from msgspec import Struct

from unsnarl.formats import jsonio
from unsnarl.formats.base import Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.markup import file_name, unescape
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock
from unsnarl.types import Message

_ASSIGNMENT = re.compile(
    r"\s*(?:window\.YTD\.(?:tweets?|community_tweet|direct_messages?(?:_group)?)\.part\d+|Grailbird\.data\.tweets_\w+)\s*="
)


class _Link(Struct):
    url: str = ""
    expanded_url: str | None = None
    media_url_https: str | None = None


class _Entities(Struct):
    urls: list[_Link] = []
    media: list[_Link] = []


class _Tweet(Struct):
    id_str: jsonio.Id
    created_at: str
    full_text: str | None = None
    text: str | None = None
    in_reply_to_status_id_str: str | None = None
    favorite_count: int = 0
    entities: _Entities | None = None
    extended_entities: _Entities | None = None


class _Direct(Struct, rename="camel"):
    id: jsonio.Id
    sender_id: str
    created_at: str
    text: str = ""


class _Conversation(Struct, rename="camel"):
    conversation_id: str
    messages: list[dict[str, Any]]


class _Account(Struct, rename="camel"):
    username: str | None = None
    account_id: str | None = None


class _Archive:
    """The entries of one file. All posts are the owner's, whom `account.js` names."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._reading, self._clock = reading, Clock(reading, file.name)
        account = file.near(file.path.parent / "account.js")
        owners = (
            jsonio.listed(account, _Account, jsonio.items(account, "item.account", start="="))
            if account
            else []
        )
        self._owner = owners[0] if owners else _Account()

    def records(self, entry: dict[str, Any]) -> Iterator[Message]:
        if "dmConversation" in entry:
            yield from self._conversation(jsonio.shaped(entry["dmConversation"], _Conversation))
        else:
            yield self._tweet(jsonio.shaped(entry.get("tweet", entry), _Tweet))

    def _tweet(self, tweet: _Tweet) -> Message:
        text, entities = (
            unescape(tweet.full_text or tweet.text or ""),
            tweet.entities or _Entities(),
        )
        media = (tweet.extended_entities or entities).media
        for link in (*entities.urls, *media):
            if link.url:
                text = text.replace(
                    link.url, "" if link.media_url_https else link.expanded_url or link.url
                )
        return Message(
            id=tweet.id_str,
            time=self._time(tweet.created_at),
            author=self._owner.username,
            author_id=self._owner.account_id,
            text=text.strip(),
            reply_to=tweet.in_reply_to_status_id_str,
            url=f"https://x.com/i/status/{tweet.id_str}",
            reactions={"like": tweet.favorite_count} if tweet.favorite_count else {},
            attachments=tuple(file_name(each.media_url_https or "media") for each in media),
            meta={"forwarded": True} if text.startswith("RT @") else {},
        )

    def _conversation(self, conversation: _Conversation) -> Iterator[Message]:
        for event in conversation.messages:
            if "messageCreate" not in event:
                self._reading.leave_out("not a post")
            elif not self._reading.hides_private():
                direct = jsonio.shaped(event["messageCreate"], _Direct)
                is_owner = direct.sender_id == self._owner.account_id
                yield Message(
                    id=direct.id,
                    channel=conversation.conversation_id,
                    time=self._clock.read(direct.created_at),
                    author=self._owner.username if is_owner else direct.sender_id,
                    author_id=direct.sender_id,
                    text=unescape(direct.text),
                )

    def _time(self, text: str) -> datetime:
        from email.utils import parsedate_to_datetime

        # "Tue Mar 05 08:02:00 +0000 2024" is close enough to an e-mail's date for its fast parser.
        return (
            self._clock.utc(parsedate_to_datetime(text))
            if text[:1].isalpha()
            else self._clock.read(text)
        )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    rows = jsonio.items(file, start="" if file.outline else "=")
    return reading.each(
        file.name, rows, jsonio.typed(dict[str, Any], _Archive(file, reading).records)
    )


def _folder(file: File) -> PurePosixPath | None:
    folder = file.path.parent
    if not file.near(folder / "account.js"):
        return None
    return folder.parent if folder.name == "data" else folder


def _detect(file: File, _: ReadOptions) -> bool:
    return bool(_ASSIGNMENT.match(file.head)) or jsonio.shaped_like(
        file, "id_str full_text", "item.tweet"
    )


FORMAT = Format("twitter", _detect, _read, folder=_folder)
