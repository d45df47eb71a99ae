"""Whole comment trees from a subreddit, through PRAW, one file for each post.

A file appears only when its tree is finished, so a run that was stopped goes on where it was.
"""

import html
import re
from collections.abc import Iterator
from configparser import Error as ConfigError
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import msgspec

from unsnarl.errors import InputError, OutputError, UsageError, needs_extra
from unsnarl.formats.writers.atomic import atomic_file
from unsnarl.formats.writers.jsonl import to_json

with needs_extra("bots", "Collecting from Reddit"):
    import praw
    import prawcore
    import requests
    from requests.adapters import HTTPAdapter
    from urllib3.util import Retry

Sort = Literal["new", "hot", "top", "controversial"]

_FIELDS = (
    *("id", "created_utc", "subreddit", "author", "title", "selftext", "body", "parent_id"),
    *("link_id", "permalink", "url", "is_self", "edited", "score", "num_comments"),
)
_TEXTS = ("title", "selftext", "body")
_CREDENTIALS = (
    "Set praw_client_id and praw_client_secret in the environment, or in praw.ini. Reddit must "
    "approve new ones; without them, give unsnarl a saved listing or a dump."
)
_REFUSED = (
    prawcore.Forbidden,
    prawcore.NotFound,
    prawcore.Redirect,
    prawcore.UnavailableForLegalReasons,
)
#: A listing has no more posts than this, however many the subreddit has.
_LONGEST_LISTING = 1000


@dataclass
class Haul:
    """The account of a run."""

    fetched: int = 0
    #: Posts whose trees an earlier run had already saved.
    kept: int = 0
    #: Post id to the number of comments that were left behind "load more".
    unexpanded: dict[str, int] = field(default_factory=dict)
    #: Post id to why its tree could not be fetched.
    failed: dict[str, str] = field(default_factory=dict)


def subreddit_name(given: str) -> str:
    if found := re.fullmatch(r"(?:/?r/)?(\w{2,21})/?", given, re.ASCII):
        return found[1]
    raise UsageError(f"{given!r} is not a subreddit's name. Give one such as changemyview.")


def collect(
    subreddit: str, folder: Path, *, sort: Sort = "new", limit: int = 100, expand: int | None = None
) -> Haul:
    """Save the trees of `limit` posts, with at most `expand` further requests for each."""
    if limit > _LONGEST_LISTING:
        raise UsageError(
            f"Reddit lists at most {_LONGEST_LISTING:,} posts. Lower --limit; for more, run again "
            "with another --sort, or give unsnarl a dump."
        )
    name, haul, reddit = subreddit_name(subreddit), Haul(), _connect()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise OutputError(f"Cannot keep the trees in {folder}: {error.strerror}.") from error
    try:
        for post in getattr(reddit.subreddit(name), sort)(limit=limit):
            _save(post, folder / f"t3_{Path(post.id).name}.jsonl", expand, haul)
    except _REFUSED as error:
        raise InputError(f"r/{name} is private, banned or absent. Check the name.") from error
    except prawcore.PrawcoreException as error:
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status == 401 or isinstance(error, prawcore.OAuthException):
            raise InputError(f"Reddit refused the credentials. {_CREDENTIALS}") from error
        raise InputError(
            f"Reddit stopped answering ({error}). The trees so far are in {folder}: run the same "
            "command again to go on."
        ) from error
    return haul


def _connect() -> Any:
    # PRAW paces itself by Reddit's headers, but gives up at once if it is refused all the same.
    # These pauses add up to more than its window of ten minutes.
    patience = Retry(
        total=11, connect=0, read=0, status_forcelist=[429], allowed_methods=None, backoff_factor=2
    )
    session = requests.Session()
    for scheme in ("https://", "http://"):
        session.mount(scheme, HTTPAdapter(max_retries=patience))
    try:
        # Reddit's rules want an account's name in it, which only the user can give.
        own_agent = praw.config.Config("DEFAULT").user_agent
        return praw.Reddit(
            user_agent=own_agent or f"python:unsnarl:{version('unsnarl')}",
            check_for_updates=False,
            requestor_kwargs={"session": session},
        )
    except praw.exceptions.MissingRequiredAttributeException as error:
        raise InputError(f"There are no Reddit credentials. {_CREDENTIALS}") from error
    except (ConfigError, ValueError) as error:
        raise InputError(f"Cannot read praw.ini: {error}. Mend it.") from error


def _save(post: Any, file: Path, expand: int | None, haul: Haul) -> None:
    head = _record(post)
    if _is_complete(file, head):
        haul.kept += 1
        return
    try:
        stubs = post.comments.replace_more(limit=expand)
    # PRAW asserts that a comment to be expanded is still there.
    except (
        *_REFUSED,
        prawcore.ServerError,
        praw.exceptions.PRAWException,
        AssertionError,
    ) as error:
        haul.failed[post.id] = str(error)
        return
    # "Continue this thread" gives no count.
    if missing := sum(max(stub.count, 1) for stub in stubs):
        haul.unexpanded[post.id] = missing
    with atomic_file(file) as lines:
        lines.writelines(to_json(record) + b"\n" for record in _tree(head, post, stubs))
    haul.fetched += 1


def _is_complete(file: Path, head: dict[str, Any]) -> bool:
    """A tree is fetched again if the post has had more comments, or if some were left out."""
    try:
        with file.open("rb") as lines:
            saved = msgspec.json.decode(lines.readline(), type=dict[str, Any])
    except OSError, msgspec.DecodeError:
        return False
    return bool(saved.get("complete")) and saved.get("num_comments") == head.get("num_comments")


def _tree(head: dict[str, Any], post: Any, stubs: list[Any]) -> Iterator[dict[str, Any]]:
    yield head | {"complete": not stubs}
    yield from map(_record, post.comments.list())
    for stub in stubs:
        yield {name: getattr(stub, name) for name in ("id", "parent_id", "count", "children")}


def _record(thing: Any) -> dict[str, Any]:
    """As in Reddit's own dumps. `vars` is used because a missing attribute costs a request."""
    record = {name: value for name, value in vars(thing).items() if name in _FIELDS}
    record["subreddit"] = str(record.get("subreddit"))
    record["author"] = str(record.get("author") or "[deleted]")
    return record | {name: html.escape(record[name], False) for name in _TEXTS if record.get(name)}
