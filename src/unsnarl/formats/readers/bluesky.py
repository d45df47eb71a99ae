"""Bluesky: Jetstream events, and feeds and threads from its API."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct, convert

from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.markup import labelled_link
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import Clock, edit_mark, from_epoch
from unsnarl.types import Message

_POSTS = "app.bsky.feed.post"
_HOLDERS = ("parent", "post", "replies", "thread", "feed", "posts")


class _Link(Struct):
    uri: str | None = None


class _Reply(Struct):
    parent: _Link
    root: _Link


class _Span(Struct, rename="camel"):
    byte_start: int
    byte_end: int


class _Facet(Struct):
    index: _Span
    features: list[_Link]


class _Post(Struct, rename="camel"):
    created_at: str
    text: str = ""
    reply: _Reply | None = None
    facets: list[_Facet] | None = None


class _Commit(Struct):
    operation: str
    collection: str
    rkey: str
    record: Any = None


class _Identity(Struct):
    did: str
    handle: str | None = None


class _Event(Struct):
    did: str
    time_us: int | None = None
    commit: _Commit | None = None
    identity: _Identity | None = None


class _View(Struct, rename="camel"):
    uri: jsonio.Id
    author: _Identity
    record: _Post
    reply_count: int = 0
    like_count: int = 0


class Feed:
    def __init__(self, name: str, reading: Reading) -> None:
        self._reading, self._clock = reading, Clock(reading, name)

    def record(self, value: dict[str, Any]) -> Record | None:
        if "uri" not in value:
            return self._event(convert(value, _Event, strict=False))
        view = convert(value, _View, strict=False)
        self._learn(view.author)
        meta = {"reply_count": view.reply_count} if view.reply_count else {}
        return self._message(view.uri, view.author.did, view.record, meta, view.like_count)

    def _event(self, event: _Event) -> Record | None:
        commit = event.commit
        if commit is None or commit.collection != _POSTS:
            self._learn(event.identity)
            self._reading.leave_out("not a post")
            return None
        uri = f"at://{event.did}/{_POSTS}/{commit.rkey}"
        if commit.operation == "delete":
            return Change(id=uri, deleted=True)
        edited: datetime | None = None
        if commit.operation == "update" and event.time_us:
            edited = from_epoch(event.time_us)
        return self._message(
            uri, event.did, convert(commit.record, _Post, strict=False), edit_mark(edited)
        )

    def _learn(self, identity: _Identity | None) -> None:
        if identity and identity.handle and identity.handle != "handle.invalid":
            self._reading.names[identity.did] = identity.handle

    def _message(
        self, uri: str, did: str, post: _Post, meta: dict[str, Any], likes: int = 0
    ) -> Message:
        return Message(
            id=uri,
            time=self._clock.read(post.created_at),
            author=did,
            author_id=did,
            text=_with_links(post),
            reply_to=post.reply.parent.uri if post.reply else None,
            root=post.reply.root.uri if post.reply else None,
            url=f"https://bsky.app/profile/{did}/post/{uri.rpartition('/')[2]}",
            reactions={"like": likes} if likes else {},
            meta=meta,
        )


def _with_links(post: _Post) -> str:
    """Clients shorten a link in the text. Its facet has all of it, at offsets in UTF-8 bytes."""
    if not post.facets:
        return post.text
    text = post.text.encode()
    for facet in sorted(post.facets, key=lambda each: -each.index.byte_start):
        start, end = facet.index.byte_start, facet.index.byte_end
        if 0 <= start < end <= len(text) and (
            uri := next((each.uri for each in facet.features if each.uri), None)
        ):
            link = labelled_link(uri, text[start:end].decode(errors="ignore"))
            text = text[:start] + link.encode() + text[end:]
    return text.decode(errors="replace")


def _posts(value: Any) -> Iterator[Any]:
    """The events or posts in a value: a thread holds its parent and its replies."""
    if isinstance(value, list):
        for each in value:
            yield from _posts(each)
    elif isinstance(value, dict) and any(key in value for key in _HOLDERS):
        yield from _posts([value[key] for key in _HOLDERS if value.get(key)])
    elif not (isinstance(value, dict) and (value.get("notFound") or value.get("blocked"))):
        yield value


def _detect(file: File, _: ReadOptions) -> bool:
    views = "", "item", "item.post", "posts.item", "feed.item.post", "thread.post"
    return jsonio.shaped_like(file, "did time_us kind", "", "item") or jsonio.shaped_like(
        file, "uri author.did", *views
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    return jsonio.read_values(
        file, reading, jsonio.typed(dict[str, Any], Feed(file.name, reading).record), _posts
    )


FORMAT = Format("bluesky", _detect, _read)
