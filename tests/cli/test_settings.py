"""One file, the environment and flags, in rising precedence."""

import json
import os
import sys

import pytest

from unsnarl.cli.parsing import parse

CHAT = "".join(
    json.dumps({"channel": name, "author": "Ada", "text": f"hi {name}", "time": "2024-03-05 07:00"})
    + "\n"
    for name in "abcde"
)


@pytest.fixture
def settings(tmp_path, monkeypatch):
    file = tmp_path / "settings" / "config.toml"
    file.parent.mkdir()
    file.touch()
    monkeypatch.setenv("UNSNARL_CONFIG", str(file))
    (tmp_path / "chat.jsonl").write_text(CHAT)
    return file


def converted(cli, field, *flags):
    run = cli("convert", "chat.jsonl", *flags)
    assert run.status == 0, run.err
    return [json.loads(line)[field] for line in run.out.splitlines()]


def given(*words):
    return parse(words)[1].arguments


def test_each_source_beats_the_one_before(cli, settings, monkeypatch):
    settings.write_text('channel = ["a", "b"]\n')
    assert converted(cli, "channel") == ["a", "b"]
    settings.write_text('channel = ["a", "b"]\n[convert]\nchannel = "b"\n')
    assert converted(cli, "channel") == ["b"]
    monkeypatch.setenv("UNSNARL_CHANNEL", "c")
    assert converted(cli, "channel") == ["c"]
    monkeypatch.setenv("UNSNARL_CONVERT_CHANNEL", "d")
    assert converted(cli, "channel") == ["d"]
    assert converted(cli, "channel", "--channel", "e") == ["e"]


def test_the_receipt_names_what_was_set_but_not_its_value(cli, settings, monkeypatch):
    settings.write_bytes(b'\xef\xbb\xbftimezone = "Asia/Tokyo"\r\ninclude_system = true\r\n')
    monkeypatch.setenv("UNSNARL_STRICT", "1")
    monkeypatch.setenv("UNSNARL_ENCODING", "")
    run = cli("convert", "chat.jsonl")
    assert "2024-03-04T22:00:00Z" in run.out
    assert f"Settings --timezone, --include-system from {settings}\n" in run.err
    assert "Settings --strict from the environment\n" in run.err


def test_a_flag_turns_a_setting_off_and_a_standing_key_waits(cli, settings):
    settings.write_text('pseudonymize = true\nkey = "team.key"\n')
    assert converted(cli, "author") == converted(cli, "author") != ["Ada"] * 5
    assert (settings.parent / "team.key").exists()
    assert converted(cli, "author", "--pseudonymize=false") == ["Ada"] * 5


def test_a_command_that_cannot_mask_says_so(cli, settings):
    settings.write_text("pseudonymize = true")
    assert cli("import", "chat.jsonl").status == 0
    assert "real names" in cli("search", "hi").err


def test_a_setting_for_exports_does_not_stop_plain_text(cli, settings, tmp_path):
    settings.write_text('timezone = "UTC"\nday-first = true\nkey = "k"\nkeep = ["tmrw"]\n')
    (tmp_path / "note.txt").write_text("c u tmrw\n")
    assert cli("normalize", "note.txt").out == "see you tmrw\n"
    assert cli("segment", "note.txt").status == 0
    assert not given("train", "threads", "data", "-o", "model").get("spelling")


def test_a_family_of_commands_shares_a_table(settings):
    settings.write_text(
        'channel = "a"\n[bot]\ncool-down = 2\nnick = "x"\n[bot.irc]\nchannel = ["b"]\n'
    )
    irc = given("bot", "irc", "localhost")
    assert (irc["channel"], irc["nick"], irc["restraint"].cool_down) == (["b"], "x", 2)
    assert given("bot", "backtest", "chat.jsonl")["restraint"].cool_down == 2


def test_no_setting_can_choose_what_is_forgotten(cli, settings, monkeypatch):
    assert cli("import", "chat.jsonl").status == 0
    settings.write_text('channel = "a"\n')
    monkeypatch.setenv("UNSNARL_FORGET_PERSON", "Ada")
    assert cli("forget").status == 2


@pytest.mark.parametrize(
    ("content", "status", "advice"),
    [
        ("pseudonimize = true", 2, "Did you mean 'pseudonymize'?"),
        ("[analyze]\ntreshold = 0.5", 2, "Did you mean 'threshold'?"),
        ("[analyse]\nthreshold = 0.5", 2, "Did you mean 'analyze'?"),
        ("threshold = 0.5", 2, "under the command's name"),
        ("[convert]\noutput = 'a.csv'", 2, "only on the command line"),
        ("[bot.slack]\ntoken = 'xoxb-secret'", 2, "no setting"),
        ("strict = 'perhaps'", 2, "perhaps"),
        ("timezone = Europe/Berlin", 1, "line 1"),
    ],
)
def test_a_bad_file_is_one_clear_error(cli, settings, content, status, advice):
    settings.write_text(content)
    run = cli("convert", "chat.jsonl")
    assert (run.status, run.out) == (status, "")
    error = run.err.splitlines()[-1]
    assert advice in error
    assert str(settings) in error
    assert "secret" not in run.err


def test_a_named_file_must_exist(cli, settings):
    settings.unlink()
    assert cli("convert", "chat.jsonl").status == 1


def test_a_misspelt_variable_is_pointed_out(cli, settings, monkeypatch):
    monkeypatch.setenv("UNSNARL_PSEUDONIMIZE", "1")
    monkeypatch.setenv("UNSNARL_DATA", "elsewhere")
    assert "UNSNARL_CONFIG" not in cli("train", "threads", "chat.jsonl", "-o", "model").err
    notes = [line for line in cli("convert", "chat.jsonl").err.splitlines() if "UNSNARL" in line]
    assert notes == [
        "Note     UNSNARL_PSEUDONIMIZE is not used. Did you mean UNSNARL_PSEUDONYMIZE?"
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's folder as Linux does")
def test_the_users_file_is_read_and_the_current_folders_is_not(
    cli, settings, monkeypatch, tmp_path
):
    monkeypatch.delenv("UNSNARL_CONFIG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home"))
    for name in ("config.toml", "unsnarl.toml"):
        (tmp_path / name).write_text('channel = "a"')
    assert len(converted(cli, "channel")) == 5
    os.renames(tmp_path / "config.toml", tmp_path / "home" / "unsnarl" / "config.toml")
    assert converted(cli, "channel") == ["a"]


def test_a_live_run_ignores_a_scheduler_that_was_not_typed(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("UNSNARL_SCHEDULER", "tcp://127.0.0.1:1")
    (tmp_path / "a.jsonl").write_text('{"text": "hi"}')
    assert cli("threads", "a.jsonl", "--live").status == 0
