"""Channel health."""

from msgspec.structs import replace

import unsnarl


def health_of(messages):
    health = unsnarl.channel_health(unsnarl.route(messages))
    return health, {channel.name: channel for channel in health.channels}


def test_tidy_channels_get_keywords_and_no_advice(history, post):
    stray = post("garden", "database")
    health, channels = health_of([*history, stray])
    assert {"compost", "roses", "mulch"} & set(channels["garden"].about)
    assert next(iter(channels["garden"].fits)) == "garden"
    assert not health.overlaps
    assert not any(channel.topics for channel in health.channels)
    assert max(channel.periods[-1].drift for channel in health.channels) < 0.2
    assert [(m.id, m.position, m.suggest) for m in health.misplaced] == [
        (stray.id, 520, "database")
    ]


def test_two_channels_on_one_subject_overlap(history, post):
    twins = [post(name, "garden", n) for n in range(100) for name in ("garden", "plants")]
    twins = [replace(m, text=post("garden", seed=n).text) for n, m in enumerate(twins)]
    health, _ = health_of([*(m for m in history if m.channel != "garden"), *twins])
    assert [overlap.channels for overlap in health.overlaps] == [("garden", "plants")]


def test_a_channel_that_changes_its_subject_drifts_and_divides(history, post):
    _, channels = health_of([*history, *(post("garden", "cycling", n) for n in range(130))])
    assert channels["garden"].periods[-1].drift > 0.5
    assert [round(topic.share, 1) for topic in channels["garden"].topics] == [0.5, 0.5]


def test_two_real_channels_joined_are_split_and_single_ones_are_not(data):
    joined = {"scuba": "both", "rugbyunion": "both"}
    posts = unsnarl.read(data / "routing/reddit5/train.jsonl.gz")
    _, channels = health_of(replace(m, channel=joined.get(m.channel, m.channel)) for m in posts)
    assert [name for name, channel in channels.items() if channel.topics] == ["both"]
    words = [set(topic.words) for topic in channels["both"].topics]
    assert sorted(("rugby" in own, "diving" in own or "dive" in own) for own in words) == [
        (False, True),
        (True, False),
    ]
