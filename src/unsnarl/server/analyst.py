"""Analyses text that a request brings, with the store's models and corrected words."""

import threading
from collections.abc import Sequence

from unsnarl.api.archive import Store
from unsnarl.store.annotations import from_fields, to_fields
from unsnarl.store.corrected import corrected, lexicon
from unsnarl.types import Analyzed, Message


class Analyst:
    def __init__(self, store: Store) -> None:
        self._store = store
        # The analyses are not written for threads, and more at once would be no faster.
        self._lock = threading.Lock()

    def predict(self, message: Message) -> Analyzed:
        """What the models say, as an import would store it."""
        return self._run([message], None)[0]

    def analyse(self, chat: Sequence[Message], tasks: Sequence[str] | None) -> list[Analyzed]:
        results = self._run(chat, tasks)
        with self._store.database.read() as db:
            words = lexicon(db) if tasks is None or "normalize" in tasks else None
        return [
            Analyzed(
                each.message,
                from_fields(corrected(each.message, to_fields(each.annotations), (), words)),
            )
            for each in results
        ]

    def _run(self, chat: Sequence[Message], tasks: Sequence[str] | None) -> list[Analyzed]:
        with self._lock:
            return list(self._store.plan(tasks=tasks).pipeline().run(chat))
