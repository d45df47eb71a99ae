"""Runs the `sh` and `python` examples in the README and under docs/.

A page's examples run in order, in one folder, beside the files that `conftest.py` makes. One that
needs an outside service, a long training or the public data has a comment on the line above:

    <!-- parse only: why -->           for all of it
    <!-- parse only, 1 3: why -->      for its first and third lines
"""

import ast
import io
import re
import shlex
import socket
import sys
import textwrap
from itertools import groupby, takewhile
from pathlib import Path

import pytest

import unsnarl
from unsnarl.cli.parsing import parse

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
EXAMPLE = re.compile(
    r"^(?P<mark> *<!-- parse only(?:, (?P<numbers>[\d ]+))?: .+ -->\n)?"
    r" *```(?P<language>sh|python)\n(?P<code>(?s:.*?))^ *```",
    re.MULTILINE,
)
NEVER_RUN = re.compile(r"^(serve|collect reddit|bot (?!backtest))|://|--(encoder|scheduler)\b")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_work(page, cli, example_files, monkeypatch):
    for name in ("connect", "connect_ex"):
        monkeypatch.setattr(socket.socket, name, lambda *_: pytest.fail("an example connected"))
    text = page.read_text(encoding="utf-8")
    assert not re.search(r"```(bash|shell|console|py)\n", text), "Fence examples as sh or python."
    # What a page may use without having defined it.
    table = pytest.importorskip("pandas").DataFrame({"parent": ["pin it"], "reply": ["no"]})
    names = {"unsnarl": unsnarl, "Path": Path, "table": table, "text": "Boil the water. Add tea."}
    for example in EXAMPLE.finditer(text):
        code = textwrap.dedent(example["code"])
        example_files(code)
        if example["language"] == "python":
            tree = ast.parse(code, page.name)
            if not example["mark"]:
                exec(compile(tree, page.name, "exec"), names)
            continue
        for number, line in enumerate(code.replace("\\\n", " ").splitlines(), 1):
            is_marked = (
                example["mark"] and str(number) in (example["numbers"] or str(number)).split()
            )
            for pipeline in _split(_words(line), ("&&", ";", "&")):
                commands = _split(pipeline, ("|",))
                _parse(commands) if is_marked else _run(commands, cli, monkeypatch)


def test_the_example_settings_are_valid(tmp_path, monkeypatch):
    (example,) = re.findall(r"(?s)```toml\n(.*?)```", (ROOT / "docs/usage.md").read_text("utf-8"))
    (tmp_path / "config.toml").write_text(example, encoding="utf-8")
    monkeypatch.setenv("UNSNARL_CONFIG", str(tmp_path / "config.toml"))
    assert parse(["analyze", "export.zip"])[1].arguments["threshold"] == 0.7


def test_the_python_page_names_all_that_is_public():
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    assert [name for name in unsnarl.__all__ if not re.search(rf"[`. ]{name}[`(]", page)] == []


def _words(line):
    lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    return list(lexer)


def _split(words, separators):
    return [list(run) for is_cut, run in groupby(words, separators.__contains__) if not is_cut]


def _parse(commands):
    for words in commands:
        if "unsnarl" in words[:2] and words[0] != "cd":
            parse(list(takewhile(">".__ne__, words[words.index("unsnarl") + 1 :])))


def _run(commands, cli, monkeypatch):
    """As much of a shell as the examples need: `echo`, `unsnarl` and pipes."""
    piped = ""
    for program, *words in commands:
        line = shlex.join(words)
        assert program in ("echo", "unsnarl"), f"Mark this as parse only: {program} {line}"
        if program == "echo":
            piped = " ".join(words) + "\n"
            continue
        assert not NEVER_RUN.search(line), f"Mark this as parse only: unsnarl {line}"
        given = io.BufferedReader(io.BytesIO(piped.encode()))
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(given))
        run = cli(*words)
        if "pip install" in run.err:
            pytest.skip(run.err)
        assert run.status == 0, f"unsnarl {line}\n{run.err}"
        piped = run.out
