"""Where partitions are worked on: in this process, or in others on the same machine."""

import gc
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from threadpoolctl import ThreadpoolController

from unsnarl.analyses.contract import Item
from unsnarl.errors import WorkerError
from unsnarl.pipeline import Pipeline
from unsnarl.runners.partitions import Partition
from unsnarl.types import Annotation

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

#: Starts some analyses afresh.
Starter = Callable[[], Pipeline]
#: The annotations of each of a partition's own messages.
Findings = list[list[Annotation]]

_THREADED = ("OMP", "OPENBLAS", "MKL", "RAYON")
_libraries = cache(ThreadpoolController)


class Pool(NamedTuple):
    submit: Callable[[Partition], Future[Findings]]
    #: How many partitions it can work on at once.
    size: int


def work_through(partition: Partition, pipeline: Pipeline) -> list[Item]:
    # The number of threads can show in the last digit of a sum.
    with _libraries().limit(limits=1, user_api="blas"):
        items = list(pipeline.annotate(pipeline.prepare(partition.messages)))
    return [items[at] for at in partition.own]


def findings_of(partition: Partition, start: Starter) -> Findings:
    return [item.annotations for item in work_through(partition, start())]


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def processes(start: Starter, count: int) -> Iterator[Pool]:
    from multiprocessing import Pipe

    # Unlike multiprocessing's pools, loky's neither fork nor run the caller's script again.
    from joblib.externals.loky import ProcessPoolExecutor

    lifeline, our_end = Pipe(duplex=False)
    executor = ProcessPoolExecutor(
        count,
        initializer=_serve,
        initargs=(lifeline,),
        env={f"{library}_NUM_THREADS": "1" for library in _THREADED},
    )

    def submit(partition: Partition) -> Future[Findings]:
        with _sheltered():
            future: Future[Findings] = executor.submit(findings_of, partition, start)
        return future

    try:
        yield Pool(submit, count)
    except BrokenExecutor as error:
        raise WorkerError(
            "A worker process was killed, perhaps for lack of memory. Try fewer --workers."
        ) from error
    finally:
        # Without `pgrep` it warns that it cannot look for the workers' children. They have none.
        with lifeline, our_end, warnings.catch_warnings(action="ignore"):
            executor.shutdown(kill_workers=True)


@contextmanager
def _sheltered() -> Iterator[None]:
    """Processes that start meanwhile are deaf to Ctrl-C from their first moment."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(lifeline: "Connection") -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive it, however that ends."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(50_000)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
