"""`unsnarl segment`, on each kind of input."""

import json
import subprocess
import sys
from itertools import pairwise

import pytest
import webvtt

import unsnarl


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def captions(dialogue, tmp_path):
    cues = (
        f"\n00:{at:02}:00.000 --> 00:{at:02}:30.000\n<v {row['author']}>{row['text']}\n"
        for at, row in enumerate(dialogue)
    )
    (path := tmp_path / "desk.vtt").write_text("WEBVTT\n" + "".join(cues))
    return path


def test_text_in_gives_paragraphed_text_out(wall, subjects):
    command = [sys.executable, "-m", "unsnarl", "segment", "-", "--unit", "section"]
    run = subprocess.run(command, input=wall, capture_output=True, text=True, check=True)
    assert run.stdout == "\n\n".join(subjects) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_offsets_are_those_of_the_text_as_it_was_saved(cli, tmp_path, wall, encoding):
    text = f"Café.\r\n\r\n{wall}\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode(encoding))
    found = lines(cli("segment", "a.txt", "-o", "-", "--max-size", 300).out)
    assert [text[each["start"] : each["end"]] for each in found] == [each["text"] for each in found]
    assert "".join(each["text"] for each in found) == text


def test_sections_get_their_titles_as_headings(cli, tmp_path, wall):
    (tmp_path / "a.md").write_text(wall)
    assert cli("segment", "a.md", "--unit", "section", "-o", "b.md").status == 0
    blocks = (tmp_path / "b.md").read_text().split("\n\n")
    assert [block.startswith("## ") for block in blocks] == [True, False] * 3
    for heading, section in zip(blocks[::2], blocks[1::2], strict=True):
        assert heading.removeprefix("## ").lower() in section.lower()


def test_an_empty_file_gives_no_segments(cli, tmp_path):
    (tmp_path / "a.txt").touch()
    run = cli("segment", "a.txt", "-o", "-")
    assert (run.status, run.out) == (0, "")


def test_captions_give_chapters_with_times(cli, captions, tmp_path):
    found = lines(cli("segment", captions, "-o", "-").out)
    assert [(each["start"], each["end"]) for each in found] == [(0, 360), (360, 720), (720, 1050)]
    assert [line[:6] for line in cli("segment", captions).out.splitlines()] == [
        "00:00 ",
        "06:00 ",
        "12:00 ",
    ]
    cli("segment", captions, "-o", "chapters.vtt")
    track = webvtt.read(tmp_path / "chapters.vtt")
    assert [cue.text for cue in track] == [each["title"] for each in found]
    assert "Quill" not in cli("segment", captions, "--pseudonymize", "-o", "-").out


def test_nameless_cues_are_joined_into_sentences(wall, tmp_path):
    words = wall.split()
    cues = (
        f"{n + 1}\n00:{n:02}:00,000 --> 00:{n:02}:59,000\n{' '.join(words[7 * n : 7 * n + 7])}\n\n"
        for n in range(len(words) // 7 + 1)
    )
    (path := tmp_path / "talk.srt").write_text("".join(cues))
    found = unsnarl.chapters(path)
    assert len(found) > 1
    assert all(each.text.endswith(".") for each in found)
    assert all(a.start < a.end == b.start for a, b in pairwise(found))


def test_an_export_gives_one_line_for_each_message(cli, export, dialogue):
    found = lines(cli("segment", export).out)
    assert [row["id"] for row in found] == [row["id"] for row in dialogue]
    assert len({row["segment"] for row in found}) == 3


def test_sentences_keep_their_shape_and_labels_are_ignored(cli, corpus, tmp_path):
    documents = [*lines((corpus / "dev.jsonl").read_text()), [], [["Alone.", 0]]]
    flipped = [[[text, 1 - label] for text, label in document] for document in documents]
    outputs = []
    for given in (documents, flipped[::-1]):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(d) + "\n" for d in given))
        outputs.append(lines(cli("segment", "--sentences", "in.jsonl", "--unit", "section").out))
    assert outputs[0] == outputs[1][::-1]
    assert [[text for text, _ in d] for d in outputs[0]] == [[t for t, _ in d] for d in documents]
    assert outputs[0][-2:] == [[], [["Alone.", 1]]]


@pytest.mark.parametrize(
    ("content", "arguments", "status", "cause"),
    [
        (b"Text.", ["in", "--min-size=9", "--max-size=5"], 2, "above --max-size"),
        (b"Text.", ["in", "--sentences", "in"], 2, "either"),
        (b"Text.", ["in", "--pseudonymize"], 2, "only to messages"),
        (b"Text.", ["in", "--max-size=9", "--tokenizer=none.json"], 1, "tokenizer"),
        (b"Text.", ["in", "--method=tesey"], 1, "Train one"),
        (b"Text.", ["absent"], 1, "does not exist"),
        (b"%PDF-1.7", ["in"], 1, "PDF"),
        (b'[["Fine.", 1]]\n{"a": 1}\n', ["--sentences", "in"], 1, "line 2"),
        (b'[["Fine.", 1]]\n[["Cut', ["--sentences", "in"], 1, "line 2"),
    ],
)
def test_a_failure_names_its_cause_and_spares_the_output(
    cli, content, arguments, status, cause, tmp_path
):
    (tmp_path / "in").write_bytes(content)
    (tmp_path / "out.jsonl").write_text("old")
    run = cli("segment", *arguments, "-o", "out.jsonl")
    assert run.status == status
    assert cause in run.err
    assert (tmp_path / "out.jsonl").read_text() == "old"
