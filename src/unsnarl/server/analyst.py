"""Analyses what a request brings, with the store's models, history and corrected words."""

import threading
from collections.abc import Sequence
from functools import cache, cached_property
from typing import cast

from msgspec.structs import replace

from unsnarl import registry
from unsnarl.analyses.routing.methods import Routing
from unsnarl.analyses.routing.router import Router
from unsnarl.api.archive import Store
from unsnarl.api.segmenting import Segmenter, SegmentOptions
from unsnarl.retraining.routing import HISTORY
from unsnarl.store import entries, models, settings
from unsnarl.store.annotations import from_fields, to_fields
from unsnarl.store.corrected import Lexicon, corrected, lexicon
from unsnarl.types import Analyzed, Link, Message, Segment


class _Models:
    """The store's models, each loaded when it is first needed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.plan = cache(lambda *tasks: store.plan(tasks=tasks))

    @cached_property
    def router(self) -> Router:
        """It has read the store's latest messages."""
        with self._store.database.read() as db:
            history = [entry.message for entry in entries.load(db, entries.latest(db, HISTORY))]
        method, setup = self._store.plan(tasks=["routing"], history=history).steps["routing"]
        return cast(Routing, method.start(setup)).router


class Analyst:
    def __init__(self, store: Store) -> None:
        self._store, self._every_task = store, registry.task_names()
        # The analyses are not written for threads, and more at once would be no faster.
        self._lock = threading.Lock()
        self._models, self._words = _Models(store), cast(Lexicon, {})
        self._counters: dict[str, str] = {}

    def predict(self, message: Message) -> Analyzed:
        """What the models say, with no corrections, ready to be stored."""
        with self._lock:
            return next(self._store.plan().pipeline().run([message]))

    def analyse(
        self, chat: Sequence[Message], tasks: Sequence[str] | None = None, *, explain: bool = False
    ) -> list[Analyzed]:
        """`explain` gives the reason for the likeliest channel even where none is suggested."""
        tasks = tasks or self._every_task
        with self._lock:
            self._renew()
            plan = self._models.plan(*(task for task in tasks if task != "routing"))
            results = list(plan.pipeline().run(chat))
            if "normalize" in tasks and self._words:
                results = [_respelled(result, self._words) for result in results]
            if "routing" in tasks:
                results = [_routed(result, self._models.router, explain) for result in results]
        return results

    def segments(self, text: str, options: SegmentOptions) -> list[Segment]:
        with self._lock:
            model = models.folders(self._store.database).get("segments")
            return list(Segmenter(**options | {"model": model}).segments(text))

    def _renew(self) -> None:
        """Any process may have changed the store, and one query tells."""
        with self._store.database.read() as db:
            counters = settings.several(db, "edition", "models", "corrections")
            changed = {name for name, _ in counters.items() - self._counters.items()}
            if changed:
                self._words = lexicon(db)
        if changed - {"corrections"}:
            self._models = _Models(self._store)
        self._counters = counters


def _respelled(result: Analyzed, words: Lexicon) -> Analyzed:
    fields = corrected(result.message, to_fields(result.annotations), (), words)
    return Analyzed(result.message, from_fields(fields))


def _routed(result: Analyzed, router: Router, explain: bool) -> Analyzed:
    message, links = result.message, (a for a in result.annotations if isinstance(a, Link))
    opens = all(link.parent == message.id for link in links)
    route = router.route(message, opens=opens)
    if explain and opens and not route.suggest_reason and len(scores := route.channel_scores) > 1:
        likeliest = max(scores, key=scores.__getitem__)
        route = replace(route, suggest_reason=router.explain(message, likeliest))
    return Analyzed(message, (*result.annotations, route))
