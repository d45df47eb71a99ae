"""What threads promises beyond the conformance suite."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import unsnarl
from unsnarl import Link, Message, Plan
from unsnarl.analyses.threads.memory import BLOCK, PATIENCE, ROWS

each_mode = pytest.mark.parametrize(
    "options", [{}, {"live": True}, {"method": "elsner"}], ids=["default", "live", "elsner"]
)


def links(results):
    return [result.get(Link) for result in results]


def assert_same(found, expected):
    assert [(x.parent, x.thread) for x in found] == [(x.parent, x.thread) for x in expected]
    scores = [link.parent_score for link in expected]
    assert [link.parent_score for link in found] == pytest.approx(scores, abs=1e-6)


def repeated(sample, times, **fields):
    def renamed(message, copy):
        ids = {name: getattr(message, name) for name in ("id", "reply_to", "root")}
        return replace(message, **{k: f"{copy}/{v}" for k, v in ids.items() if v}, **fields)

    return [renamed(message, copy) for copy in range(times) for message in sample]


@each_mode
def test_other_channels_and_system_rows_change_nothing(sample, options):
    channel = sample[0].channel
    alone = [message for message in sample if message.channel == channel]
    joins = [Message(id=f"j{n}", channel=channel, text="joined", system=True) for n in range(400)]
    crowded = [row for pair in zip(sample, joins, strict=False) for row in pair]
    kept = [r for r in unsnarl.threads(crowded, **options) if r.channel == channel and not r.system]
    assert_same(links(kept), links(unsnarl.threads(alone, **options)))


def test_a_long_stream_is_answered_with_bounded_delay_and_as_if_it_were_new(sample):
    """The ring of rows is overwritten on the way, which must leave no trace."""
    filler = repeated(sample, ROWS // len(sample) + 1, channel="filler")
    pipeline = Plan(["threads"]).pipeline()
    results = []
    for first in range(0, len(filler), 1000):
        results += pipeline.feed(filler[first : first + 1000])
        assert len(results) >= first - PATIENCE - BLOCK
    results += pipeline.run(sample)
    assert_same(links(results[len(filler) :]), links(unsnarl.threads(sample)))


def test_a_flood_of_system_rows_does_not_hold_results_back():
    pipeline = Plan(["threads"]).pipeline()
    joins = [Message(id=f"j{n}", text="joined", system=True) for n in range(3 * PATIENCE)]
    assert len(pipeline.feed([Message(id="0", text="hi"), *joins])) > PATIENCE


ids = st.none() | st.sampled_from("0123456789x")
odd_messages = st.lists(
    st.fixed_dictionaries(
        {
            "text": st.text(st.characters(exclude_categories=()), max_size=20)
            | st.sampled_from(["@", "ada:", "@ada @bo", "x" * 5000]),
            "author": st.none() | st.sampled_from(["ada", "bo", "", "🙂", "_", "a b"]),
            "channel": st.sampled_from([None, "a"]),
            "time": st.none() | st.datetimes(timezones=st.just(UTC), max_value=datetime.max),  # noqa: DTZ901
            "reply_to": ids,
            "root": ids,
            "system": st.booleans(),
        }
    ),
    max_size=10,
)


@each_mode
@settings(max_examples=40)
@given(odd_messages)
def test_any_messages_get_sound_links(options, fields):
    messages = [Message(id=str(n), **record) for n, record in enumerate(fields)]
    results = list(unsnarl.threads(messages, **options))
    assert [result.message for result in results] == messages
    for at, result in enumerate(results):
        assert 0 < result.parent_score <= result.thread_score <= 1
        if result.reply_to is not None:
            assert result.parent == result.reply_to
        elif result.parent_source == "inferred":
            parent = results[int(result.parent)]
            assert int(parent.id) <= at
            assert parent.channel == result.channel
            assert parent.thread == result.thread or result.root
