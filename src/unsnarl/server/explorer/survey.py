"""Channel health reads text, so it looks at the latest messages only, and once after an import."""

import threading

from msgspec.structs import replace
from sqlalchemy import Connection

from unsnarl.insights.channels import Health, channel_health
from unsnarl.store import entries, rows, upkeep

SURVEYED = 20_000


class Survey:
    def __init__(self) -> None:
        self._by_edition: dict[int, Health] = {}
        self._lock = threading.Lock()

    def current(self, db: Connection) -> Health:
        """A misplaced message's `position` is its number in the store."""
        edition = upkeep.edition(db)
        with self._lock:
            if edition not in self._by_edition:
                numbers = entries.latest(db, SURVEYED)
                batches = (entries.load(db, batch) for batch in rows.batches(numbers))
                health = channel_health(entry.result() for batch in batches for entry in batch)
                misplaced = [replace(m, position=numbers[m.position]) for m in health.misplaced]
                self._by_edition = {edition: replace(health, misplaced=misplaced)}
            return self._by_edition[edition]
