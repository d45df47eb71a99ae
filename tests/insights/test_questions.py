import gc
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

import unsnarl
from unsnarl.insights import Ledger, questions, select
from unsnarl.insights.room import Case
from unsnarl.types import Analyzed, Link, Message

QUESTION = "How do I rotate the webhook signing key?"


def statuses(chat):
    """The status of each question by id, once the export has gone on for long enough."""
    chat.say("zed", "la la", channel="elsewhere", minutes=2 * 24 * 60)
    return {question.asked.id: question.status for question in questions(chat)}


@pytest.mark.parametrize(
    "text",
    [
        QUESTION,
        "anyone know a decent pdf editor",
        "my printer stopped working after the upgrade",
        "I can't log in to the billing portal",
        "подскажите, как настроить прокси",
        "после обновления не запускается сервер",
        "¿Dónde están los registros del servidor?",
        "如何安装驱动？需要重启吗？",
    ],
)
def test_requests_for_help_are_questions_with_or_without_the_mark(chat, text):
    chat.say("ada", text)
    assert statuses(chat) == {"0": "unanswered"}


@pytest.mark.parametrize(
    "text",
    [
        "morning all, how was your weekend?",
        "anyone up for lunch?",
        "deploying on a Friday, what could possibly go wrong?",
        "anyone?",
        "can someone help me?",
        "release notes: https://example.org/notes?version=2",
        "merged\n```\nlet port = config.port()?;\n```",
        "всем привет, как дела?",
    ],
)
def test_small_talk_and_stray_marks_are_not_questions(chat, text):
    chat.say("ada", text)
    assert statuses(chat) == {}


@pytest.mark.parametrize(
    ("author", "text", "fields"),
    [
        ("helper", "Have you read the FAQ?", {"bot": True}),
        ("bo", "same here", {}),
        ("bo", "+1", {}),
        ("bo", "I have the same problem, any ideas?", {}),
        ("bo", "у меня та же проблема", {}),
        ("bo", "no idea, sorry", {}),
        ("ada", "it is version 2.1, by the way", {}),
        ("ada", "thanks", {}),
    ],
)
def test_some_replies_are_not_answers(chat, author, text, fields):
    chat.say(author, text, to=chat.say("ada", QUESTION), **fields)
    assert statuses(chat) == {"0": "unanswered"}


def test_the_first_answer_and_its_delay(chat):
    asked = chat.say("ada", QUESTION, reactions={"👀": 2})
    chat.say("cy", "me too", to=asked)
    answer = chat.say(
        "bo", "same problem here, I had to recreate the endpoint", to=asked, minutes=9
    )
    chat.say("di", "or use the settings page", to=asked)
    (question,) = questions(chat)
    assert (question.status, question.answer) == ("answered", answer)
    assert (question.wait, question.asked.reactions) == (timedelta(minutes=10), {"👀": 2})


def test_a_helpers_question_is_not_a_new_one(chat):
    chat.say("bo", "Which version of the gateway do you run?", to=chat.say("ada", QUESTION))
    assert statuses(chat) == {"0": "answered"}


@pytest.mark.parametrize(
    ("afterwards", "status"),
    [
        (["that worked"], "solved"),
        (["thanks!"], "solved"),
        (["спасибо, заработало"], "solved"),
        (["thanks, I'll try that"], "answered"),
        (["thanks, but it didn't help"], "answered"),
        (["не помогло"], "answered"),
        (["that worked", "no, it still fails"], "answered"),
    ],
)
def test_only_the_asker_says_that_it_is_solved(chat, afterwards, status):
    answer = chat.say("bo", "Use the settings page", to=chat.say("ada", QUESTION))
    chat.say("cy", "that worked, thanks", to=answer)
    for text in afterwards:
        chat.say("ada", text, to=answer)
    assert statuses(chat) == {"0": status}


def test_an_asker_may_solve_it_alone_or_tick_it(chat):
    chat.say("ada", "never mind, figured it out", to=chat.say("ada", QUESTION))
    chat.say("bo", "Where is the audit log?", reactions={"white_check_mark": 1})
    assert statuses(chat) == {"0": "solved", "2": "solved"}


def test_bumps_and_repeats_are_one_question(chat):
    chat.say("ada", QUESTION)
    chat.say("ada", "anyone?", minutes=10)
    again = chat.say("ada", "so, how can I rotate a signing key for webhooks?", minutes=60)
    answer = chat.say("bo", "Use the settings page", to=again)
    (question,) = questions(chat)
    assert (question.asked.id, question.bumps, question.answer) == ("0", 2, answer)


def test_the_question_is_the_line_that_states_the_matter(chat):
    hello = chat.say("ada", "can someone help me?")
    go_on = chat.say("bo", "go ahead", to=hello)
    chat.say("ada", "the webhook signature is rejected", to=go_on)
    story = chat.say("cy", "The nightly backup wrote an empty archive")
    chat.say("cy", "any ideas?", to=story)
    assert statuses(chat) == {"2": "unanswered", "3": "unanswered"}


def test_wording_overrules_a_wrong_link(chat):
    first = chat.say("ada", QUESTION)
    chat.say("cy", "Hi, does anyone know where the invoices are kept?", to=first)
    chat.say("bo", "ada: use the settings page")
    assert statuses(chat) == {"0": "answered", "1": "unanswered"}


