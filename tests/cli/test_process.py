"""Signals, pipes and threads, in real processes."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from unsnarl.api.analysis import SAMPLE

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def heed():
    """A background job ignores Ctrl-C, nohup ignores hang-ups, and children inherit both."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def start(*arguments, **how):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-m", "unsnarl", *map(str, arguments)]
    return subprocess.Popen(command, preexec_fn=heed, **pipes | how)


def feed(process):
    process.stdin.write(b'{"text": "hi"}\n')
    process.stdin.flush()


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_run_quietly_and_removes_its_draft(tmp_path, name):
    output, number = tmp_path / "out.jsonl", getattr(signal, name)
    output.write_text("precious")
    with start("threads", "-", "--live", "-o", output) as process:
        feed(process)
        while not list(tmp_path.glob(".unsnarl-*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.stderr.read(), process.wait()) == (b"", 128 + number)
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_text() == "precious"


def test_a_signal_ends_a_run_whose_reader_has_stalled():
    with start("analyze", SAMPLE, "-o", "-") as process:
        process.stdout.read(1)
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    "command",
    [
        "analyze CHAT -o -",
        "threads CHAT",
        "normalize TEXT",
        "segment TEXT",
        "stance CHAT",
        "route CHAT",
        "convert CHAT",
        "demo -o -",
        "search the",
        "export",
        "evaluate routing CHAT --json",
        "models",
        "bot slack --manifest",
        "--help",
    ],
)
def test_a_reader_that_has_left_ends_the_run_quietly(cli, tmp_path, command):
    (tmp_path / "TEXT").write_text("c u tmrw. Bring the maps.\n")
    (tmp_path / "CHAT").write_bytes(SAMPLE.read_bytes())
    if command.startswith(("search", "export")):
        assert cli("import", "CHAT").status == 0
    with start(*command.split()) as process:
        process.stdout.close()
        said = process.stderr.read()
    assert b"Error" not in said
    assert process.returncode == 0


def test_a_run_needs_no_standard_output(tmp_path):
    command = f'"{sys.executable}" -m unsnarl convert "{SAMPLE}" -o out.csv >&- 2>&-'
    subprocess.run(command, shell=True, check=True, cwd=tmp_path)
    assert "Brambling" in (tmp_path / "out.csv").read_text(encoding="utf-8")


def test_a_live_feed_ends_with_its_reader():
    with start("threads", "-", "--live") as process:
        feed(process)
        assert json.loads(process.stdout.readline())["text"] == "hi"
        process.stdout.close()
        feed(process)
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_one_worker_starts_no_pool_of_threads():
    environment = os.environ | {"OMP_NUM_THREADS": "4", "OPENBLAS_NUM_THREADS": "4"}
    with start("analyze", SAMPLE, "-o", "-", "--workers", "1", env=environment) as process:
        process.stdout.read(1)
        assert len(list(Path(f"/proc/{process.pid}/task").iterdir())) == 1
        process.communicate()
