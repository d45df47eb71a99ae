"""The router, driven message by message as a bot drives it."""

import numpy as np
import pytest
from msgspec.structs import replace

import unsnarl
from unsnarl import Channel, Message, Plan


@pytest.fixture
def router(history):
    return unsnarl.router(history)


def best(route):
    return max(route.channel_scores, key=route.channel_scores.get)


def assert_same(first, second):
    assert (first.suggest, first.left_alone) == (second.suggest, second.left_alone)
    assert first.channel_scores == pytest.approx(second.channel_scores, abs=1e-6)


def test_a_misplaced_opener_is_sent_home_with_its_reason(router, history, post):
    route = router.route(post("garden", text="my postgres replica needs a vacuum again"))
    assert route.suggest == "database"
    assert sum(route.channel_scores.values()) == pytest.approx(1)
    assert set(route.suggest_reason.words) == {"postgres", "replica", "vacuum"}
    said_there = {(m.id, m.text) for m in history if m.channel == "database"}
    assert route.suggest_reason.messages
    assert {(m.id, m.text) for m in route.suggest_reason.messages} <= said_there


@pytest.mark.parametrize(
    ("channel", "fields", "why"),
    [
        ("garden", {}, "fits"),
        ("garden", {"subject": "database", "reply_to": "m1"}, "reply"),
        ("garden", {"subject": "database", "bot": True}, "reply"),
        ("random", {"subject": "database"}, "catch-all"),
        ("garden", {"subject": "random"}, "catch-all"),
        ("garden", {"text": "postgres vacuum"}, "generic"),
        ("never-seen", {"subject": "database"}, "new channel"),
        (None, {"subject": "database"}, "new channel"),
    ],
)
def test_what_is_left_alone_says_why(router, post, channel, fields, why):
    route = router.route(post(channel, **fields))
    assert (route.suggest, route.left_alone) == (None, why)


@pytest.mark.parametrize(
    "text", ["", "thanks so much everyone!", "zqxv wkjq vvqz", "🙂 ???", "\ud83d"]
)
def test_a_message_with_no_known_subject_gets_no_suggestion(router, post, text):
    for channel in router.channels:
        assert router.route(post(channel, "garden", text=text)).suggest is None


def test_one_channel_and_an_empty_one_give_no_suggestion(history, post):
    garden = [m for m in history if m.channel == "garden"]
    assert unsnarl.router(garden).route(post("garden", "database")).channel_scores == {"garden": 1}
    assert unsnarl.router().route(post("garden")).channel_scores == {}
    router = unsnarl.router(history, descriptions={"empty": None})
    assert router.route(post("empty", "database")).suggest is None


def test_too_little_history_suggests_nothing_and_says_so(history, post):
    router = unsnarl.router(history[:120])
    assert router.route(post("garden", "database")).left_alone == "too little history"
    assert 0 < router.openers_missing < 200
    assert unsnarl.router(history[:120], budget=0.1).route(post("garden", "database")).suggest


def test_scores_ignore_a_messages_own_channel_and_author(router, post):
    message = post("garden", "cycling")
    elsewhere = replace(message, channel="database", author="person3", reply_to="m1")
    assert router.route(message).channel_scores == router.route(elsewhere).channel_scores


def test_descriptions_start_a_channel_and_its_messages_take_over(post):
    about = {"a": "vegetables and flowers", "b": Channel(keywords=("bicycle", "tyres", "brakes"))}
    router = unsnarl.router(descriptions=about)
    assert best(router.route(post(None, "garden"))) == "a"
    assert best(router.route(post(None, "cycling"))) == "b"
    swapped = {"a": "cycling", "b": "garden"}
    router.learn(post(name, subject, n) for n in range(60) for name, subject in swapped.items())
    assert best(router.route(post(None, "garden"))) == "b"


def test_earlier_keywords_count_for_more():
    router = unsnarl.router(descriptions={"a": ["violin", "kayak"], "b": ["kayak", "violin"]})
    assert best(router.route(Message(id="1", text="which kayak should I buy"))) == "b"


def test_it_belongs_here_stops_the_nudges(router, post):
    message = post("garden", text="my postgres replica needs a vacuum again")
    before = router.route(message).channel_scores["garden"]
    for _ in range(20):
        router.belongs(message)
    after = router.route(message)
    assert after.suggest is None
    assert after.channel_scores["garden"] > before


def test_a_channel_can_be_made_quiet(router, post):
    router.describe("garden", Channel(sensitivity=0))
    assert router.route(post("garden", "database")).suggest is None
    assert router.route(post("cycling", "database")).suggest == "database"


def test_a_forgotten_message_is_never_quoted(router, post):
    message = post("garden", "database")
    quoted = {m.id for m in router.explain(message, "database").messages}
    router.forget(quoted)
    assert quoted
    assert not quoted & {m.id for m in router.explain(message, "database").messages}


def test_a_router_rebuilt_from_its_messages_is_the_same(history, post):
    running, rebuilt = unsnarl.router(), unsnarl.router()
    for message in history:
        running.route(message)
        running.learn([message])
    rebuilt.learn(history)
    message = post("garden", "database")
    assert_same(running.route(message), rebuilt.route(message))


def test_later_messages_change_no_result(sample):
    plan = Plan(["routing"], budget=0.2)
    whole, start = (plan.pipeline().run(chat) for chat in (sample, sample[:203]))
    for first, second in zip(whole, start, strict=False):
        assert_same(first, second)


@pytest.mark.parametrize("budget", [0.01, 0.05])
def test_false_nudges_stay_within_the_budget_where_people_stray(post, budget):
    random, names = np.random.default_rng(0), ["database", "garden", "cycling"]
    pairs = [
        (a, a if random.random() < 0.85 else b) for a, b in random.choice(names, (3000, 2)).tolist()
    ]
    chat = [post(channel, subject, seed) for seed, (channel, subject) in enumerate(pairs)]
    results = list(unsnarl.route(chat, budget=budget))[1000:]
    assert 0 < np.mean([result.suggest is not None for result in results]) <= 1.5 * budget


def test_routing_by_descriptions_alone_quotes_nothing(history, post):
    router = unsnarl.router(descriptions={"database": ["postgres", "replica", "sql"]})
    router.learns_words = False
    router.learn(history)
    route = router.route(post("garden", text="my postgres replica needs a vacuum again"))
    assert (route.suggest, route.suggest_reason.messages) == ("database", ())


def test_channels_past_the_limit_are_left_alone_and_the_receipt_says_so(history, post):
    described = dict.fromkeys(["database", "garden", *(f"team-{n}" for n in range(2000))])
    chat = [post("cycling", "database"), post("garden", "database"), post("garden")]
    receipt = unsnarl.Receipt()
    options = {"descriptions": described, "budget": 0.1, "receipt": receipt}
    results = list(unsnarl.route(chat, history=history, **options))
    assert [r.left_alone or r.suggest for r in results] == ["too many channels", "database", "fits"]
    assert len(results[0].channel_scores) == 256
    assert "only the first 256 channels" in receipt.notes[-1]
    assert unsnarl.channel_health(results).beyond_limit == 1