def test_an_answer_counts_however_late(chat):
    asked = chat.say("ada", QUESTION)
    for number in range(500):
        chat.say(f"guest{number}", "la la")
    chat.say("bo", "Use the settings page", to=asked, minutes=60 * 24 * 90)
    assert statuses(chat) == {"0": "answered"}


def test_silence_means_nothing_until_time_or_traffic_has_passed(chat):
    chat.say("ada", QUESTION)
    assert [(each.status, each.reason) for each in questions(chat)] == [("unknown", "too recent")]
    chat.chatter(50)
    assert [each.status for each in questions(chat)] == ["unanswered"]


def test_a_thread_that_was_not_exported_is_unknown(chat):
    chat.say("ada", QUESTION, root="0", meta={"reply_count": 3})
    whole = chat.say("cy", "Where is the audit log?", root="1", meta={"reply_count": 1})
    chat.say("helper", "See the FAQ", to=whole, root="1", bot=True)
    assert statuses(chat) == {"0": "unknown", "1": "unanswered"}
    assert next(questions(chat)).reason == "thread not exported"


def test_cutting_a_period_does_not_make_a_question_too_recent(chat):
    asked = chat.say("ada", QUESTION)
    assert statuses(chat) == {"0": "unanswered"}
    cut = list(select(chat, None, asked.time + timedelta(minutes=1)))
    assert (len(cut), [each.status for each in questions(cut)]) == (1, ["unanswered"])


def test_questions_need_no_authors_or_times(chat):
    bare = {"channel": None, "time": None}
    chat.say(None, "Use the settings page", to=chat.say(None, QUESTION, **bare), **bare)
    assert [(each.status, each.wait) for each in questions(chat)] == [("answered", None)]


LINES = st.sampled_from([QUESTION, "anyone?", "thanks", "ada: try this", "same here"]) | st.text()


@given(
    rows=st.lists(st.tuples(st.sampled_from(["ada", "bo"]), LINES, st.booleans(), st.booleans()))
)
def test_an_answer_is_a_later_message_by_another_person(new_chat, rows):
    chat = new_chat()
    for author, text, is_reply, bot in rows:
        chat.say(author, text, to=chat[-1] if chat and is_reply else None, bot=bot)
    found = list(questions(chat))
    assert len({question.asked.id for question in found}) == len(found)
    for question in found:
        asked, answer = question.asked, question.answer
        assert not asked.bot
        if answer:
            assert (answer.author != asked.author, answer.time > asked.time) == (True, True)
            assert not answer.bot
        else:
            assert question.status != "answered"


@pytest.mark.parametrize(
    "text",
    [
        "What if, instead of the key, you store its hash?",
        "have you tried the staging endpoint?",
        "anyone needing any help with webhooks",
        "looks like I need to rebuild the parser",
    ],
)
def test_advice_and_offers_are_not_questions(chat, text):
    chat.say("ada", text)
    assert statuses(chat) == {}


@pytest.mark.parametrize("text", ["the problem was an old client", "@bo thanks", "this fixes it"])
def test_an_asker_can_close_a_question_that_shows_no_reply(chat, text):
    chat.say("ada", text, to=chat.say("ada", QUESTION), minutes=20)
    assert statuses(chat) == {"0": "solved"}


def test_a_reply_that_was_linked_to_the_next_question_counts_for_its_own(chat):
    chat.say("ada", QUESTION)
    later = chat.say("bo", "is there a dark theme for the dashboard?")
    chat.say("cy", "the signing key of a webhook is under settings", to=later)
    assert statuses(chat)["0"] == "answered"


def test_a_question_spread_over_several_lines_is_given_whole(chat):
    first = chat.say("ada", "the export job stops at the invoices table")
    chat.say("ada", "does anyone know why?", to=first)
    chat.say("ada", "it began with version 4.2 of the exporter", to=first)
    chat.say("ada", "anyone?", to=first, minutes=30)
    (question,) = questions(chat)
    assert question.text.splitlines() == [message.text for message in chat[:3]]


@pytest.mark.parametrize("in_memory", [1, 7, 40])
def test_questions_that_wait_on_disk_end_as_those_in_memory_do(sample, in_memory, monkeypatch):
    monkeypatch.setattr("unsnarl.insights.room._REMEMBERED", 3)
    results = list(unsnarl.threads(sample))

    def outcomes(ledger):
        assert list(ledger.watch(results)) == results
        return list(ledger.outcomes())

    assert outcomes(Ledger(in_memory)) == outcomes(Ledger())


def test_memory_does_not_grow_with_the_questions():
    def held_after(count):
        asked = (
            Analyzed(
                Message(id=str(n), author=f"person{n}", text=f"is tool{n} on os{n}?"),
                (Link(str(n), str(n), 1.0, 1.0, "recorded"),),
            )
            for n in range(count)
        )
        ledger = Ledger(in_memory=100)
        assert sum(1 for _ in ledger.watch(asked)) == count
        held = sum(isinstance(each, Case) for each in gc.get_objects())
        assert sum(1 for _ in ledger.outcomes()) == count
        return held

    assert held_after(3000) <= held_after(1000) < 1000
