"""`unsnarl normalize`, as a filter and on files."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "unsnarl", "normalize"]


def records(run):
    return [json.loads(line) for line in run.out.splitlines()]


def test_a_pipe_is_answered_line_by_line():
    with subprocess.Popen(COMMAND, stdin=-1, stdout=-1, stderr=-1, bufsize=0) as process:
        for line, answer in [(b"c u tmrw\n", b"see you tomorrow\n"), (b"\n", b"\n")]:
            process.stdin.write(line)
            assert process.stdout.readline() == answer
        assert process.communicate(b"thx") == (b"thanks", b"")


def test_a_piped_export_is_read_as_one():
    export = gzip.compress(b'{"id": "a", "author": "ada", "text": "thx"}\n')
    done = subprocess.run(COMMAND, input=export, capture_output=True, check=True)
    assert json.loads(done.stdout)["normalized"] == "thanks"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_in_gives_text_out(cli, encoding):
    Path("in.txt").write_bytes("message\r\n\r\n  the café is closed tmrw\r\n".encode(encoding))
    assert cli("normalize", "in.txt", "-o", "out.txt").status == 0
    assert (
        Path("out.txt").read_bytes().decode() == "message\r\n\r\n  the café is closed tomorrow\r\n"
    )


@pytest.mark.parametrize("verb", ["normalize", "segment"])
@pytest.mark.parametrize("words", [["c u tmrw"], ["c", "u", "tmrw"]])
def test_text_typed_in_place_of_a_file_gets_a_hint(cli, verb, words):
    run = cli(verb, *words)
    assert (run.status, "pipe it in" in run.err) == (1, True)


def test_each_line_gives_one_record(cli):
    Path("in.txt").write_bytes(b"ok thx\r\n\r\nok thx")
    first, empty, again = records(cli("normalize", "in.txt", "-o", "-"))
    (edit,) = first["edits"]
    assert (first["text"], first["normalized"]) == ("ok thx", "ok thanks")
    assert edit == {"start": 3, "end": 6, "text": "thanks", "score": edit["score"]}
    assert (empty["normalized"], empty["edits"], again["id"]) == ("", [], "3")


def test_a_report_needs_no_other_analysis(cli):
    Path("in.txt").write_text("c u tmrw\n")
    assert cli("normalize", "in.txt", "-o", "out.html").status == 0
    assert "see you tomorrow" in Path("out.html").read_text("utf-8")


def test_tokens_follow_their_models_convention(cli):
    Path("in.jsonl").write_text('{"input": ["im", "gonna", "cry", "lol"], "n": 1}\n{"input": []}\n')
    first, empty = records(cli("normalize", "--tokens", "in.jsonl"))
    assert (first["output"], first["n"]) == (["i'm", "going to", "cry", "lol"], 1)
    assert empty["output"] == []
    for model in (
        ["--model", "en-wnut"],
        ["--method", "jin"],
        ["--method", "jin", "--constrained"],
    ):
        first, _ = records(cli("normalize", "--tokens", "in.jsonl", *model))
        assert first["output"] == ["i'm", "gonna", "cry", "laughing out loud"]


def test_analyze_includes_the_edits_and_hides_names_in_them(cli):
    Path("in.csv").write_text('author,text\nQuillon,hi\nbo,"thx Quillon, c u tmrw"\n')
    run = cli("analyze", "in.csv", "-o", "-", "--keep", "thx", "--pseudonymize")
    assert "Quillon" not in run.out
    result = records(run)[1]
    assert result["normalized"] == result["text"].replace("c u tmrw", "see you tomorrow")


def test_plain_text_can_be_pseudonymized(cli):
    Path("in.txt").write_text("pls mail ada@example.org\n")
    out = cli("normalize", "in.txt", "--pseudonymize").out
    assert out.startswith("please mail ")
    assert "ada@" not in out


@pytest.mark.parametrize(
    ("content", "arguments", "status", "cause"),
    [
        (b'{"input": ["a"]}\n{"input": "a"}\n', ["--tokens", "in"], 1, "record 2"),
        (b'{"input": ["a"]}\nnonsense\n{"input": []}\n', ["--tokens", "in"], 1, "line 2"),
        (b"one two\n", ["in", "--dictionary", "in"], 1, "line 1 of the dictionary"),
        (b"u\n", ["in", "--dictionary", "absent"], 1, "absent"),
        (b"u\n", ["in", "--model", "klingon"], 1, "en-wnut"),
        (b"u \xff\n", ["in", "--encoding", "utf-8"], 1, "--encoding"),
        (b"\0\1\2" * 99, ["in"], 1, "not in a format"),
        (b"u\n", ["in", "--constrained"], 2, "--method jin"),
        (b"u\n", ["in", "--since", "2024-01-01"], 2, "plain text"),
    ],
)
def test_bad_input_names_its_cause_and_spares_the_output(cli, content, arguments, status, cause):
    Path("in").write_bytes(content)
    Path("out.jsonl").write_text("old")
    run = cli("normalize", *arguments, "-o", "out.jsonl")
    assert (run.status, Path("out.jsonl").read_text()) == (status, "old")
    assert cause in run.err
