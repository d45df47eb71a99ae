"""Drives a pipeline from a feed that may pause for hours or arrive in floods."""

from collections.abc import Iterable, Iterator
from queue import Queue
from threading import Thread

from unsnarl.pipeline import BATCH_SIZE, Pipeline
from unsnarl.types import Analyzed, Message


def follow(pipeline: Pipeline, feed: Iterable[Message]) -> Iterator[Analyzed]:
    """Each batch is whatever has arrived: no message waits for another, and floods go fast."""
    arrived = Queue[Message | BaseException | None](BATCH_SIZE)

    def listen() -> None:
        try:
            for message in feed:
                arrived.put(message)
        except BaseException as error:
            arrived.put(error)
        else:
            arrived.put(None)

    Thread(target=listen, daemon=True).start()
    while True:
        batch = [arrived.get(), *(arrived.get() for _ in range(arrived.qsize()))]
        yield from pipeline.feed([entry for entry in batch if isinstance(entry, Message)])
        if isinstance(batch[-1], BaseException):
            raise batch[-1]
        if batch[-1] is None:
            yield from pipeline.finish()
            return
