"""What every command does alike: help, errors, completion, and the options of every task."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from unsnarl.api.analysis import SAMPLE
from unsnarl.cli.parsing import parse

DOCS = Path(__file__).parents[2] / "docs"


def results(cli, *arguments):
    run = cli(*arguments, "-o", "-")
    assert run.status == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


def test_the_command_reference_is_current():
    writer = runpy.run_path(str(DOCS / "write_commands.py"))
    written = writer["PAGE"].read_text(encoding="utf-8")
    assert written == writer["page"](), "Run: python docs/write_commands.py"


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [(["--help"], "cyclopts rich"), (["analyze", "--help"], "numpy tokenizers msgspec")],
)
def test_help_loads_nothing_heavy(words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "unsnarl", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout.startswith("Usage: unsnarl")
    assert "unsnarl.cli" in imported
    assert not imported & set(unwanted.split())


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("analyse chat", '"analyze"'),
        ("threads chat --worker 2", "--workers"),
        ("bot irc host", "unsnarl bot irc --help"),
        ("route - --history -", "only once"),
    ],
)
def test_wrong_usage_is_one_line_with_a_next_step(cli, line, advice):
    run = cli(*line.split())
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert run.err.startswith("Error: ")
    assert advice in run.err


def test_a_url_reaches_the_command_as_it_was_typed():
    given = parse(["threads", "memory://in//a", "-o", "memory://out.jsonl"])[1].arguments
    assert (given["inputs"], given["output"]) == (["memory://in//a"], "memory://out.jsonl")


def test_a_task_answers_to_its_commands_name():
    assert parse(["evaluate", "segment", "data"])[1].arguments["task"] == "segments"


@pytest.mark.parametrize(
    ("command", "options", "field"),
    [
        ("stance", ["--threshold", "0.4"], "stance"),
        ("route", ["--history", SAMPLE, "--budget", "0.2"], "left_alone"),
        ("threads", ["--model", "threads-elsner"], "parent"),
    ],
)
def test_analyze_takes_each_tasks_options(cli, command, options, field):
    def decisions(*arguments):
        return [result[field] for result in results(cli, *arguments)]

    together = decisions("analyze", SAMPLE, "--model", "en", *options)
    assert together == decisions(command, SAMPLE, *options) != decisions(command, SAMPLE)


def test_analyze_masks_its_history_and_keeps_its_dates(cli):
    options = ["--history", SAMPLE, "--since", "2025-04-16", "--pseudonymize", "--key", "key"]
    masked = results(cli, "analyze", SAMPLE, *options)
    assert 0 < len(masked) < 326
    routed = results(cli, "route", SAMPLE, *options)
    assert masked[-1]["channel_scores"] == pytest.approx(routed[-1]["channel_scores"])
    assert "Brambling" not in json.dumps(masked)


def test_text_reaches_a_console_that_cannot_show_it(cli, tmp_path):
    (tmp_path / "chat.jsonl").write_text('{"text": "принтер не печатает"}', encoding="utf-8")
    assert cli("import", "chat.jsonl").status == 0
    command = [sys.executable, "-m", "unsnarl", "search", "принтер"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(command, env=environment, capture_output=True, check=True)
    assert "печатает" in done.stdout.decode()


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_tab_completes_in_bash(cli, tmp_path):
    (tmp_path / "completion.sh").write_text(cli("completion", "bash").out, encoding="utf-8")
    (tmp_path / "export.zip").touch()
    offers = {
        "ana": "analyze",
        "bot sl": "slack",
        "analyze --pseu": "--pseudonymize",
        "analyze exp": "export.zip",
        "route chat --history exp": "export.zip",
        "segment --unit sec": "section",
        "convert --format sla": "slack",
        "train thr": "threads",
    }
    script = f'unsnarl() {{ "{sys.executable}" -m unsnarl "$@"; }}; source completion.sh\n'
    for typed in offers:
        script += f"COMP_WORDS=(unsnarl {typed}); COMP_CWORD={len(typed.split())}\n"
        script += '_unsnarl; echo "${COMPREPLY[@]}"\n'
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == list(offers.values())
