"""What it takes to work on a partition, here or elsewhere."""

import pickle
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from threading import Lock
from typing import NamedTuple

from threadpoolctl import ThreadpoolController

from unsnarl.analyses.contract import Item
from unsnarl.pipeline import Pipeline
from unsnarl.runners.partitions import Partition
from unsnarl.types import Annotation

#: Starts some analyses afresh.
Starter = Callable[[], Pipeline]
#: The annotations of each of a partition's own messages.
Findings = list[list[Annotation]]

_libraries = cache(ThreadpoolController)
#: A cluster's worker may have threads. They share its models, and would gain nothing.
_one_at_a_time = Lock()


class Pool(NamedTuple):
    #: Findings come pickled, and so take little room until their turn.
    submit: Callable[[Partition], Future[bytes]]
    #: How many partitions it can work on at once.
    size: int


def work_through(partition: Partition, pipeline: Pipeline) -> list[Item]:
    # The number of threads can show in the last digit of a sum.
    with _libraries().limit(limits=1, user_api="blas"):
        items = list(pipeline.annotate(pipeline.prepare(partition.messages)))
    return [items[at] for at in partition.own]


def order_for(partition: Partition, start: Starter) -> bytes:
    return pickle.dumps((partition, start))


def fulfil(order: bytes) -> bytes:
    """What a worker does. It answers with its findings, pickled."""
    partition, start = pickle.loads(order)
    with _one_at_a_time:
        return pickle.dumps([item.annotations for item in work_through(partition, start())])
