"""Topics in chat: the streaming contract, chunks for retrieval, and the report."""

import json
import re
from itertools import groupby

import pandas as pd
import pytest
from msgspec.structs import replace

import unsnarl
from unsnarl import Message, Plan, Topic
from unsnarl.analyses.segments import topics

EXPECTED = ["m0"] * 6 + ["m6"] * 6 + ["m12"] * 6


def segments(results):
    return [result.segment for result in results]


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture
def hurried(monkeypatch):
    """Small bounds, so that a short stream passes all of them."""
    monkeypatch.setattr("unsnarl.analyses.segments.methods.PATIENCE", 20)
    monkeypatch.setattr(topics, "HORIZON", 50)


def test_segment_and_analyze_find_the_errands(dialogue):
    assert segments(unsnarl.segment(dialogue)) == EXPECTED
    assert segments(unsnarl.analyze(dialogue)) == EXPECTED
    assert list(unsnarl.segment(pd.DataFrame(dialogue))["segment"]) == EXPECTED


def test_analyze_leaves_short_conversations_whole(dialogue):
    assert set(segments(unsnarl.analyze(dialogue[:12]))) == {"m0"}


def test_channels_are_read_apart_and_system_rows_stand_alone(dialogue):
    mixed = [
        row
        for message in unsnarl.read(dialogue)
        for row in (
            message,
            replace(message, channel="other"),
            Message(id="join", channel="desk", root="m0", text="joined", system=True),
        )
    ]
    found = segments(unsnarl.segment(mixed))
    assert found[::3] == found[1::3] == EXPECTED
    assert set(found[2::3]) == {"join"}


def test_batch_size_does_not_show_when_patience_runs_out(sample, hurried):
    plan = Plan(["segments"], alone=True)
    whole = [result.get(Topic) for result in plan.pipeline().run(sample)]
    assert len({topic.segment for topic in whole}) > 5
    assert [result.get(Topic) for result in plan.pipeline().run(sample, 37)] == whole


def test_delay_is_bounded_and_live_has_none(sample, hurried):
    assert len(Plan(["segments"], alone=True).pipeline().feed(sample)) > len(sample) - 40
    live = Plan(["segments"], live=True).pipeline()
    assert all(len(live.feed([message])) == 1 for message in sample[:30])


def test_a_late_reply_stays_in_the_last_topic(dialogue, hurried):
    filler = [Message(id=f"f{n}", channel=f"c{n}", text="hi") for n in range(200)]
    late = Message(id="late", channel="desk", root="m0", reply_to="m17", text="thanks")
    *_, last = unsnarl.analyze([*unsnarl.read(dialogue), *filler, late], ["segments"])
    assert last.segment == "m12"


def test_the_cap_holds_across_the_stream(sample, hurried):
    flat = [replace(message, channel=None, root=None) for message in sample]
    for _, own in groupby(unsnarl.segment(flat, max_size=400), lambda result: result.segment):
        said = [f"{result.author}: {result.text}\n" for result in own]
        assert len(said) == 1 or len("".join(said)) <= 400


def test_chunks_follow_the_topics(cli, export):
    chunks = lines(cli("analyze", export, "--per=conversation", "--max-size=5000", "-o", "-").out)
    assert [(c["id"], c["message_ids"][0]) for c in chunks] == [
        ("m0#1", "m0"),
        ("m0#2", "m6"),
        ("m0#3", "m12"),
    ]
    assert "restaurant" in chunks[1]["title"]
    assert (chunks[1]["start"], chunks[1]["end"]) == (
        "2024-03-05T09:06:00Z",
        "2024-03-05T09:11:00Z",
    )


@pytest.mark.parametrize("most", [40, 300])
def test_chunks_keep_under_the_cap_with_names_and_lose_nothing(sample, tmp_path, most):
    results, path = list(unsnarl.threads(sample)), tmp_path / "chunks.jsonl"
    unsnarl.write(results, path, per="conversation", max_size=most)
    chunks = lines(path.read_text())
    assert max(len(chunk["text"]) for chunk in chunks) <= most
    assert {id for chunk in chunks for id in chunk["message_ids"]} == {m.id for m in sample}
    kept = "".join("".join(re.sub(r"(?m)^\S[^:]*:", "", c["text"]).split()) for c in chunks)
    assert all("".join(message.text.split()) in kept for message in sample)


def test_markdown_chunks_count_headings_and_times_too(cli, export, tmp_path):
    assert cli("analyze", export, "--per=conversation", "--max-size=400", "-o", "c.md").status == 0
    chunks = re.split(r"(?m)^(?=# )", (tmp_path / "c.md").read_text())[1:]
    assert 300 < max(map(len, chunks)) <= 400
    assert sum(chunk.count("\n> ") for chunk in chunks) == 18


def test_a_cap_that_cannot_be_kept_is_refused(cli, export, tmp_path):
    run = cli("analyze", export, "--per=conversation", "--max-size=20", "-o", "c.md")
    assert (run.status, "leaves no room" in run.err) == (2, True)
    assert not (tmp_path / "c.md").exists()
    assert cli("analyze", export, "--max-size=500", "-o", "-").status == 2


def test_chunks_keep_to_pseudonyms(cli, export):
    run = cli(
        "analyze", export, "--pseudonymize", "--per=conversation", "--max-size=200", "-o", "-"
    )
    assert run.status == 0
    assert "Quill" not in run.out


def test_talks_that_are_scored_together_have_no_effect_on_each_other(sample, dialogue):
    alone = list(unsnarl.segment(dialogue))
    nameless = [replace(m, channel="nameless", author=None) for m in unsnarl.read(dialogue)]
    crowd = [*sample[:40], *nameless, *unsnarl.read(dialogue), *sample[40:80]]
    together = [result for result in unsnarl.segment(crowd) if result.channel == "desk"]
    assert segments(together) == segments(alone)
    scores = [result.segment_score for result in alone]
    assert [result.segment_score for result in together] == pytest.approx(scores, abs=1e-6)


def test_many_documents_get_the_labels_that_each_gets_alone(dialogue):
    turns = [message.text for message in unsnarl.read(dialogue)]
    documents = [turns[first:] for first in range(len(turns) + 1)] * 2
    segmenter = unsnarl.Segmenter(unit="topic")
    assert list(segmenter.label_all(documents)) == list(map(segmenter.labels, documents))
