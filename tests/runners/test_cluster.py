"""A real Dask scheduler and worker processes, all on loopback."""

import os
import socket
import time
from itertools import islice

import pytest

import unsnarl
from unsnarl.store.annotations import from_fields

distributed = pytest.importorskip("distributed", reason="needs the cluster extra")
pytestmark = pytest.mark.usefixtures("small_partitions")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


@pytest.fixture(scope="module")
def cluster():
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as started,
        distributed.Client(started, set_as_default=False) as client,
    ):
        started.client = client
        yield started


@pytest.fixture
def chat(make_chat):
    return make_chat(800)


def tasks_run(cluster):
    """Once what an interrupted job left behind has drained."""
    while cluster.scheduler.tasks:
        time.sleep(0.05)
    return cluster.scheduler.n_tasks


def test_a_cluster_gives_exactly_what_one_core_does(cluster, chat, tmp_path):
    there = unsnarl.analyze(chat, scheduler=cluster.scheduler_address)
    assert list(there) == list(unsnarl.analyze(chat, workers=1))
    assert not list((tmp_path / "cache" / "jobs").iterdir())


def test_a_killed_worker_loses_and_doubles_nothing(cluster, chat):
    import psutil

    pids = cluster.client.run(os.getpid)
    results = unsnarl.threads(chat, scheduler=cluster.scheduler_address)
    got, killed = [], None
    for result in results:
        got.append(result)
        busy = [address for address, state in cluster.scheduler.workers.items() if state.processing]
        if busy and not killed:
            psutil.Process(killed := pids[busy[0]]).kill()
    assert killed
    assert got == list(unsnarl.threads(chat, workers=1))


def test_an_interrupted_job_goes_on_from_its_finished_partitions(cluster, chat, tmp_path):
    # Reading another version's store makes a namesake of a type, which must not be taken for it.
    from_fields({"Link": {"since_renamed": 2}})
    where = {"scheduler": cluster.scheduler_address, "checkpoints": f"file://{tmp_path}/kept"}
    before = tasks_run(cluster)
    expected = list(unsnarl.analyze(chat, ["segments", "stance"], **where))
    partitions = tasks_run(cluster) - before

    interrupted = unsnarl.analyze(chat, ["segments", "stance"], **where)
    assert list(islice(interrupted, 260)) == expected[:260]
    interrupted.close()
    damaged, *sound = (tmp_path / "kept").glob("*/*.parquet")
    damaged.write_bytes(damaged.read_bytes()[:-20])
    assert len(sound) >= 3

    before = tasks_run(cluster)
    assert list(unsnarl.analyze(chat, ["segments", "stance"], **where)) == expected
    assert tasks_run(cluster) - before == partitions - len(sound)


def test_partitions_finished_with_other_options_are_not_used(cluster, chat):
    interrupted = unsnarl.analyze(chat[:400], ["stance"], scheduler=cluster.scheduler_address)
    next(interrupted)
    interrupted.close()
    there = unsnarl.analyze(
        chat[:400], ["stance"], scheduler=cluster.scheduler_address, threshold=0.4
    )
    assert list(there) == list(unsnarl.analyze(chat[:400], ["stance"], workers=1, threshold=0.4))


def test_a_scheduler_that_is_not_there(chat, monkeypatch):
    monkeypatch.setattr("unsnarl.runners.cluster.CONNECTING", 0.3)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(unsnarl.UnsnarlError, match="Cannot reach a Dask scheduler"):
            list(unsnarl.threads(chat, scheduler=address))


def test_a_scheduler_with_no_workers(chat, monkeypatch):
    monkeypatch.setattr("unsnarl.runners.cluster.JOINING", 0.3)
    with (
        distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty,
        pytest.raises(unsnarl.UnsnarlError, match="has no workers"),
    ):
        list(unsnarl.threads(chat, scheduler=empty.scheduler_address))
