import json
import os
import select
import subprocess
import sys
import tarfile

import pytest

from unsnarl.api.analysis import SAMPLE

UNSNARL = [sys.executable, "-m", "unsnarl"]


def lines(run):
    assert run.status == 0, run.err
    return [json.loads(line) for line in run.out.split("\n") if line]


def test_demo_writes_a_report_into_the_current_folder(cli, tmp_path):
    run = cli("demo")
    assert (run.status, run.out) == (0, "")
    assert "<html" in (tmp_path / "unsnarl-report.html").read_text(encoding="utf-8")
    assert "326 messages" in run.err
    assert "method default" in run.err


def test_a_slack_export_keeps_its_threads(cli, data):
    run = cli("analyze", data / "formats/slack/traps.zip", "-o", "-")
    messages = {message["text"]: message for message in lines(run)}
    question = next(m for text, m in messages.items() if "`a < b && c` valid?" in text)
    assert question["parent"] == question["thread"] == question["id"]
    assert messages["yes, it is"]["parent"] == question["id"]
    assert messages["same question here, thanks"]["thread"] == question["id"]
    orphan = messages["reply to a parent older than the export"]
    assert [m["thread"] for m in messages.values()].count(orphan["thread"]) == 1
    assert "system row" in run.err


def test_a_raw_irc_log_gives_one_line_for_each_of_its_lines(cli, data, tmp_path):
    with tarfile.open(data / "threads/ubuntu-irc/dev.tar.xz") as archive:
        raw = archive.extractfile("dev/2009-03-03_10.raw.txt").read()
    (tmp_path / "2009-03-03.txt").write_bytes(raw)
    results = lines(cli("analyze", "2009-03-03.txt", "--include-system", "-o", "-"))
    assert len(results) == raw.count(b"\n")
    seen = {}
    for result in results:
        seen[result["id"]] = result
        assert seen[result["parent"]]["thread"] == result["thread"]
        assert seen[result["thread"]]["parent"] == result["thread"]
    assert len(seen) == len(results)


def test_convert_adds_nothing_and_keeps_ids_and_text(cli, tmp_path):
    record = {"id": "007", "time": "2024-03-05T07:00:00Z", "author": "ada", "text": " u\u2028ok? "}
    (tmp_path / "in.jsonl").write_text(json.dumps(record | {"mood": 1}) + "\n")
    (line,) = lines(cli("convert", "in.jsonl", "-o", "-"))
    assert line.items() >= (record | {"meta": {"mood": 1}}).items()
    assert "parent" not in line


def test_dates_select_whole_conversations_where_a_command_finds_them(cli, tmp_path):
    records = [
        {"id": "0", "time": "2024-03-01T09:00:00Z", "text": "old news", "root": "0"},
        {"id": "1", "time": "2024-03-04T23:00:00Z", "text": "how do I log in?", "root": "1"},
        {"id": "2", "time": "2024-03-05T07:00:00Z", "text": "use the link", "reply_to": "1"},
    ]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    kept_by = {"analyze": ["1", "2"], "convert": ["2"], "normalize": ["2"], "route": ["2"]}
    for command, kept in kept_by.items():
        run = cli(command, "in.jsonl", "--since", "2024-03-05", "-o", "-")
        assert [line["id"] for line in lines(run)] == kept


@pytest.mark.parametrize("command", ["analyze", "threads", "convert"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "bad.input"),
        (b"", "empty"),
        (b"PK\x03\x04" + b"\0" * 40, "zip"),
        (b"Dear diary, nothing here is chat.\n", "format"),
    ],
    ids=["missing", "empty", "truncated", "unrecognised"],
)
def test_bad_input_is_one_message_and_harms_nothing(cli, tmp_path, command, content, cause):
    if content is not None:
        (tmp_path / "bad.input").write_bytes(content)
    (tmp_path / "out.jsonl").write_text("precious")
    run = cli(command, "bad.input", "-o", "out.jsonl")
    assert run.status == 1
    assert run.err.count("\n") == 1
    assert cause in run.err
    assert (tmp_path / "out.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    "arguments",
    [
        ["analyze"],
        ["analyse", SAMPLE],
        ["threads", SAMPLE, "--nope"],
        ["threads", SAMPLE, "--method", "nope"],
        ["threads", SAMPLE, "--columns", "text"],
        ["threads", SAMPLE, "--since", "soon"],
        ["threads", SAMPLE, "--key", "key"],
        ["threads", SAMPLE, "-o", "out.docx"],
        ["threads", SAMPLE, "--workers", "0"],
        ["evaluate", "weather", SAMPLE],
    ],
)
def test_wrong_usage_exits_2(cli, arguments):
    run = cli(*arguments)
    assert (run.status, run.out) == (2, "")
    assert run.err


def test_an_input_is_never_overwritten(cli, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "hi"}\n')
    assert cli("threads", "in.jsonl", "-o", "./in.jsonl").status == 2
    assert (tmp_path / "in.jsonl").read_text() == '{"text": "hi"}\n'


def test_models_lists_what_is_bundled(cli):
    assert "threads-elsner" in cli("models").out
    assert json.loads(cli("models", "--json").out)["threads"]["task"] == "threads"


def test_live_answers_a_line_before_the_next_is_written():
    command = [*UNSNARL, "threads", "-", "--live"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for number, text in enumerate(["how do I log in?", "@u0 use the link"]):
            record = {"id": str(number), "author": f"u{number}", "text": text}
            process.stdin.write(json.dumps(record).encode() + b"\n")
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["parent"] == "0"
    assert process.returncode == 0


def test_live_also_takes_other_formats_on_standard_input():
    log = b"[10:00] <ada> how do I log in?\n[10:01] <bo> ada: use the link\n"
    done = subprocess.run([*UNSNARL, "threads", "-", "--live"], input=log, capture_output=True)
    question, answer = map(json.loads, done.stdout.splitlines())
    assert answer["parent"] == question["id"]


@pytest.mark.parametrize("command", [["demo"], ["segment", SAMPLE, "-o", "out.csv"]])
def test_a_terminal_shows_progress(tmp_path, command):
    pty = pytest.importorskip("pty", reason="needs a Unix terminal")
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    shown = b""
    with subprocess.Popen(
        [*UNSNARL, *command], stderr=terminal, cwd=tmp_path, env=environment
    ) as run:
        # The terminal must be read meanwhile, or it fills up and blocks the command.
        while (ready := select.select([screen], [], [], 0.1)[0]) or run.poll() is None:
            shown += os.read(screen, 100_000) if ready else b""
    assert (run.returncode, b"Working" in shown) == (0, True)


def test_analysis_loads_no_training_code_and_opens_no_socket(tmp_path):
    code = (
        "import sys; events = []; sys.addaudithook(lambda event, _: events.append(event));"
        "import unsnarl; unsnarl.demo();"
        "assert not {'torch', 'sklearn', 'scipy.optimize'} & set(sys.modules);"
        "assert not [event for event in events if event.startswith('socket.')]"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=tmp_path)


def test_a_platforms_topic_is_the_conversations_title(cli, data):
    run = cli("threads", data / "formats/zulip", "--per", "conversation", "-o", "-")
    assert [line["title"].lower() for line in lines(run)] == ["reset a key"]
