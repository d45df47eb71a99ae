"""Worker processes on this machine.

The standard library's pools either fork, which is unsafe beside threads, or run the caller's
script again in each worker. These are fresh interpreters that know nothing but two pipes.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, cast

from unsnarl.errors import UnsnarlError, WorkerError
from unsnarl.runners.pools import Pool, Starter, fulfil, order_for

_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON")}


def cores() -> int:
    """Those that this process may use, which in a container can be fewer than the machine has."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def processes(start: Starter, count: int) -> Iterator[Pool]:
    workers, idle = list[_Worker](), SimpleQueue[_Worker]()
    errands = ThreadPoolExecutor(count + 1)

    def finish(order: bytes) -> bytes:
        worker = idle.get()
        try:
            return worker.ask(order)
        finally:
            idle.put(worker)

    def submit(order: bytes) -> Future[bytes]:
        if len(workers) < count:
            workers.append(_Worker())
            idle.put(workers[-1])
        return errands.submit(finish, order)

    try:
        yield Pool(lambda partition: submit(order_for(partition, start)), count)
    finally:
        for worker in workers:
            worker.process.kill()
        errands.shutdown(cancel_futures=True)
        for worker in workers:
            worker.close()


class _Worker:
    def __init__(self) -> None:
        # In a group of its own, it never hears Ctrl-C, which is this process's to act on.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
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
    with suppress(BrokenPipeError):
        while True:
            try:
                _send(fulfil(orders.get()), answers)
            except UnsnarlError as error:
                _send(error, answers)


if __name__ == "__main__":
    _serve()
