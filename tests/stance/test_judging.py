"""The bundled model, as a user meets it."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unsnarl
from unsnarl import Message, Stance

CLAIM = "we should pin the compiler version in the build"


@pytest.mark.parametrize(
    ("parent", "reply", "expected"),
    [
        (CLAIM, "+1", "support"),
        (CLAIM, "exactly", "support"),
        (CLAIM, "I don't disagree", "support"),
        (CLAIM, "that's wrong", "attack"),
        (CLAIM, "I don't agree", "attack"),
        (CLAIM, "I agree, but...", "attack"),
        (CLAIM, "no", "attack"),
        ("did you pin the compiler version?", "no", "neutral"),
        (CLAIM, "thanks", "neutral"),
        ("run it with sudo", "ada: tried that already, same error", "attack"),
        ("", "that's wrong", "attack"),
        (None, "+1", "support"),
    ],
)
def test_plain_cases(parent, reply, expected):
    assert unsnarl.stance(reply, parent).stance == expected


@pytest.mark.parametrize(
    ("dressed", "plain"),
    [
        ("> that is wrong and it never works\nexactly", "exactly"),
        ("&gt; that is wrong and it never works. exactly", "exactly"),
        ("@wrong exactly", "exactly"),
        ("nope_99: exactly", "exactly"),
        ("exactly ```\nraise Wrong('no')\n```", "exactly `yes`"),
        ("exactly https://example.org/wrong", "exactly https://example.org/right"),
    ],
)
def test_quotations_code_and_addresses_are_set_aside(dressed, plain):
    parent = "that is wrong and it never works"
    assert unsnarl.stance(dressed, parent) == unsnarl.stance(plain, parent)


@pytest.mark.parametrize("reply", ["[deleted]", "[removed]", "This message was deleted.", " "])
def test_deleted_text_gets_no_stance(reply):
    assert unsnarl.stance(reply, CLAIM) == Stance(None, None)
    assert unsnarl.stance("+1", reply) == unsnarl.stance("+1")


@pytest.mark.parametrize("reply", ["nein, das ist leider nicht richtig", "нет", "それは違います"])
def test_other_languages_are_unsure_but_scored(reply):
    result = unsnarl.stance(reply, CLAIM)
    assert result.stance == "unsure"
    assert list(result.stance_scores) == ["attack", "support", "neutral"]


def test_language_and_threshold_can_be_given():
    assert unsnarl.stance("exactly", CLAIM, lang="de").stance == "unsure"
    assert unsnarl.stance("exactly", CLAIM, threshold=1.0).stance == "unsure"
    assert unsnarl.stance("нет", CLAIM, lang="en", threshold=0.1).stance != "unsure"


@given(st.lists(st.tuples(st.text(), st.text('no yes>`@:,"\n\0é\ud83d', min_size=1)), max_size=6))
def test_any_pair_is_scored_as_if_alone(pairs):
    together = unsnarl.stance([{"parent": parent, "reply": reply} for parent, reply in pairs])
    for (parent, reply), row in zip(pairs, together, strict=True):
        assert Stance(row["stance"], row["stance_scores"]) == unsnarl.stance(reply, parent)
        assert not reply.strip() or sum(row["stance_scores"].values()) == pytest.approx(1)


def test_a_reply_is_judged_against_its_parent_however_far_back(monkeypatch):
    monkeypatch.setattr("unsnarl.analyses.recall.IN_MEMORY", 5)
    chat = [
        Message(id="q", author="ada", text="did you pin the compiler version?"),
        Message(id="c", author="ada", text=CLAIM),
        *(Message(id=str(n), author="cy", text="lunch") for n in range(20)),
        Message(id="no to q", author="bo", text="no", reply_to="q"),
        Message(id="no to c", author="bo", text="no", reply_to="c"),
        Message(id="own", author="ada", text="that's wrong", reply_to="c"),
        Message(id="orphan", author="bo", text="that's wrong", reply_to="absent"),
    ]
    stances = [result.stance for result in unsnarl.analyze(chat, ["stance"])]
    assert stances[0] == "neutral"
    assert stances[-4:] == ["neutral", "attack", "neutral", "attack"]


def test_a_table_comes_back_as_a_table():
    table = pd.DataFrame({"parent": [CLAIM, None], "reply": ["+1", "that's wrong"]}, index=[7, 3])
    assert unsnarl.stance(table)["stance"].to_dict() == {7: "support", 3: "attack"}


def test_pairs_keep_their_order_and_their_fields(cli, jsonl):
    pairs = [{"id": 1, "parent": CLAIM, "reply": "+1"}, {"reply": "wrong"}, {"reply": "[deleted]"}]
    rows = list(map(json.loads, cli("stance", "--pairs", jsonl(pairs)).out.splitlines()))
    assert [row["stance"] for row in rows] == ["support", "attack", None]
    assert rows[0].items() >= pairs[0].items()


def test_a_spreadsheet_goes_in_and_comes_out(cli, tmp_path):
    (tmp_path / "in.csv").write_text(f"Parent;Reply\n{CLAIM};+1\n")
    assert cli("stance", "--pairs", "in.csv", "-o", "out.csv").status == 0
    heading, row = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()
    assert heading == "parent,reply,stance,stance_scores"
    assert row.startswith(f"{CLAIM},'+1,support,")


@pytest.mark.parametrize("line", ['{"parent": "x"}', '{"reply": 3}', '{"reply": ', "[]"])
def test_a_bad_pair_is_an_error_with_its_line(cli, tmp_path, line):
    (tmp_path / "in.jsonl").write_text(f'{{"reply": "ok"}}\n\n{line}\n{{"reply": "ok"}}\n')
    (tmp_path / "out.jsonl").write_text("earlier")
    result = cli("stance", "--pairs", "in.jsonl", "-o", "out.jsonl")
    assert (result.status, "line 3" in result.err) == (1, True)
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


@pytest.mark.parametrize(
    "arguments",
    [[], ["x", "--pairs", "x"], ["--pairs", "x", "--pseudonymize"], ["x", "--threshold", "0"]],
)
def test_wrong_usage(cli, arguments):
    assert cli("stance", *arguments).status == 2


@pytest.mark.parametrize(
    ("name", "split", "floor"),
    [
        ("debagreement", "test", 53),
        ("iac", "test", 51),
        ("goemotions", "test", 60),
        ("chat-irc", "dev", 58),
    ],
)
def test_quality_floors(data, name, split, floor):
    (scores,) = unsnarl.evaluate("stance", data / "stance" / name, split=split).values()
    assert scores["macro_f1"] >= floor


def test_sides_named_in_chat_are_mostly_right(data):
    (scores,) = unsnarl.evaluate("stance", data / "stance" / "chat-irc").values()
    assert min(scores["attack_precision"], scores["support_precision"]) >= 70
