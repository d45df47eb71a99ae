"""Analyses what a request brings, with the store's models, history and corrected words."""

import threading
from collections.abc import Sequence
from typing import cast

from msgspec.structs import replace

from unsnarl import registry
from unsnarl.analyses.routing.methods import Routing
from unsnarl.analyses.routing.router import Router
from unsnarl.api.archive import Store
from unsnarl.api.segmenting import Segmenter, SegmentOptions
from unsnarl.retraining.routing import HISTORY
from unsnarl.store import entries, models, upkeep
from unsnarl.store.annotations import from_fields, to_fields
from unsnarl.store.corrected import corrected, lexicon
from unsnarl.types import Analyzed, Link, Message, Route, Segment


class Analyst:
    def __init__(self, store: Store) -> None:
        self._store = store
        # The analyses are not written for threads, and more at once would be no faster.
        self._lock = threading.Lock()
        self._routers: dict[object, Router] = {}

    def predict(self, message: Message) -> Analyzed:
        """What the models say, with no corrections, ready to be stored."""
        with self._lock:
            return next(self._store.plan().pipeline().run([message]))

    def analyse(
        self, chat: Sequence[Message], tasks: Sequence[str] | None = None
    ) -> list[Analyzed]:
        tasks = registry.task_names() if tasks is None else tasks
        with self._store.database.read() as db:
            words = lexicon(db) if "normalize" in tasks else None
        results = []
        with self._lock:
            plan = self._store.plan(tasks=[task for task in tasks if task != "routing"])
            router = self._router() if "routing" in tasks else None
            for result in plan.pipeline().run(chat):
                message, fields = result.message, to_fields(result.annotations)
                annotations = from_fields(corrected(message, fields, (), words))
                opens = result.get(Link).parent == message.id if "Link" in fields else True
                routes = [_explained(router, message, opens)] if router else []
                results.append(Analyzed(message, (*annotations, *routes)))
        return results

    def segments(self, text: str, options: SegmentOptions) -> list[Segment]:
        with self._lock:
            model = models.folders(self._store.database).get("segments")
            return list(Segmenter(**options | {"model": model}).segments(text))

    def _router(self) -> Router:
        """It has read the store's latest messages, and reads them again after an import."""
        with self._store.database.read() as db:
            key = upkeep.edition(db), models.in_use(db).get("routing")
            if key not in self._routers:
                history = [entry.message for entry in entries.load(db, entries.latest(db, HISTORY))]
                method, setup = self._store.plan(tasks=["routing"], history=history).steps[
                    "routing"
                ]
                self._routers = {key: cast(Routing, method.start(setup)).router}
        return self._routers[key]


def _explained(router: Router, message: Message, opens: bool) -> Route:
    """With the reason for the likeliest channel, even where that is not suggested."""
    route = router.route(message, opens=opens)
    if route.suggest_reason or not opens or len(scores := route.channel_scores) < 2:
        return route
    return replace(
        route, suggest_reason=router.explain(message, max(scores, key=scores.__getitem__))
    )
