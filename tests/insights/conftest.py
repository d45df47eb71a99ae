from datetime import UTC, datetime, timedelta

import pytest

from unsnarl.types import Analyzed, Link, Message


class Chat(list):
    """Results with known links, written one message at a time."""

    clock = datetime(2024, 3, 5, 9, tzinfo=UTC)

    def say(self, author, text, *, to=None, minutes=1, **fields):
        self.clock += timedelta(minutes=minutes)
        fields = {"channel": to.channel if to else "help", "time": self.clock, **fields}
        message = Message(id=str(len(self)), author=author, text=text, **fields)
        thread = message.root or (to.thread if to else message.id)
        link = Link(to.id if to else message.id, thread, 0.8, 0.9, "inferred")
        self.append(Analyzed(message, (link,)))
        return self[-1]

    def chatter(self, count):
        for _ in range(count):
            self.say("zed", "la la")


@pytest.fixture(scope="session")
def new_chat():
    return Chat


@pytest.fixture
def chat():
    return Chat()
