"""What the routes share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request

from unsnarl.api.archive import Store
from unsnarl.server.analyst import Analyst
from unsnarl.server.explorer.catalog import Cataloguer
from unsnarl.server.jobs import Queue
from unsnarl.server.live.feed import Feed
from unsnarl.server.live.sources import Source
from unsnarl.server.metrics import Metrics

LARGEST = 2**53


@dataclass
class Site:
    store: Store
    sources: Mapping[str, Source]
    #: In bytes.
    max_upload: int

    def __post_init__(self) -> None:
        self.metrics = Metrics()
        self.cataloguer = Cataloguer()
        self.analyst = Analyst(self.store)
        self.queue = Queue(self.store.database, self.metrics)
        self.feed = Feed(self.store.database, self.metrics)

    def warm_up(self) -> None:
        """Read the catalog before the first visitor has to wait for it."""
        with self.store.database.read() as db:
            self.cataloguer.current(db)

    def close(self) -> None:
        self.feed.stop()
        self.queue.close()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]
Number = Annotated[int, Path(ge=0, le=LARGEST)]
