"""Worker processes, as a shell sees them."""

import os
import signal
import subprocess
import sys
import time
from functools import partial
from itertools import islice

import pytest

import unsnarl

psutil = pytest.importorskip("psutil", reason="needs the cluster extra")
pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")


@pytest.fixture
def running(long_export, tmp_path):
    """Starts the command, and gives it and its children once there are two."""
    started = []

    def start(output):
        command = ["-m", "unsnarl", "threads", long_export, "--workers", "2", "-o", output]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        # A shell starts a background job with Ctrl-C ignored, and children inherit that.
        heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        run = psutil.Popen([sys.executable, *command], process_group=0, preexec_fn=heed, **pipes)
        started.append(run)
        while len(children := run.children()) < 2:
            assert run.poll() is None
            time.sleep(0.01)
        return run, children

    yield start
    for run in started:
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)


def still_there(children):
    for _ in range(600):
        try:
            alive = [c for c in children if c.is_running() and c.status() != psutil.STATUS_ZOMBIE]
        except psutil.NoSuchProcess:
            continue
        if not alive:
            break
        time.sleep(0.05)
    return alive


@pytest.mark.parametrize("delay", [0, 2])
def test_ctrl_c_leaves_no_process_and_no_draft(running, tmp_path, delay):
    (output := tmp_path / "out.jsonl").write_text("earlier")
    run, children = running(output)
    time.sleep(delay)
    os.killpg(run.pid, signal.SIGINT)
    assert run.communicate() == (b"", b"")
    assert run.returncode in (130, -signal.SIGINT)
    assert not still_there(children)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_workers_do_not_outlive_a_killed_parent(running):
    run, children = running("-")
    run.kill()
    assert not still_there(children)


def test_a_killed_worker_is_an_error_and_writes_nothing(running, tmp_path):
    run, children = running(tmp_path / "out.jsonl")
    children[0].kill()
    _, errors = run.communicate()
    assert (run.returncode, errors.count(b"\n")) == (1, 1)
    assert b"worker process ended early" in errors
    assert not still_there(children)
    assert not list(tmp_path.iterdir())


def test_head_ends_the_workers_quietly(running):
    run, children = running("-")
    assert run.stdout.readline().startswith(b"{")
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == (b"", 0)
    assert not still_there(children)


def test_a_script_needs_no_main_guard(long_export, tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import sys, unsnarl\nprint(next(unsnarl.threads(sys.argv[1], workers=2)).parent)\n"
    )
    done = subprocess.run([sys.executable, script, long_export], capture_output=True, text=True)
    assert (done.stdout.count("\n"), done.stderr, done.returncode) == (1, "", 0)


@pytest.mark.parametrize(("busy", "expected"), [(0, 2), (float("inf"), 3)])
def test_workers_are_added_only_while_the_first_process_is_idle(
    make_chat, small_partitions, monkeypatch, busy, expected
):
    chat = make_chat(1500)
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr("unsnarl.runners.batch.WORTH_SPREADING", 100)
    monkeypatch.setattr("unsnarl.runners.processes._REVIEW_SECONDS", 1e-9)
    monkeypatch.setattr("unsnarl.runners.processes._BUSY", busy)
    before, results = set(psutil.Process().children()), unsnarl.threads(chat)
    found = list(islice(results, 1400))
    workers = set(psutil.Process().children()) - before
    assert [*found, *results] == list(unsnarl.threads(chat, workers=1))
    assert len(workers) == expected
    assert not still_there(workers)
