"""Generated exports for the `convert` benchmark, laid out as the real programs write them."""

import csv
import json
import random
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

_VOCABULARY = (
    "the wifi drops after suspend any ideas try turning power saving off which card is it thanks "
    "that worked how do i undo my last commit reset keeps changes build failed again café 🎉 "
    "see https://example.org/docs and restart the server with sudo but it says permission denied"
)
_CHANNELS = ("help", "general", "dev", "random")
_PEOPLE = 200
_START = 1_700_000_000


class Post(NamedTuple):
    number: int
    second: int
    person: int
    channel: str
    text: str
    #: The number of the post that it answers, for one in four.
    parent: int | None

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.second, UTC)

    @property
    def name(self) -> str:
        return f"person{self.person}"


Posts = Iterable[Post]


def posts(count: int) -> Iterator[Post]:
    """The same chat on every run: messages of 3 to 25 words, 20 seconds apart."""
    dice, words = random.Random(0), _VOCABULARY.split()
    for number in range(1, count + 1):
        text = " ".join(dice.choices(words, k=dice.randint(3, 25)))
        parent = number - 4 if number > 4 and dice.random() < 0.25 else None
        person, channel = dice.randrange(_PEOPLE), _CHANNELS[number % 4]
        yield Post(number, _START + 20 * number, person, channel, text, parent)


def _lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(line + "\n" for line in lines)


def _json_lines(path: Path, rows: Iterable[Any]) -> None:
    _lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))


def _document(path: Path, before: str, rows: Iterable[Any], after: str, indent: int = 2) -> None:
    def lines() -> Iterator[str]:
        yield before + "["
        for index, row in enumerate(rows):
            yield "," * bool(index) + json.dumps(row, ensure_ascii=False, indent=indent)
        yield "]" + after

    _lines(path, lines())


def _ours(post: Post) -> dict[str, Any]:
    return {
        "id": str(post.number),
        "channel": post.channel,
        "time": f"{post.time:%Y-%m-%dT%H:%M:%SZ}",
        "author": post.name,
        "text": post.text,
        "reply_to": post.parent and str(post.parent),
    }


def jsonl(path: Path, chat: Posts) -> None:
    _json_lines(path, map(_ours, chat))


def _csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(header)
        csv.writer(file).writerows(rows)


def table(path: Path, chat: Posts) -> None:
    _csv(path, _ours(next(posts(1))), (_ours(post).values() for post in chat))


def parquet(path: Path, chat: Posts) -> None:
    import pyarrow.parquet

    rows = [_ours(post) | {"time": post.time} for post in chat]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), path)


