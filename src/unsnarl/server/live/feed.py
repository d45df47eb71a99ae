"""Follows one source at a time, and holds its latest posts in memory."""

import logging
import random
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from unsnarl.errors import UnsnarlError
from unsnarl.formats import Change
from unsnarl.server.faults import fault
from unsnarl.server.live.keeping import Kept
from unsnarl.server.live.sources import Departure, Event, Source
from unsnarl.server.metrics import Metrics
from unsnarl.store.database import Database
from unsnarl.store.terms import words
from unsnarl.types import Message

log = logging.getLogger("unsnarl.server")

#: Uncorrected posts expire when there are more than this.
CAP = 1000
#: Posts a second. Nobody can read more, so the rest are dropped and never queued.
RATE = 10
#: Seconds before the first new attempt to connect, and at most before a later one.
FIRST_PAUSE, LONGEST_PAUSE = 1.0, 60.0
#: The feed stops when nobody has looked at it for so many seconds.
UNWATCHED = 300
_BURST = 5 * RATE


@dataclass
class Post:
    serial: int
    message: Message


@dataclass
class _Run:
    source: str = ""
    keywords: Sequence[str] = ()
    state: str = "stopped"
    error: str | None = None
    stopped: threading.Event = field(default_factory=threading.Event)
    counts: Counter[str] = field(default_factory=Counter)
    #: By id, the first to expire first.
    posts: OrderedDict[str, Post] = field(default_factory=OrderedDict)
    #: Delivery is at least once, so a post that was deleted may come again.
    deleted: OrderedDict[str, None] = field(default_factory=OrderedDict)
    allowance: float = _BURST
    last_arrival: float = field(default_factory=time.monotonic)


class Feed:
    def __init__(self, database: Database, metrics: Metrics) -> None:
        self._database, self._outcomes = database, metrics.posts
        self._lock = threading.Lock()
        self._serials = count(1)
        self._run, self._watched = _Run(), 0.0
        self.kept = Kept(database, "")

    def start(self, name: str, source: Source, keywords: Sequence[str]) -> None:
        kept = Kept(self._database, name)
        with self._lock:
            self._run.stopped.set()
            self._run = run = _Run(name, keywords, "connecting")
            self.kept, self._watched = kept, time.monotonic()
        threading.Thread(target=self._follow, args=(run, source, kept), daemon=True).start()

    def stop(self) -> None:
        self._run.stopped.set()

    def status(self) -> dict[str, Any]:
        run, self._watched = self._run, time.monotonic()
        state = "stopped" if run.stopped.is_set() else run.state
        about = {"source": run.source, "keywords": run.keywords, "state": state, "error": run.error}
        return about | {"counts": dict(run.counts), "cap": CAP, "rate": RATE}

    def posts(self) -> list[Post]:
        """In the order of their arrival."""
        with self._lock:
            return sorted(self._run.posts.values(), key=lambda post: post.serial)

    def open(self, serial: int) -> Message | None:
        """A post that someone is looking at becomes the last to expire."""
        with self._lock:
            post = next((p for p in self._run.posts.values() if p.serial == serial), None)
            if post:
                self._run.posts.move_to_end(post.message.id)
            return post.message if post else None

    def _follow(self, run: _Run, source: Source, kept: Kept) -> None:
        pause = FIRST_PAUSE
        wanted = [set(own) for own in map(words, run.keywords) if own]
        while not run.stopped.is_set():
            began = time.monotonic()
            try:
                for event in source.events(run.stopped):
                    if run.stopped.is_set() or self._is_unwatched(run):
                        return
                    run.state, run.error = "live", None
                    self._take(run, event, wanted, kept)
                run.stopped.set()
            except UnsnarlError as error:
                run.error = str(error)
                run.stopped.set()
            except Exception as error:
                log.debug(fault(error))
                run.state, run.error = "reconnecting", f"No connection ({type(error).__name__})."
                # A server that accepts and then hangs up must not be hammered either.
                pause = FIRST_PAUSE if time.monotonic() - began > LONGEST_PAUSE else pause
                if not self._is_unwatched(run):
                    run.stopped.wait(pause * random.uniform(1, 1.25))
                pause = min(2 * pause, LONGEST_PAUSE)

    def _is_unwatched(self, run: _Run) -> bool:
        if time.monotonic() - self._watched > UNWATCHED:
            run.stopped.set()
            with self._lock:
                run.posts.clear()
        return run.stopped.is_set()

    def _take(self, run: _Run, event: Event | None, wanted: list[set[str]], kept: Kept) -> None:
        if isinstance(event, Departure):
            theirs = [p.message.id for p in self.posts() if p.message.person == event.author_id]
            self._hide(run, theirs)
            if event.for_good:
                kept.delete(kept.by(event.author_id))
        elif isinstance(event, Change):
            if event.deleted:
                self._hide(run, [event.id])
                kept.delete([event.id])
        elif event and event.text.strip() and event.id not in run.deleted:
            said = set(words(event.text)) if wanted else set()
            if wanted and not any(keyword <= said for keyword in wanted):
                self._count(run, "filtered")
            else:
                self._admit(run, event)

    def _admit(self, run: _Run, message: Message) -> None:
        now = time.monotonic()
        run.allowance = min(run.allowance + RATE * (now - run.last_arrival), _BURST)
        run.last_arrival = now
        with self._lock:
            if known := run.posts.get(message.id):
                # An edit takes the place of the post, as a new one.
                if known.message.text != message.text:
                    run.posts[message.id] = Post(next(self._serials), message)
            elif run.allowance < 1:
                self._count(run, "shed")
            else:
                run.allowance -= 1
                run.posts[message.id] = Post(next(self._serials), message)
                self._count(run, "shown")
                if len(run.posts) > CAP:
                    run.posts.popitem(last=False)

    def _hide(self, run: _Run, ids: Sequence[str]) -> None:
        with self._lock:
            for id in ids:
                run.deleted[id] = None
                if run.posts.pop(id, None):
                    self._count(run, "deleted")
            while len(run.deleted) > 10 * CAP:
                run.deleted.popitem(last=False)

    def _count(self, run: _Run, outcome: str) -> None:
        run.counts[outcome] += 1
        self._outcomes.labels(outcome).inc()
