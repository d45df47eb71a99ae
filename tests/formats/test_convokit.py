"""Reading ConvoKit corpora, and writing ones in which every conversation is a strict tree."""

import json
import shutil
import tempfile
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from unsnarl.errors import InputError
from unsnarl.formats import read
from unsnarl.output import write
from unsnarl.types import Analyzed, Link, Message, Receipt

CORPUS = {
    "corpus.json": {"name": "talk pages"},
    "speakers.json": {
        "ada": {"meta": {"edits": 120}, "vectors": []},
        "bo": {"meta": {}, "vectors": []},
    },
    "conversations.json": {"page 7": {"meta": {"derails": True}, "vectors": []}},
    "index.json": {
        "utterances-index": {"score": ["<class 'float'>"], "tags": ["<class 'list'>"]},
        "speakers-index": {"edits": ["<class 'int'>"]},
        "conversations-index": {"derails": ["<class 'bool'>"]},
        "overall-index": {"name": ["<class 'str'>"]},
        "version": 1,
        "vectors": [],
    },
}
UTTERANCES = [
    {"id": "b", "speaker": "bo", "reply-to": "a", "timestamp": 2, "meta": {"score": 0.5}},
    {"id": "a", "speaker": "ada", "reply-to": None, "timestamp": 1, "meta": {"tags": ["é"]}},
]
UTTERANCES = [{"conversation_id": "page 7", "text": "hi", "vectors": []} | u for u in UTTERANCES]


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    for name, content in CORPUS.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "utterances.jsonl").write_text("".join(json.dumps(u) + "\n" for u in UTTERANCES))
    return folder


def utterances_in(folder):
    return [json.loads(line) for line in (folder / "utterances.jsonl").read_bytes().splitlines()]


def written(results):
    with tempfile.TemporaryDirectory() as folder:
        write(results, Path(folder) / "out")
        return utterances_in(Path(folder) / "out")


@pytest.mark.parametrize("layout", ["current", "legacy"])
def test_samples(data, layout):
    receipt = Receipt()
    messages = list(read([data / "formats/convokit" / layout], receipt=receipt))
    first, _, third, orphan, own_parent = messages
    assert list(receipt.sources.values()) == ["convokit"]
    assert {message.root for message in messages} == {"u1", "u5"}
    assert (first.author, first.time) == ("ada", datetime(2024, 3, 5, 8, tzinfo=UTC))
    assert (third.reply_to, third.meta) == ("u1", {"attack": True})
    assert (orphan.id, orphan.reply_to, orphan.time) == ("u4", "gone", None)
    assert own_parent.reply_to == own_parent.id == "u5"


@pytest.mark.parametrize("through", [None, "between.jsonl", "between.csv", "between.parquet"])
def test_a_corpus_keeps_all_its_metadata(tmp_path, corpus, through):
    if through:
        write(map(Analyzed, read([corpus])), tmp_path / through)
        corpus = tmp_path / through
    write(map(Analyzed, read([corpus])), tmp_path / "out")
    assert utterances_in(tmp_path / "out") == UTTERANCES
    for name, content in CORPUS.items():
        assert json.loads((tmp_path / "out" / name).read_bytes()) == content


def test_a_zip_and_the_oldest_layout_read_the_same(tmp_path, corpus):
    expected = list(read([corpus]))
    assert list(read([corpus / "utterances.jsonl"])) == expected
    assert list(read([shutil.make_archive(tmp_path / "packed", "zip", corpus)])) == expected

    renamed = {"speaker": "user", "conversation_id": "root"}
    old = [{renamed.get(key, key): value for key, value in u.items()} for u in UTTERANCES]
    (corpus / "utterances.jsonl").unlink()
    (corpus / "speakers.json").unlink()
    (corpus / "utterances.json").write_text(json.dumps(old))
    (corpus / "users.json").write_text(json.dumps({"ada": {"edits": 120}, "bo": {}}))
    assert list(read([corpus])) == expected


def test_pickles_are_reported_and_not_opened(corpus):
    (corpus / "index.json").write_text(json.dumps({"utterances-index": {"parse": ["bin"]}}))
    (corpus / "parse-bin.p").write_bytes(b"not even a pickle")
    receipt = Receipt()
    assert len(list(read([corpus], receipt=receipt))) == 2
    assert any("not loaded: parse" in note for note in receipt.notes)


@pytest.mark.parametrize("line", ["[1]", '{"text": "no id"}', '{"id": "c", "meta": 5}'])
def test_a_damaged_utterance_is_skipped_with_its_position(corpus, line):
    with (corpus / "utterances.jsonl").open("a") as file:
        file.write(line + "\n")
    receipt = Receipt()
    assert len(list(read([corpus], receipt=receipt))) == 2
    assert "line 3" in receipt.skipped_at[0]


def test_a_damaged_list_of_speakers_is_refused(corpus):
    (corpus / "speakers.json").write_text("[]")
    with pytest.raises(InputError, match=r"speakers\.json"):
        list(read([corpus]))


def test_inferred_links_shape_the_trees():
    links = [("1", "1", "1"), ("2", "2", "2"), ("3", "1", "1"), ("4", "absent", "2")]
    utterances = written(
        Analyzed(Message(id=id, text=""), (Link(parent, thread, 0.5, 0.5, "inferred"),))
        for id, parent, thread in links
    )
    places = [(u["conversation_id"], u["reply-to"]) for u in utterances]
    assert places == [("1", None), ("2", None), ("1", "1"), ("2", "2")]
    assert utterances[2]["meta"]["parent_score"] == 0.5


def test_channels_that_share_ids_and_topics_stay_apart(tmp_path):
    messages = [
        Message(id=id, channel=channel, text="", reply_to=parent, root="hello")
        for id, parent in [("1", None), ("2", "1")]
        for channel in ("a", "b")
    ]
    write(map(Analyzed, messages), tmp_path / "out")
    a1, b1, a2, b2 = utterances_in(tmp_path / "out")
    assert (a2["reply-to"], b2["reply-to"]) == (a1["id"], b1["id"])
    assert a1["conversation_id"] != b1["conversation_id"]
    assert list(read([tmp_path / "out"])) == messages


def test_a_long_chain_written_backwards_is_one_conversation():
    chain = [Message(id=str(n), text="", reply_to=str(n + 1)) for n in range(3000)]
    assert {u["conversation_id"] for u in written(map(Analyzed, chain))} == {"2999"}


ids = st.sampled_from("123456")
tangles = st.builds(
    Message,
    id=ids,
    channel=st.sampled_from("aab"),
    text=st.just(""),
    reply_to=st.none() | ids,
    root=st.none() | ids | st.just("topic"),
)


@settings(max_examples=200)
@given(st.lists(tangles, max_size=8))
def test_every_conversation_is_one_tree_whatever_the_links(messages):
    utterances = written(map(Analyzed, messages))
    assert len({u["id"] for u in utterances}) == len(messages)
    conversations = defaultdict(dict)
    for utterance in utterances:
        conversations[utterance["conversation_id"]][utterance["id"]] = utterance["reply-to"]
    for parents in conversations.values():
        assert list(parents.values()).count(None) == 1
        for id in parents:
            for _ in parents:
                id = id and parents[id]
            assert id is None
