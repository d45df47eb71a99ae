"""What each writer writes, and that the real readers read it back to the same messages."""

import csv
import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from unsnarl.formats import ReadOptions, read
from unsnarl.output import write
from unsnarl.types import Analyzed, Annotation, Link, Message

EVERYTHING = ReadOptions(include_system=True, include_private=True, strict=True)
READ_BACK = ["out.jsonl", "out.csv", "out.tsv", "out.parquet", "out.convokit"]

awkward = st.sampled_from(
    ["=1+1", "'=1", "-", "@ada", "\t", "\r\n", "\r", '"', ",", "NA", "null", "007", "\u2028", " "]
)
texts = st.lists(awkward | st.text(max_size=8), max_size=4).map("".join)
labels = st.sampled_from(["ada", "Bo Example", "-100123", "=x", "007", "雑談", "a,b", "null", "NA"])
values = st.recursive(
    st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e9, 1e9) | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(labels, inner, max_size=2),
    max_leaves=3,
)
meta_keys = labels | st.sampled_from(["unsnarl", "speaker_meta", "timestamp", "text"])
times = st.datetimes(datetime(1960, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC))  # noqa: DTZ001


@st.composite
def exports(draw):
    """Messages in time order, whose links may point anywhere."""
    ids = draw(st.lists(labels, max_size=5, unique=True))
    stamps = sorted(draw(times) for _ in ids)
    fields = {name: st.none() | labels for name in ("author", "author_id", "reply_to", "root")}
    return [
        draw(
            st.builds(
                Message,
                id=st.just(id),
                channel=labels,
                time=st.sampled_from([stamp, stamp, None]),
                text=texts,
                system=st.booleans(),
                bot=st.booleans(),
                url=st.sampled_from([None, "https://example.org/a?b=1"]),
                reactions=st.dictionaries(labels, st.integers(1, 99), max_size=2),
                attachments=st.lists(labels, max_size=2).map(tuple),
                meta=st.dictionaries(meta_keys, values, max_size=2),
                **fields,
            )
        )
        for id, stamp in zip(ids, stamps, strict=True)
    ]


class Edit(msgspec.Struct):
    start: int
    text: str


class Later(Annotation, frozen=True):
    """An annotation of an analysis that the writers have never heard of."""

    edits: tuple[Edit, ...]
    scores: dict[str, float]
    suggest: str | None
    count: int


ANNOTATED = [
    Analyzed(Message(id="1", text="a"), (Link("1", "1", 0.5, 0.75, "inferred"),)),
    Analyzed(
        Message(id="2", text="u"),
        (
            Link("1", "1", 1.0, 1.0, "recorded"),
            Later((Edit(0, "you"),), {"attack": np.float32(0.25)}, None, -3),
        ),
    ),
]


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def everything_in(path):
    if path.suffix == ".parquet":
        return str(pq.read_table(path).to_pylist())
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return "".join(file.read_text(encoding="utf-8") for file in files)


@pytest.mark.parametrize("name", READ_BACK)
@given(messages=exports())
def test_write_then_read_is_the_identity(name, messages):
    assume(messages or name != "out.jsonl")  # an empty file is refused as input
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / name
        write(map(Analyzed, messages), path)
        assert list(read([path], EVERYTHING)) == messages


@pytest.mark.parametrize("name", READ_BACK)
def test_links_read_back_into_meta(tmp_path, name):
    write(ANNOTATED, tmp_path / name)
    first, second = read([tmp_path / name])
    assert (first.reply_to, second.reply_to, second.root) == (None, None, None)
    assert (second.meta["parent"], second.meta["parent_source"]) == ("1", "recorded")


def test_a_json_line_holds_the_fields_of_every_annotation(tmp_path):
    write(ANNOTATED, tmp_path / "out.ndjson")
    first, second = map(json.loads, (tmp_path / "out.ndjson").read_bytes().splitlines())
    assert first == ANNOTATED[0].to_dict()
    assert second["edits"] == [{"start": 0, "text": "you"}]
    assert (second["scores"], second["suggest"]) == ({"attack": 0.25}, None)


