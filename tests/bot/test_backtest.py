"""The policy, through `unsnarl bot backtest`."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

import unsnarl
from unsnarl import Message
from unsnarl.bot import memory, policy

from .town import ON_CYCLING, ON_DATABASES, ON_GARDENS, history

START = datetime(2024, 3, 5, 9, tzinfo=UTC)


def post(id, text=ON_DATABASES, hours=0, **fields):
    usual = {"channel": "garden", "author": f"author of {id}"}
    return Message(id=id, text=text, time=START + timedelta(hours=hours), **usual | fields)


@pytest.fixture
def backtest(cli):
    def run(messages, *options):
        unsnarl.write(history(START), "history.jsonl")
        unsnarl.write(messages, "chat.jsonl")
        result = cli(
            "bot", "backtest", "chat.jsonl", "--history=history.jsonl", "-o", "-", *options
        )
        assert result.status == 0, result.err
        result.nudges = {row["id"]: row for row in map(json.loads, result.out.splitlines())}
        return result

    return run


def test_only_a_persons_misplaced_opener_is_nudged(backtest):
    result = backtest(
        [
            post("fits", ON_GARDENS),
            post("reply", hours=1, reply_to="fits"),
            post("in a thread", hours=2, root="fits"),
            post("addressed", f"author of fits: {ON_DATABASES}", hours=2.01, author="ada"),
            post("bot", hours=30, bot=True),
            post("edited", hours=60, meta={"edited": "2024-03-08T00:00:00Z"}),
            post("generic", "good morning everyone, thanks!", hours=90),
            post("misplaced", ON_CYCLING, hours=120),
        ]
    )
    assert list(result.nudges) == ["misplaced"]
    assert result.nudges["misplaced"]["suggest"] == "cycling"
    assert "derailleur" in result.nudges["misplaced"]["words"]
    assert "1 in #garden to #cycling" in result.err


def test_the_cool_down_and_the_cap_run_on_message_time(backtest):
    chat = [
        post("first", author="ada"),
        post("too soon", ON_GARDENS, hours=8, author="ada", channel="cycling"),
        post("over the cap", ON_CYCLING, hours=16),
        post("next day", ON_GARDENS, hours=33, author="ada", channel="database"),
    ]
    result = backtest(chat, "--channel-cap=1")
    assert list(result.nudges) == ["first", "next day"]
    assert "Withheld 2 more" in result.err
    assert len(backtest(chat, "--cool-down=0").nudges) == 4


def test_a_repeated_question_is_pointed_to_its_answer(backtest, monkeypatch):
    # So small that the older half is dropped between the answer and the repeat.
    monkeypatch.setattr(memory, "KEPT", 142)
    review = "hi all, can someone review my pruning plan for the roses at https://example.org/"
    nudges = backtest(
        [
            post("asked", ON_GARDENS),
            post("answer", "try spraying them with soapy water", hours=0.1, reply_to="asked"),
            post("review", f"{review}1", hours=30),
            post("reviewed", "you should cut lower than that", hours=30.1, reply_to="review"),
            post("another review", f"{review}2", hours=60),
            post("again", ON_GARDENS.replace("hi, does anyone know", "any idea"), hours=90),
            post("by the asker", ON_GARDENS, hours=120, author="author of asked"),
        ]
    ).nudges
    assert [(id, n["suggest"], n["asked_before"], n["answer"]) for id, n in nudges.items()] == [
        ("again", None, "asked", "answer")
    ]


def test_pseudonyms_hold_in_the_nudges(backtest):
    text = f"{ON_DATABASES} Write to lovelace@example.org"
    result = backtest([post("1", text, author="lovelace")], "--pseudonymize")
    assert [nudge["suggest"] for nudge in result.nudges.values()] == ["database"]
    assert "lovelace" not in result.out


def test_with_no_history_it_says_what_it_lacks(cli):
    unsnarl.write([post("1")], "chat.jsonl")
    result = cli("bot", "backtest", "chat.jsonl")
    assert (result.status, result.out) == (0, "")
    assert "--history" in result.err
    assert cli("bot", "backtest", "absent.jsonl").status == 1
    assert cli("bot", "backtest", "chat.jsonl", "--channel-cap=0").status == 2


def test_the_size_of_a_batch_changes_no_advice():
    chat = [replace(m, time=START + timedelta(days=n)) for n, m in enumerate(history(START))]
    for at, text in ((200, ON_CYCLING), (241, ON_DATABASES), (279, ON_GARDENS)):
        chat[at] = replace(chat[at], text=text)

    def advice(size):
        own = policy.Policy(policy.plan())
        batches = (chat[at : at + size] for at in range(0, len(chat), size))
        return [each for batch in batches for each in own.hear(batch, [True] * len(batch))]

    assert advice(7) == advice(1000) != []


def test_by_descriptions_alone_nothing_that_people_say_is_learned():
    def places(learns_words):
        own = policy.Policy(policy.plan(), learns_words=learns_words)
        own.learn([replace(m, text=f"{m.text} {m.channel[::-1]}") for m in history(START)])
        own.settle()
        return [name for name, _ in own.places_for("nedrag", ["garden", "cycling"])]

    assert (places(True), places(False)) == (["garden"], [])
