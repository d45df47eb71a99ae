"""Inputs given as patterns or folders, and outputs given as URLs."""

import json
import os

import pytest

ROW = {"id": "1", "channel": "a", "author": "ada", "text": "c u tmrw"}


@pytest.fixture
def log(tmp_path):
    (tmp_path / "logs").mkdir()
    (path := tmp_path / "logs/a.jsonl").write_text(json.dumps(ROW))
    return path


@pytest.mark.parametrize("source", ["logs/*.jsonl", "logs", ".", "logs/../logs/a.jsonl"])
@pytest.mark.parametrize("as_url", [False, True])
def test_an_input_is_never_overwritten_however_it_is_named(cli, log, source, as_url):
    done = cli("convert", source, "-o", log.as_uri() if as_url else log)
    assert (done.status, "one of the inputs" in done.err) == (2, True)
    assert log.read_text() == json.dumps(ROW)


def test_a_report_may_be_written_again_inside_its_input(cli, log):
    assert [cli("analyze", "logs", "-o", "logs/out.html").status for _ in range(2)] == [0, 0]


@pytest.mark.parametrize("command", ["normalize", "segment"])
@pytest.mark.parametrize("pattern", ["logs/*.jsonl", "logs/*.txt"])
def test_commands_for_text_take_patterns(cli, log, command, pattern):
    log.with_suffix(".txt").write_text("c u tmrw")
    assert "c u tmrw" in cli(command, pattern, "-o", "-").out


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl?sig=hush", "out.zzz?sig=hush"])
def test_the_secrets_of_an_output_url_are_never_shown(cli, log, name):
    done = cli("convert", log, "-o", f"memory://ada:a@hush@box/{name}")
    assert name.partition("?")[0] in done.err
    assert "hush" not in done.err


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_a_private_output_stays_private_when_named_by_url(cli, log, tmp_path):
    (output := tmp_path / "out.jsonl").touch(0o600)
    assert cli("convert", log, "-o", output.as_uri()).status == 0
    assert output.stat().st_mode & 0o777 == 0o600


def test_a_single_file_is_not_written_under_a_folders_name(cli, log, tmp_path):
    assert "Leave out the slash" in cli("convert", log, "-o", "out.csv/").err
    assert not (tmp_path / "out.csv").exists()