def slack(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        section = {"type": "rich_text_section", "elements": [{"type": "text", "text": post.text}]}
        thread = {"thread_ts": f"{_START + 20 * post.parent}.000100"} if post.parent else {}
        return thread | {
            "type": "message",
            "user": f"U{post.person}",
            "ts": f"{post.second}.000100",
            "text": f"<@U{post.number % _PEOPLE}> {post.text}" if post.parent else post.text,
            "team": "T1",
            "user_profile": {"real_name": post.name, "display_name": post.name, "team": "T1"},
            "blocks": [{"type": "rich_text", "block_id": "b", "elements": [section]}],
        }

    users = ({"id": f"U{number}", "name": f"person{number}"} for number in range(_PEOPLE))
    _document(path / "users.json", "", users, "")
    _document(path / "channels.json", "", ({"id": f"C{n}", "name": n} for n in _CHANNELS), "")
    for day, group in groupby(chat, lambda post: post.time.date()):
        of_day = list(group)
        for channel in _CHANNELS:
            rows = (row(post) for post in of_day if post.channel == channel)
            _document(path / channel / f"{day}.json", "", rows, "", indent=4)


def discord(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        author = {"id": str(post.person), "name": post.name, "discriminator": "0000"}
        author |= {"nickname": post.name, "avatarUrl": "https://example.org/avatars/0.png"}
        return {
            "id": str(post.number),
            "type": "Reply" if post.parent else "Default",
            "timestamp": post.time.isoformat(),
            "timestampEdited": None,
            "callEndedTimestamp": None,
            "isPinned": False,
            "content": post.text,
            "author": author | {"color": None, "isBot": False, "roles": []},
            **{key: [] for key in ("attachments", "embeds", "stickers", "reactions", "mentions")},
            "reference": post.parent and {"messageId": str(post.parent), "channelId": "2"},
        }

    header = '{"guild": {"id": "1"}, "channel": {"id": "2", "name": "help"}, "messages": '
    _document(path, header, map(row, chat), "}")


def discord_csv(path: Path, chat: Posts) -> None:
    header = "AuthorID", "Author", "Date", "Content", "Attachments", "Reactions"
    _csv(path, header, ((p.person, p.name, p.time.isoformat(), p.text, "", "") for p in chat))


def telegram(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        return {
            "id": post.number,
            "type": "message",
            "date": f"{post.time:%Y-%m-%dT%H:%M:%S}",
            "date_unixtime": str(post.second),
            "from": post.name,
            "from_id": f"user{post.person}",
            **({"reply_to_message_id": post.parent} if post.parent else {}),
            "text": post.text,
            "text_entities": [{"type": "plain", "text": post.text}],
        }

    header = '{"name": "help", "type": "public_supergroup", "id": 1, "messages": '
    _document(path, header, map(row, chat), "}", indent=1)


def whatsapp(path: Path, chat: Posts) -> None:
    _lines(path, (f"[{p.time:%d/%m/%Y, %I:%M:%S %p}] {p.name}: {p.text}" for p in chat))


def irc(path: Path, chat: Posts) -> None:
    _lines(path, (f"[{p.time:%H:%M:%S}] <{p.name}> {p.text}" for p in chat))


def matrix(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        reply = {"m.relates_to": {"m.in_reply_to": {"event_id": f"${post.parent}"}}}
        return {
            "content": {"body": post.text, "msgtype": "m.text"} | (reply if post.parent else {}),
            "event_id": f"${post.number}",
            "origin_server_ts": post.second * 1000,
            "room_id": "!room:example.org",
            "sender": f"@{post.name}:example.org",
            "type": "m.room.message",
            "unsigned": {"age": 1},
        }

    _document(path, '{"room_name": "help", "messages": ', map(row, chat), "}")


def mattermost(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        fields = {"team": "t", "channel": post.channel, "user": post.name, "message": post.text}
        return {"type": "post", "post": fields | {"create_at": post.second * 1000, "replies": []}}

    _json_lines(path, map(row, chat))


def zulip(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        sent = {"id": post.number, "sender_full_name": post.name, "timestamp": post.second}
        return sent | {"content": f"<p>{post.text}</p>"}

    path.mkdir()
    for topic, group in groupby(chat, lambda post: post.number // 50):
        _document(path / "1-help" / f"topic.20{topic}.json", "", map(row, group), "")


def reddit(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        return {
            "id": str(post.number),
            "author": post.name,
            "body": post.text,
            "created_utc": post.second,
            "subreddit": post.channel,
            "link_id": "t3_1",
            "parent_id": f"t1_{post.parent}" if post.parent else "t3_1",
            "score": 1,
            "edited": False,
        } | {f"unused_field_{number}": None for number in range(25)}

    _json_lines(path, map(row, chat))


def twitter(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        tweet = {"id_str": str(post.number), "full_text": post.text, "favorite_count": "0"}
        created = f"{post.time:%a %b %d %H:%M:%S +0000 %Y}"
        return {"tweet": tweet | {"created_at": created, "entities": {"urls": [], "hashtags": []}}}

    _document(path, "window.YTD.tweets.part0 = ", map(row, chat), "")


def mastodon(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        status = {
            "id": str(post.number),
            "created_at": post.time.isoformat(),
            "in_reply_to_id": post.parent and str(post.parent),
            "visibility": "public",
            "content": f"<p>{post.text}</p>",
            "account": {"id": str(post.person), "acct": post.name, "note": "<p>About me</p>" * 20},
        }
        return {"stream": ["public"], "event": "update", "payload": json.dumps(status)}

    _json_lines(path, map(row, chat))


def bluesky(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        record = {"createdAt": post.time.isoformat(), "langs": ["en"], "text": post.text}
        commit = {"operation": "create", "collection": "app.bsky.feed.post", "record": record}
        event = {"did": f"did:plc:{post.person}", "time_us": post.second * 10**6, "kind": "commit"}
        return event | {"commit": commit | {"rkey": str(post.number)}}

    _json_lines(path, map(row, chat))


def convokit(path: Path, chat: Posts) -> None:
    def row(post: Post) -> dict[str, Any]:
        place = {"conversation_id": "1", "reply-to": post.parent and str(post.parent)}
        said = {"speaker": post.name, "text": post.text, "timestamp": post.second, "meta": {}}
        return {"id": str(post.number)} | place | said

    _json_lines(path / "utterances.jsonl", map(row, chat))


def vtt(path: Path, chat: Posts) -> None:
    def cue(post: Post) -> str:
        minutes, seconds = divmod(post.second - _START, 60)
        start = f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
        return f"\n{start}.000 --> {start}.900\n<v {post.name}>{post.text}"

    _lines(path, ["WEBVTT", *map(cue, chat)])


#: The name of each case, and what writes its file or folder.
EXPORTS: dict[str, Callable[[Path, Posts], None]] = {
    "jsonl": jsonl,
    "csv": table,
    "parquet": parquet,
    "slack": slack,
    "discord": discord,
    "discord-csv": discord_csv,
    "telegram": telegram,
    "whatsapp": whatsapp,
    "irc": irc,
    "matrix": matrix,
    "mattermost": mattermost,
    "zulip": zulip,
    "reddit": reddit,
    "twitter": twitter,
    "mastodon": mastodon,
    "bluesky": bluesky,
    "convokit": convokit,
    "vtt": vtt,
}
