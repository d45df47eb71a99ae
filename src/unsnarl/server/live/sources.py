"""Where posts come from. Addresses are set when the server starts, and never by a request."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

import msgspec
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from unsnarl.api.analysis import SAMPLE
from unsnarl.api.reading import read
from unsnarl.errors import InputError, UsageError
from unsnarl.formats import Change, Reading, ReadOptions
from unsnarl.formats.readers import bluesky, mastodon
from unsnarl.store import entries
from unsnarl.store.database import Database
from unsnarl.types import Message

JETSTREAM = "wss://jetstream2.us-east.bsky.network/subscribe"
#: Enough for five hours.
_REPLAYED = 50_000
_TIMEOUT = 10
_LARGEST_ANSWER = 5_000_000
_AGENT = f"unsnarl/{version('unsnarl')}"
#: Jetstream's events are only roughly in order, so it is asked to go back further than the last.
_REWIND_MICROSECONDS = 5_000_000
#: Mastodon counts requests in windows of so many seconds.
_RATE_WINDOW = 300
_REFUSED = "The Mastodon server refused. Set MASTODON_TOKEN to a token with read:statuses."


class Departure(NamedTuple):
    """An account is no longer active, so its posts must not be shown."""

    author_id: str
    #: It was deleted or taken down, where others are only paused.
    for_good: bool


Event = Message | Change | Departure


class Source(Protocol):
    label: str

    def events(self, stopped: threading.Event) -> Iterator[Event | None]:
        """None says that it is connected. `InputError` says that trying again is no use."""


class Replay:
    def __init__(self, label: str, chat: Callable[[], Iterable[Message]], pause: float = 0.4):
        self.label, self._chat, self._pause = label, chat, pause

    def events(self, stopped: threading.Event) -> Iterator[Event | None]:
        for message in self._chat():
            yield message
            if stopped.wait(self._pause):
                return


def replay_of(exports: Sequence[str] | None, database: Database) -> Replay:
    """Some exports; or else the store's latest messages; or if it has none, the demo's."""
    if exports:
        # A bad path is an error now, and not when somebody presses Start.
        given = list(islice(read(exports), _REPLAYED))
        return Replay(f"Replay of {Path(exports[0]).name}", lambda: given)

    def latest() -> Iterable[Message]:
        with database.read() as db:
            found = entries.load(db, entries.latest(db, _REPLAYED // 10))
        return [entry.message for entry in found] or read(SAMPLE)

    return Replay("Replay", latest)


class Jetstream:
    label = "Bluesky"

    def __init__(self, url: str) -> None:
        self._url = _checked(url, "--jetstream", "wss", "ws")
        self._cursor: tuple[threading.Event, int] | None = None

    def events(self, stopped: threading.Event) -> Iterator[Event | None]:
        url = f"{self._url}{'&' if '?' in self._url else '?'}wantedCollections=app.bsky.feed.post"
        # After a dropped connection it goes back to where it was, so that no deletion is missed.
        if self._cursor and self._cursor[0] is stopped:
            url += f"&cursor={self._cursor[1] - _REWIND_MICROSECONDS}"
        for event in _frames(url, {}, stopped):
            if isinstance(event.get("time_us"), int):
                self._cursor = stopped, event["time_us"]
            account = event.get("account")
            if isinstance(account, dict) and not account.get("active"):
                for_good = account.get("status") in ("deleted", "takendown")
                yield Departure(str(event.get("did")), for_good)
            else:
                yield _read(bluesky.Feed, event)


class Mastodon:
    """Streams with a token. Without one it polls, as servers allow no more than that."""

    label = "Mastodon"

    def __init__(self, url: str, token: str | None, pause: float = 3) -> None:
        self._url = _checked(url, "--mastodon", "https", "http").rstrip("/")
        self._token, self._pause = token, pause

    def events(self, stopped: threading.Event) -> Iterator[Event | None]:
        try:
            yield from self._stream(stopped) if self._token else self._poll(stopped)
        except (HTTPError, InvalidStatus) as error:
            status = error.code if isinstance(error, HTTPError) else error.response.status_code
            if status in (401, 403, 422):
                raise InputError(_REFUSED) from None
            if status in (404, 410):
                raise InputError("No Mastodon 4 server is there. Check --mastodon.") from None
            if status == 429 and isinstance(error, HTTPError):
                stopped.wait(_seconds_until(error.headers.get("X-RateLimit-Reset", "")))
            raise

    def _stream(self, stopped: threading.Event) -> Iterator[Event | None]:
        named = urlsplit(self._get("v2/instance")["configuration"]["urls"]["streaming"])
        # The token never travels less safely than the address that the user gave.
        scheme = "wss" if self._url.startswith("https") or named.scheme == "wss" else "ws"
        url = f"{scheme}://{named.netloc}/api/v1/streaming?stream=public"
        for event in _frames(url, {"Authorization": f"Bearer {self._token}"}, stopped):
            # A token that lacks the scope is let in, and then told so.
            if "error" in event and event.get("status") in (401, 403):
                raise InputError(_REFUSED)
            yield _read(mastodon.Feed, event)

    def _poll(self, stopped: threading.Event) -> Iterator[Event | None]:
        earlier: list[str] = []
        while not stopped.is_set():
            page = self._get("v1/timelines/public?limit=40")
            ids = [str(status["id"]) for status in page]
            yield None
            # A post that is missing from between two others was deleted.
            oldest = max((at for at, id in enumerate(earlier) if id in ids), default=0)
            yield from (Change(id=id, deleted=True) for id in earlier[:oldest] if id not in ids)
            fresh = [status for status in page if str(status["id"]) not in earlier]
            earlier = ids
            for status in reversed(fresh):
                yield _read(mastodon.Feed, status)
                stopped.wait(self._pause / len(fresh))
            stopped.wait(0 if fresh else self._pause)

    def _get(self, path: str) -> Any:
        request = Request(f"{self._url}/api/{path}", headers={"User-Agent": _AGENT})
        if self._token:
            # A server that keeps to itself answers nothing without it.
            request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        with urlopen(request, timeout=_TIMEOUT) as response:
            return json.loads(response.read(_LARGEST_ANSWER))


def _seconds_until(reset: str) -> float:
    try:
        left = datetime.fromisoformat(reset) - datetime.now(UTC)
    except TypeError, ValueError:
        return _RATE_WINDOW
    return min(left.total_seconds(), _RATE_WINDOW)


def _frames(
    url: str, headers: dict[str, str], stopped: threading.Event
) -> Iterator[dict[str, Any]]:
    """Each JSON object that a WebSocket sends, after an empty one for the connection itself."""
    with connect(
        url,
        additional_headers=headers,
        user_agent_header=_AGENT,
        open_timeout=_TIMEOUT,
        close_timeout=1,
        # A larger frame ends the connection, and a cursor would bring it back each time.
        max_size=_LARGEST_ANSWER,
    ) as feed:
        yield {}
        while not stopped.is_set():
            try:
                event = json.loads(feed.recv(timeout=0.5))
            except TimeoutError, ValueError:
                event = {}
            yield event if isinstance(event, dict) else {}


def _read(kind: type[bluesky.Feed | mastodon.Feed], event: dict[str, Any]) -> Event | None:
    """Anyone can publish anything, so a damaged post is passed over."""
    try:
        return kind("the feed", Reading(ReadOptions())).record(event)
    except ValueError, OverflowError, InputError, msgspec.ValidationError:
        return None


def _checked(url: str, option: str, usual: str, plain: str) -> str:
    url = url if "://" in url else f"{usual}://{url}"
    if url.partition("://")[0] not in (usual, plain):
        raise UsageError(f"{option} takes an address that begins with {usual}://.")
    return url
