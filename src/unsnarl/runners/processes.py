"""Worker processes on this machine.

The standard library's pools either fork, which is unsafe beside threads, or run the caller's
script again in each worker. These are fresh interpreters that know nothing but two pipes.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from operator import sub
from queue import Queue, ShutDown, SimpleQueue
from threading import Lock, Thread
from time import monotonic, process_time
from typing import IO, cast

from unsnarl.errors import UnsnarlError, WorkerError
from unsnarl.runners import THREAD_LIMITS
from unsnarl.runners.pools import Pool, Starter, fulfil, order_for

_ONE_THREAD = dict.fromkeys([*THREAD_LIMITS, "OPENBLAS_NUM_THREADS"], "1")
#: A worker is added when this process was at work for less than this share of so many seconds.
_BUSY, _REVIEW_SECONDS = 0.7, 2.0


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def processes(start: Starter, count: int | None) -> Iterator[Pool]:
    """Without a `count`, as many as this process can keep up with, and at most one a core."""
    most = count or cores()
    with closing(_Crew(least=count or min(most, 2), most=most)) as crew:
        yield Pool(lambda partition: crew.submit(order_for(partition, start)), most)


class _Crew:
    """Workers take orders from one queue, each through a thread that waits for its answers."""

    def __init__(self, least: int, most: int) -> None:
        self._least, self._most = least, most
        self._orders = Queue[tuple[bytes, Future[bytes]]]()
        self._hired = list[tuple[_Worker, Thread]]()
        self._hiring = Lock()
        self._clocks = monotonic(), process_time()

    def submit(self, order: bytes) -> Future[bytes]:
        answer = Future[bytes]()
        self._orders.put((order, answer))
        self._hire_if(lambda: len(self._hired) < self._least)
        return answer

    def close(self) -> None:
        with self._hiring:
            self._most = 0
        self._orders.shutdown(immediate=True)
        for worker, _ in self._hired:
            worker.process.kill()
        for worker, thread in self._hired:
            thread.join()
            worker.close()

    def _hire_if(self, is_needed: Callable[[], bool]) -> None:
        with self._hiring:
            if len(self._hired) < self._most and is_needed():
                worker = _Worker()
                thread = Thread(target=self._attend, args=[worker], daemon=True)
                thread.start()
                self._hired.append((worker, thread))

    def _attend(self, worker: _Worker) -> None:
        with suppress(ShutDown):
            while True:
                order, answer = self._orders.get()
                try:
                    answer.set_result(worker.ask(order))
                except Exception as error:
                    answer.set_exception(error)
                # The job can do without one more.
                with suppress(OSError):
                    self._hire_if(self._is_falling_behind)

    def _is_falling_behind(self) -> bool:
        """Once this process is busy all the time, another worker would only take memory."""
        now = monotonic(), process_time()
        passed, worked = map(sub, now, self._clocks)
        if passed < _REVIEW_SECONDS:
            return False
        self._clocks = now
        return worked < _BUSY * passed and not self._orders.empty()


class _Worker:
    def __init__(self) -> None:
        # In a group of its own, it never hears Ctrl-C, which is this process's to act on.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=None if os.name == "nt" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._orders = cast(IO[bytes], self.process.stdin)
        self._answers = cast(IO[bytes], self.process.stdout)

    def ask(self, order: bytes) -> bytes:
        try:
            _send(order, self._orders)
            answer: bytes | UnsnarlError = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise WorkerError(
                "A worker process ended early, perhaps for lack of memory. Try fewer --workers."
            ) from error
        if isinstance(answer, UnsnarlError):
            raise answer
        return answer

    def close(self) -> None:
        self.process.wait()
        self._answers.close()
        with suppress(OSError):
            self._orders.close()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _serve() -> None:
    # Whatever a library prints must not land among the answers.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    orders = SimpleQueue[bytes]()

    def listen() -> None:
        """However the parent ends, its pipe closes, and this worker stops in mid-partition."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                orders.put(pickle.load(requests))
        os._exit(0)

    Thread(target=listen, daemon=True).start()
    gc.set_threshold(50_000)
    if hasattr(os, "nice"):
        # No one can take over the first process's work, so it must not wait for a core.
        os.nice(5)
    with suppress(BrokenPipeError):
        while True:
            try:
                _send(fulfil(orders.get()), answers)
            except UnsnarlError as error:
                _send(error, answers)


if __name__ == "__main__":
    _serve()
