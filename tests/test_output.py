"""Choosing a format by name, refusing bad paths early, and never damaging an existing output."""

import errno
import io
import json
import os
import subprocess
import sys

import pytest

from unsnarl.errors import InputError, MissingExtraError, OutputError, UsageError
from unsnarl.output import check, write
from unsnarl.types import Analyzed, Link, Message

NAMES = ["a.jsonl", "a.CSV", "a.tsv", "a.parquet", "a.convokit", "a", "a.md", "a.html"]


def results(text, then=None):
    yield Analyzed(Message(id="1", text=text), (Link("1", "1", 1.0, 1.0, "inferred"),))
    if then:
        raise then


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("failure", [InputError("truncated"), KeyboardInterrupt()])
def test_only_a_run_that_ends_well_replaces_the_output(tmp_path, name, failure):
    write(results("old"), tmp_path / name)
    before = contents(tmp_path)
    with pytest.raises(type(failure)):
        write(results("new", then=failure), tmp_path / name)
    assert contents(tmp_path) == before
    write(results("new"), tmp_path / name)
    assert contents(tmp_path).keys() == before.keys()
    assert contents(tmp_path) != before


def test_a_full_disk_is_one_clear_error(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OutputError, match=r"a\.csv: No space left"):
        write(results("new"), tmp_path / "a.csv")
    assert not contents(tmp_path)


def test_the_old_corpus_comes_back_if_the_new_one_cannot_take_its_place(tmp_path, monkeypatch):
    write(results("old"), tmp_path / "a")
    before, rename = contents(tmp_path), type(tmp_path).rename

    def refuse_the_new(source, target):
        if b"new" in (source / "utterances.jsonl").read_bytes():
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(source, target)

    monkeypatch.setattr(type(tmp_path), "rename", refuse_the_new)
    with pytest.raises(OutputError, match="Access is denied"):
        write(results("new"), tmp_path / "a")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("is_corpus", [False, True])
def test_a_folder_with_anything_else_in_it_is_never_replaced(tmp_path, is_corpus):
    (tmp_path / "a").mkdir()
    if is_corpus:
        write(results("old"), tmp_path / "a")
    (tmp_path / "a" / ".thesis.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(OutputError, match="thesis"):
        write(results("new"), tmp_path / "a")
    assert contents(tmp_path) == before


def test_a_private_output_stays_private_and_a_link_is_written_through(tmp_path):
    real, link = tmp_path / "real.jsonl", tmp_path / "link.jsonl"
    real.touch(mode=0o600)
    mode = real.stat().st_mode
    link.symlink_to(real)
    write(results("new"), link)
    assert link.is_symlink()
    assert (json.loads(real.read_bytes())["text"], real.stat().st_mode) == ("new", mode)


@pytest.mark.parametrize(
    ("name", "per", "error", "says"),
    [
        ("a.xlsx", "message", UsageError, r"a\.xlsx.*\.jsonl"),
        ("a.csv", "conversation", UsageError, r"CSV.*\.md"),
        ("a.jsonl", "thread", UsageError, "message or conversation"),
        ("absent/a.jsonl", "message", OutputError, "no folder.*absent"),
        ("folder.jsonl", "message", OutputError, "is a folder"),
        ("file", "message", OutputError, "is a file"),
        (".", "message", OutputError, "current folder"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(tmp_path, monkeypatch, name, per, error, says):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.jsonl").mkdir()
    (tmp_path / "file").touch()
    with pytest.raises(error, match=says):
        check(name, per)
    untouched = results("new")
    with pytest.raises(error, match=says):
        write(untouched, name, per=per)
    assert next(untouched).text == "new"


def test_parquet_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(MissingExtraError, match=r"\[parquet\]"):
        check(tmp_path / "a.parquet")


def test_standard_output_is_utf8_and_live_on_any_console(monkeypatch):
    seen = io.BytesIO()
    console = io.TextIOWrapper(io.BufferedWriter(seen), encoding="ascii", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", console)

    def live():
        yield Analyzed(Message(id="1", text="雑談"))
        assert seen.getvalue().decode() == '{"id":"1","text":"雑談"}\n'

    write(live(), "-", flush=True)


def test_standard_output_may_be_text_only_as_in_a_notebook(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    write(results("雑談"), "-")
    assert json.loads(sys.stdout.getvalue())["text"] == "雑談"


def test_importing_the_writers_loads_nothing_heavy():
    command = [sys.executable, "-c", "import sys, unsnarl.output; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not {"pyarrow", "numpy", "jinja2"} & set(loaded.stdout.split())
