"""The files that the docs' examples name, made from the demo's sample."""

import csv
import io
import json
import zipfile
from itertools import pairwise
from pathlib import Path

import msgspec
import pytest

import unsnarl

#: The examples forget these two.
_PEOPLE = {"Hattie Brambling": {"author": "ada"}, "Priya Vantal": {"author_id": "U024BE7LH"}}


def _records(sample):
    """With the sample's conversations as recorded replies, so that there is something to learn."""
    latest = {}
    for message in sample:
        record = msgspec.to_builtins(message)
        topic = record.pop("meta")["conversation"]
        record |= _PEOPLE.get(message.author, {})
        yield record | {"topic": topic, "reply_to": latest.get(topic)}
        latest[topic] = message.id


def _json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _csv(headings, rows):
    text = io.StringIO()
    csv.writer(text).writerows([headings, *rows])
    return text.getvalue()


def _zip(name, text):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


@pytest.fixture(scope="session")
def contents(sample):
    chat = _json_lines(_records(sample))
    texts = [" ".join(message.text.split()) for message in sample]
    said = list(zip(sample, texts, strict=True))
    pairs = list(pairwise(texts))[:120]
    sides = [max(s := unsnarl.stance(b, a).stance_scores, key=s.get) for a, b in pairs]
    phone = "".join(f"[{m.time:%d/%m/%Y, %H:%M:%S}] {m.author}: {text}\n" for m, text in said)
    cues = (f"{n // 6:02}:{n % 6}0.000 --> {n // 6:02}:{n % 6}9.000\n{texts[n]}" for n in range(60))
    return {
        "export.zip": _zip("chat.jsonl", chat),
        "slack-export.zip": _zip("chat.jsonl", chat),
        "WhatsApp Chat - Trip.zip": _zip("_chat.txt", phone),
        "irclogs/2025-04-14.log": "".join(f"[{m.time:%H:%M}] <ada> {text}\n" for m, text in said),
        "chat.jsonl": chat,
        "today.jsonl": _json_lines(list(_records(sample))[-20:]),
        "chat.txt": "".join(f"!{text}\n" for text in texts),
        "wall.txt": " ".join(texts[:60]),
        "guide.md": "\n\n".join(texts[:60]),
        "meeting.vtt": "\n\n".join(["WEBVTT", *cues]),
        "pairs.jsonl": _json_lines({"parent": a, "reply": b} for a, b in pairs),
        "labels.csv": _csv(
            ("parent", "reply", "label"), [(*p, s) for p, s in zip(pairs, sides, strict=True)]
        ),
        "corrections.csv": _csv(
            ("text", "normalized"), [(f"{t} wfh", f"{t} at home") for t in texts[:40]]
        ),
    }


@pytest.fixture
def example_files(contents, tmp_path):
    """Makes the files that an example names, unless an earlier one has."""

    def make(code):
        for name, content in contents.items():
            if Path(name).parts[0] in code and not (path := tmp_path / name).exists():
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content if isinstance(content, bytes) else content.encode())

    return make
