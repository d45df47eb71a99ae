"""Runs partitions on a Dask cluster, and keeps each finished one until the whole job is done."""

import pickle
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from threading import Event

from unsnarl.errors import WorkerError, needs_extra
from unsnarl.runners.partitions import Partition
from unsnarl.runners.pools import Pool, Starter, fulfil, order_for

with needs_extra("cluster", "--scheduler"):
    from distributed import Client, KilledWorker

    from unsnarl.runners.checkpoints import Checkpoints

#: In seconds: how long the scheduler may take to answer, and its first worker to join.
CONNECTING, JOINING = 10, 120
_GLANCE = 0.05
_GO_ON = "Run the same command again to go on from the finished partitions."


@contextmanager
def cluster(start: Starter, address: str, folder: str | Path | None) -> Iterator[Pool]:
    checkpoints = Checkpoints(folder, recipe=repr(start))
    client, ending = _connect(address), Event()

    def finish(partition: Partition, path: str) -> bytes:
        if findings := checkpoints.load(path):
            return pickle.dumps(findings)
        task = client.submit(fulfil, order_for(partition, start), pure=False)
        while not task.done():
            if ending.wait(_GLANCE):
                raise CancelledError
        answer: bytes = task.result()
        checkpoints.save(path, pickle.loads(answer))
        return answer

    size = len(client.nthreads())
    # Each of these threads sees one partition through, so it is saved as soon as it is finished.
    errands = ThreadPoolExecutor(size + 32)
    try:
        yield Pool(lambda part: errands.submit(finish, part, checkpoints.path(part)), size)
    except KilledWorker as error:
        raise WorkerError(f"Workers keep dying, perhaps for lack of memory. {_GO_ON}") from error
    except CancelledError as error:
        raise WorkerError(f"The scheduler at {address} was lost. {_GO_ON}") from error
    finally:
        # The threads end first: one that waits on a client as it closes may wait for ever.
        ending.set()
        errands.shutdown(cancel_futures=True)
        client.close()
    checkpoints.clear()


def _connect(address: str) -> Client:
    try:
        client = Client(address, timeout=CONNECTING, set_as_default=False, name="unsnarl")
    except (OSError, ValueError, TypeError) as error:
        raise WorkerError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Give the address that `dask scheduler` printed, such as tcp://127.0.0.1:8786."
        ) from error
    try:
        client.wait_for_workers(1, timeout=JOINING)

        has_it = client.run(lambda: find_spec("unsnarl") is not None)
        if lacking := [worker for worker, found in has_it.items() if not found]:
            raise WorkerError(f"The worker {lacking[0]} has no unsnarl. Install it there.")
    except BaseException as error:
        client.close()
        if isinstance(error, TimeoutError):
            raise WorkerError(
                f"The scheduler at {address} has no workers. Start some with `dask worker`."
            ) from error
        raise
    return client