def test_a_json_line_is_one_line_of_strict_json_whatever_the_text(tmp_path):
    messages = [
        Message(id="1", text="a\u2028b\x85c"),
        Message(id="2", text="cut \ud83d", meta={"score": float("nan")}),
    ]
    write(map(Analyzed, messages), tmp_path / "out.jsonl")
    lines = (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["text"] for line in lines] == [message.text for message in messages]
    assert json.loads(lines[1])["meta"] == {"score": None}


@pytest.mark.parametrize("name", [*READ_BACK, "out.md"])
def test_half_an_emoji_does_not_stop_a_writer(tmp_path, name):
    half = "cut \ud83d here"
    message = Message(id=half, author=half, text=half, attachments=(half,), meta={half: half})
    write([Analyzed(message)], tmp_path / name)
    assert " here" in everything_in(tmp_path / name)


def test_a_table_has_columns_for_annotations_that_only_later_rows_carry(tmp_path):
    write(ANNOTATED, tmp_path / "out.csv")
    first, second = rows_of(tmp_path / "out.csv")
    assert list(first)[: len(Message.__struct_fields__)] == list(Message.__struct_fields__)
    assert (first["system"], first["parent_score"], first["edits"]) == ("false", "0.5", "")
    assert (json.loads(second["edits"]), second["count"]) == ([{"start": 0, "text": "you"}], "-3")


def test_parquet_columns_are_typed(tmp_path):
    write(ANNOTATED, tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    names = ["time", "bot", "parent_score", "count", "suggest"]
    types = [str(table.schema.field(name).type) for name in names]
    assert types == ["timestamp[us, tz=UTC]", "bool", "double", "int64", "string"]
    assert table["scores"].to_pylist() == [None, '{"attack":0.25}']


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
@pytest.mark.parametrize("formula", ["=SUM(A1)", "+1", "-2+3", "@cmd", "\t=1", "\r=1", "  =1"])
def test_no_cell_is_a_formula(tmp_path, name, formula):
    message = Message(id=formula, channel=formula, author=formula, text=formula, root=formula)
    write([Analyzed(message, (Link(formula, formula, 1.0, 1.0, "recorded"),))], tmp_path / name)
    (row,) = rows_of(tmp_path / name)
    assert {cell for cell in row.values() if formula in cell} == {"'" + formula}


@pytest.mark.parametrize("name", [*READ_BACK, "out.md", "out.html"])
def test_export_tokens_are_stripped_from_every_field(tmp_path, name):
    link = "https://files.example.org/a.png?t=xoxe-1234-planted"
    message = Message(id="1", text=f"see {link}", url=link, meta={"files": [{"url": link}]})
    later = Later((Edit(0, link),), {}, link, 0)
    write([Analyzed(message, (Link("1", "1", 1.0, 1.0, "recorded"), later))], tmp_path / name)
    written = everything_in(tmp_path / name)
    assert "files.example.org/a.png" in written
    assert "xoxe" not in written
    assert "planted" not in written


@pytest.mark.parametrize(
    ("query", "kept"),
    [
        ("?t=xoxe-1-a", ""),
        ("?t=xoxe-1-a&size=2", "?size=2"),
        ("?size=2&token=xoxp-1-a", "?size=2"),
        ("%3Ft%3Dxoxe-1-a", ""),
        ("?love=xoxo", "?love=xoxo"),
    ],
)
def test_a_link_keeps_all_but_its_token(capsys, query, kept):
    write([Analyzed(Message(id="1", text=f"https://example.org/f{query} ok"))], "-")
    assert json.loads(capsys.readouterr().out)["text"] == f"https://example.org/f{kept} ok"


def test_stripping_a_token_keeps_the_offsets_of_annotations_true(capsys):
    text = "https://example.org/f?t=xoxe-1-a u"
    write([Analyzed(Message(id="1", text=text), (Later((Edit(33, "you"),), {}, None, 0),))], "-")
    line = json.loads(capsys.readouterr().out)
    assert line["text"][line["edits"][0]["start"] :] == "u"
