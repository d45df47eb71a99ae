"""Reddit: listings from its API, and dumps with one post or comment a line."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from unsnarl.formats import jsonio
from unsnarl.formats.base import Change, Format, Reading, Record
from unsnarl.formats.files import File
from unsnarl.formats.markup import unescape
from unsnarl.formats.options import ReadOptions
from unsnarl.formats.times import edit_mark, from_epoch
from unsnarl.types import Message

_BOTS = {"AutoModerator", "RemindMeBot", "DeltaBot"}


class _Thing(Struct):
    id: jsonio.Id
    created_utc: float | None = None
    author: str | None = None
    subreddit: str | None = None
    title: str | None = None
    selftext: str | None = None
    body: str | None = None
    parent_id: str | int | None = None
    link_id: str | None = None
    permalink: str | None = None
    url: str | None = None
    is_self: bool | None = None
    edited: bool | float | None = None
    score: Any = None
    num_comments: int | None = None
    # A stub that stands for comments which the listing leaves out.
    children: list[str] | None = None
    count: int = 0
    #: Not Reddit's: how many comments are listed beside a stub.
    siblings: int = 0


def _things(value: Any) -> Iterator[Any]:
    """The posts, comments and stubs in a listing, however deep."""
    if isinstance(value, list):
        for child in value:
            if (
                isinstance(child, dict)
                and child.get("kind") == "more"
                and isinstance(child.get("data"), dict)
            ):
                parent = child["data"].get("parent_id")
                child["data"]["siblings"] = sum(_parent_of(other) == parent for other in value) - 1
            yield from _things(child)
    elif not isinstance(value, dict):
        yield value
    elif "id" in value:
        yield value
        yield from _things(value.get("replies") or [])
    elif inner := [value[key] for key in ("json", "data", "children", "things") if key in value]:
        yield from _things(inner[0])
    else:
        yield value


def _parent_of(child: Any) -> Any:
    data = child.get("data") if isinstance(child, dict) else None
    return data.get("parent_id") if isinstance(data, dict) else None


def _record(thing: _Thing, reading: Reading) -> Record:
    parent = thing.parent_id if isinstance(thing.parent_id, str) else None
    if thing.children is not None:
        missing = max(thing.count, 1)  # "continue this thread" gives no count
        reading.tally('Comments behind "load more", which are not in the listing', missing)
        return Change(id=parent or "", reply_count=max(thing.siblings, 0) + missing)
    is_post = thing.title is not None
    id = thing.id if thing.id.startswith(("t1_", "t3_")) else f"t{3 if is_post else 1}_{thing.id}"
    if is_post:
        link = thing.url if thing.is_self is False else None
        text = "\n\n".join(filter(None, (thing.title, thing.selftext or link)))
    else:
        text = thing.body or ""
    meta = edit_mark(from_epoch(thing.edited) if thing.edited and thing.edited > 1 else None)
    if thing.score not in (None, ""):
        meta["score"] = thing.score
    if thing.title:
        meta["topic"] = unescape(thing.title)
    if is_post and thing.num_comments:
        meta["reply_count"] = thing.num_comments
    root = id if is_post else thing.link_id
    path = thing.permalink or (
        root and f"/comments/{root[3:]}/" + ("" if is_post else f"_/{id[3:]}/")
    )
    return Message(
        id=id,
        channel=thing.subreddit,
        time=None if thing.created_utc is None else from_epoch(thing.created_utc),
        author=None if thing.author == "[deleted]" else thing.author,
        text=unescape(text),
        reply_to=parent,
        root=root,
        bot=thing.author in _BOTS,
        url=f"https://www.reddit.com{path}" if path and path.startswith("/") else path,
        meta=meta,
    )


def _detect(file: File, options: ReadOptions) -> bool:
    if jsonio.shaped_like(file, "data.children", "", "item") or "json.data.things" in file.outline:
        return True
    places = "", "item", "data", "data.item"
    return not options.columns and any(
        jsonio.shaped_like(file, f"id created_utc {keys}", *places)
        for keys in (
            "body parent_id link_id",
            "body parent_id subreddit",
            "title subreddit selftext",
            "title subreddit num_comments",
        )
    )


def _read(file: File, reading: Reading) -> Iterator[Record]:
    build = jsonio.typed(_Thing, lambda thing: _record(thing, reading))
    return jsonio.read_values(file, reading, build, _things)


FORMAT = Format("reddit", _detect, _read)
