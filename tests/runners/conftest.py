import random
from datetime import timedelta

import pytest
from msgspec.structs import replace

import unsnarl


@pytest.fixture
def small_partitions(monkeypatch):
    """So that a few hundred messages meet every kind of cut."""
    for name, size in {"PARTITION": 100, "ROUND": 250, "OVERLAP": 40, "WARM_UP": 40}.items():
        monkeypatch.setattr(f"unsnarl.runners.partitions.{name}", size)


@pytest.fixture(scope="session")
def make_chat(sample):
    """The sample's talk, in one busy channel and some quiet ones, with replies to any time."""

    def make(count, seed=0):
        draw, messages = random.Random(seed), []
        for number in range(count):
            channel = draw.choices("abcdef", weights=[12, 3, 2, 1, 1, 1])[0]
            earlier = [m.id for m in messages[-2000:] if m.channel == channel] or [None]
            messages.append(
                replace(
                    sample[number % len(sample)],
                    id=f"m{number}",
                    channel=channel,
                    time=sample[0].time + timedelta(seconds=20 * number),
                    reply_to=draw.choice(earlier) if draw.random() < 0.1 else None,
                    root=draw.choice([*earlier[:3], "a topic"]) if draw.random() < 0.1 else None,
                    system=draw.random() < 0.03,
                    meta={},
                )
            )
        return messages

    return make


@pytest.fixture(scope="session")
def long_export(make_chat, tmp_path_factory):
    """Long enough for several partitions of the real size."""
    path = tmp_path_factory.mktemp("export") / "long.jsonl"
    chat = make_chat(500)
    copies = (replace(m, id=f"{n}.{m.id}", time=None) for n in range(60) for m in chat)
    unsnarl.write(copies, path)
    return path
