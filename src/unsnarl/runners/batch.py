"""Runs a whole input: the per-channel analyses partition by partition, and the rest in order."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import batched, chain, islice, tee
from typing import cast

from unsnarl.analyses.contract import Item, Stitch
from unsnarl.pipeline import BATCH_SIZE, Pipeline
from unsnarl.runners import partitions, pools
from unsnarl.runners.partitions import Round, rounds
from unsnarl.runners.pools import Findings, Pool, Starter
from unsnarl.runners.processes import cores, processes
from unsnarl.types import Analyzed, Annotation, Message

#: Fewer messages than this are done before other processes would have repaid their start.
WORTH_SPREADING = 12_000
_PARKED_BYTES = 24 << 20


@dataclass(frozen=True)
class Job:
    #: Start the per-channel analyses in this process, and in another.
    start_here: Starter
    start_elsewhere: Starter
    #: One for each of them.
    stitches: Sequence[Stitch | None]
    #: The analyses that must see every message, in order. There may be none.
    ordered: Pipeline
    #: Whether they can do without what the per-channel ones find.
    is_independent: bool

    def stitched(self, message: Message, found: list[Annotation]) -> list[Annotation]:
        for at, stitch in enumerate(self.stitches):
            if stitch:
                found[at] = stitch(message, found[at], found[:at])
        return found


def run(job: Job, messages: Iterable[Message], workers: int | None) -> Iterator[Analyzed]:
    """On this machine. Without a number of `workers`, on as many cores as repay it."""
    stream, least = iter(messages), partitions.PARTITION + 1 if workers else WORTH_SPREADING
    first = deque(islice(stream, least))
    is_alone = len(first) < least or (workers or cores()) == 1
    stream = chain(_drained(first), stream)
    if is_alone:
        yield from map(Item.result, job.ordered.annotate(_found_here(job, stream)))
    else:
        yield from spread(job, stream, processes(job.start_elsewhere, workers))


def spread(
    job: Job, messages: Iterable[Message], workers: AbstractContextManager[Pool]
) -> Iterator[Analyzed]:
    """The partitions go to a pool, and this process makes the ordered pass."""
    with workers as pool:
        if job.ordered.is_empty:
            alone = _found_in(pool, job, messages, meanwhile=lambda: False)
            yield from (Analyzed(message, tuple(found)) for message, found in alone)
            return
        if not job.is_independent:
            found, again = tee(_found_in(pool, job, messages, meanwhile=lambda: False))
            items = job.ordered.prepare(message for message, _ in found)
            yield from map(Item.result, job.ordered.annotate(map(_with, items, again)))
            return
        dealt, read = tee(messages)
        ahead = _HeadStart(job.ordered.run(read))
        for (message, first), rest in zip(
            _found_in(pool, job, dealt, ahead.advance), ahead, strict=True
        ):
            yield Analyzed(message, (*first, *rest))


def _with(item: Item, found: tuple[Message, list[Annotation]]) -> Item:
    item.annotations = found[1]
    return item


def _found_here(job: Job, messages: Iterable[Message]) -> Iterator[Item]:
    def work(dealt: Round, number: int) -> list[Item]:
        return pools.work_through(dealt.partitions[number], job.start_here())

    for dealt in rounds(messages):
        for item in _in_order(dealt, partial(work, dealt)):
            job.stitched(item.message, item.annotations)
            yield item


def _found_in(
    pool: Pool, job: Job, messages: Iterable[Message], meanwhile: Callable[[], bool]
) -> Iterator[tuple[Message, list[Annotation]]]:
    """`meanwhile` does a little other work in place of waiting, and says if there was any."""

    def collect(futures: list[Future[bytes]], number: int) -> Findings:
        while not futures[number].done() and meanwhile():
            pass
        return cast(Findings, pickle.loads(futures[number].result()))

    for dealt, futures in _submitted(pool, rounds(messages)):
        findings = _in_order(dealt, partial(collect, futures))
        for message, found in zip(dealt.messages, findings, strict=True):
            yield message, job.stitched(message, found)


def _submitted(pool: Pool, dealt: Iterable[Round]) -> Iterator[tuple[Round, list[Future[bytes]]]]:
    """Each round comes out once enough later work is queued to keep every worker busy."""
    queued = deque[tuple[Round, list[Future[bytes]]]]()
    for each in dealt:
        queued.append((each, list(map(pool.submit, each.partitions))))
        while sum(len(futures) for _, futures in islice(queued, 1, None)) >= pool.size:
            yield queued.popleft()
    yield from _drained(queued)


def _in_order[T](dealt: Round, results_of: Callable[[int], list[T]]) -> Iterator[T]:
    """Merge the partitions' results. Each is asked for only when its first message is due."""
    results = dict[int, deque[T]]()
    for owner in dealt.owners:
        if owner not in results:
            results[owner] = deque(results_of(owner))
        yield results[owner].popleft()


def _drained[T](queue: deque[T]) -> Iterator[T]:
    while queue:
        yield queue.popleft()


class _HeadStart:
    """Lets the ordered pass run on while the workers are busy.

    Its results wait packed, since scores for hundreds of channels are bulky as objects.
    """

    def __init__(self, results: Iterable[Analyzed]) -> None:
        self._batches = batched((result.annotations for result in results), BATCH_SIZE)
        self._parked = deque[bytes]()

    def advance(self) -> bool:
        parked = self._parked
        has_room = (
            len(parked) * BATCH_SIZE < partitions.ROUND and sum(map(len, parked)) < _PARKED_BYTES
        )
        if batch := has_room and next(self._batches, None):
            parked.append(pickle.dumps(batch))
        return bool(batch)

    def __iter__(self) -> Iterator[tuple[Annotation, ...]]:
        parked = self._parked
        while batch := pickle.loads(parked.popleft()) if parked else next(self._batches, None):
            yield from batch
