"""The running bot with its store, on a platform that only takes notes, and a clock that we set."""

import asyncio
import itertools
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import pytest

import unsnarl
from unsnarl import Message
from unsnarl.bot import events, service
from unsnarl.bot.notes import Place
from unsnarl.bot.workspace import Options, Workspace
from unsnarl.errors import PlatformError, StoreError
from unsnarl.store.bots import journal
from unsnarl.store.database import Database

from .town import (
    ON_CYCLING,
    ON_DATABASES,
    ON_GARDENS,
    ON_PAYROLL,
    PRIVATE,
    SUBJECTS,
    chatter,
    history,
)
from .worlds.base import ADMIN, background_loop

PLACES = [Place(name.upper(), name) for name in SUBJECTS]


class Town:
    def __init__(self, run, database):
        self._run, self.database, self._ids = run, database, itertools.count()
        self.now, self.nudged, self.posted = datetime(2024, 3, 5, 9, tzinfo=UTC), [], []
        self._running = None
        self.restart(history(self.now))

    def restart(self, earlier=()):
        async def start():
            self._running = asyncio.create_task(self.bot.run())

        self.close()
        workspace = Workspace(self.database, "town", Options(now=lambda: self.now), earlier)
        self.bot = service.Bot(workspace, self)
        self.bot.put(events.Joined(PLACES))
        self._run(start())

    def close(self):
        async def stop():
            self._running.cancel()
            await asyncio.wait([self._running])

        if self._running:
            self._run(stop())

    def send(self, *sent):
        async def put():
            for event in sent:
                self.bot.put(event)
            await self.bot.idle()

        self._run(put())

    def wait(self, **period):
        self.now += timedelta(**period)
        self.send(service.Tick())

    def say(self, person, channel, text, late=0, **fields):
        """Hours after the last message, so that it is plainly a new conversation."""
        self.now += timedelta(hours=3)
        fields |= {"id": f"new{next(self._ids)}", "time": self.now - timedelta(minutes=late)}
        message = Message(author=person, channel=channel.upper(), text=text, **fields)
        self.send(events.Heard(message))
        return message

    def command(self, person, text, channel=None):
        async def reply(note):
            replies.append("\n".join(note.rendered()))

        replies = []
        self.send(events.Asked(text, person, person == ADMIN, channel, reply))
        return replies.pop()

    def press(self, person, label):
        return self.command(person, dict(self.nudged[-1][1].buttons)[label])

    def stored(self):
        files = self.database.file.parent.glob("store.sqlite*")
        return b"".join(path.read_bytes() for path in files if path.is_file())

    # The platform.

    async def listen(self, inbox):
        await asyncio.Future()

    async def visible_to(self, person):
        return [place.id for place in PLACES if place.name != PRIVATE or person == ADMIN]

    async def may_repost(self, source, target):
        return source != PRIVATE.upper()

    async def nudge(self, channel, message, note, code):
        self.nudged.append((message.author, note))

    async def post(self, channel, note):
        self.posted.append((channel, "\n".join(note.rendered())))


@pytest.fixture
def town():
    with ExitStack() as stack:
        database = stack.enter_context(closing(Database(None, create=True)))
        town = stack.enter_context(closing(Town(stack.enter_context(background_loop()), database)))
        town.command(ADMIN, "on")
        yield town


def people(town):
    return [person for person, _ in town.nudged]


def test_late_backfilled_muted_and_paused_messages_are_left_alone(town):
    town.say("late", "garden", ON_DATABASES, late=6)
    past = Message(id="past", channel="CYCLING", time=town.now, author="past", text=ON_GARDENS)
    town.send(events.Backfilled([past]), events.Heard(past))
    town.command("muted", "mute")
    town.say("muted", "cycling", ON_DATABASES)
    town.command(ADMIN, "pause")
    town.say("paused", "database", ON_CYCLING)
    town.command(ADMIN, "resume")
    town.command(ADMIN, "sensitivity #database off")
    town.say("insensitive", "database", ON_GARDENS)
    assert people(town) == []
    town.command("muted", "unmute")
    town.say("muted", "garden", ON_CYCLING, late=4)
    assert people(town) == ["muted"]


def test_a_restart_forgets_neither_a_nudge_nor_a_cool_down(town):
    said = town.say("ada", "garden", ON_DATABASES)
    town.restart()
    town.send(events.Heard(said), events.Deleted([said.id]))
    town.restart()
    town.say("ada", "garden", ON_CYCLING)
    assert people(town) == ["ada"]
    town.wait(days=1)
    town.say("ada", "cycling", ON_GARDENS)
    assert people(town) == ["ada", "ada"]


def test_only_the_author_or_an_admin_answers_and_only_once(town):
    said = town.say("ada", "garden", ON_DATABASES)
    town.send(events.Edited(said.id, "not by ada", "bo"), events.Edited(said.id, "second thoughts"))
    assert "Only the message's author" in town.press("bo", "Move it")
    assert "no such nudge" in town.command("ada", "move \0")
    assert "Reposted" in town.press(ADMIN, "Move it")
    assert "already" in town.press("ada", "Move it")
    assert town.posted == [("DATABASE", "ada wrote in #garden\nsecond thoughts")]
    assert people(town) == ["ada"]


@pytest.mark.parametrize("is_answered", [True, False])
def test_it_belongs_here_is_learned_for_good(town, is_answered):
    town.say("ada", "garden", ON_DATABASES)
    if is_answered:
        town.press("ada", "It belongs here")
    town.restart(chatter("garden", town.now + timedelta(minutes=1)))
    town.say("bo", "garden", ON_DATABASES.replace("does anyone know", "any idea"))
    assert people(town) == (["ada"] if is_answered else ["ada", "bo"])


def test_a_private_channel_is_never_revealed_or_reposted(town):
    asked = town.say(ADMIN, PRIVATE, ON_PAYROLL)
    town.say("clerk", PRIVATE, "you should ask the accountant", reply_to=asked.id)
    town.say(ADMIN, PRIVATE, "hi, does anyone know when the pension scheme changes its provider?")
    town.say("ada", "garden", ON_PAYROLL)
    assert people(town) == []
    for command in ("catch me up", "unanswered", f"where should I ask {ON_PAYROLL}", "status"):
        assert PRIVATE not in town.command("ada", command)
    assert "provider" in town.command(ADMIN, "unanswered questions")
    assert town.command("ada", f"catch up #{PRIVATE}") == town.command("ada", "catch up #absent")

    town.say(ADMIN, PRIVATE, ON_CYCLING)
    buttons = dict(town.nudged[0][1].buttons)
    assert "Move it" not in buttons
    assert "may not repost" in town.command(
        ADMIN, buttons["It belongs here"].replace("stay", "move")
    )
    assert town.posted == []


def test_messages_of_one_time_keep_their_order(town, kept):
    facts = {"channel": "GARDEN", "time": town.now, "author": "ada"}
    said = [Message(id=f"same{n}", text=f"line {n}", **facts) for n in range(20)]
    town.send(events.Backfilled(said[:10]))
    for message in said[10:]:
        town.send(events.Heard(message))
    assert kept()[-20:] == [message.text for message in said]


def test_an_earlier_answer_is_quoted_until_it_is_deleted(town):
    asked = town.say("ada", "garden", ON_GARDENS)
    answer = town.say("bo", "garden", "try spraying them with soapy water", reply_to=asked.id)
    town.wait(days=2)
    town.say("cy", "garden", ON_GARDENS)
    assert "bo replied: try spraying" in town.nudged[0][1].rendered()[2]
    town.send(events.Deleted([answer.id]), events.Heard(answer))
    town.wait(minutes=1)
    town.say("di", "garden", ON_GARDENS)
    assert people(town) == ["cy"]
    town.database.close()
    assert b"soapy" not in town.stored()


def test_catching_up_unanswered_questions_and_the_digest(town):
    assert "daily at 8:00" in town.command(ADMIN, "digest #garden 8")
    asked = town.say("ada", "garden", ON_GARDENS)
    town.say("bo", "garden", "try spraying them with soapy water", reply_to=asked.id)
    town.say("cy", "cycling", ON_CYCLING)
    town.say(ADMIN, PRIVATE, ON_PAYROLL)
    summary = town.command("di", "Catch me up", "GARDEN").splitlines()[1:]
    assert len(summary) == 1
    assert "aphids" in summary[0].lower()
    assert "(2 messages; ada, bo)" in summary[0]
    assert town.command("di", "unanswered #cycling").splitlines()[1].startswith("• #cycling")

    town.wait(hours=12)
    town.restart()
    town.wait(hours=1)
    ((channel, digest),) = town.posted
    assert (channel, digest.splitlines()[1:]) == ("GARDEN", [f"• #cycling cy: {ON_CYCLING}"])


def test_only_admins_change_settings(town):
    for command in (
        "on",
        "shadow",
        "pause",
        "resume",
        "sensitivity high",
        "keywords #garden x",
        "digest off",
    ):
        assert "Only an admin" in town.command("ada", command)
    assert "sensitivity" not in town.command("ada", "help")
    assert "one of off, low" in town.command(ADMIN, "sensitivity 11")
    assert "from 0 to 23" in town.command(ADMIN, "digest #garden 99")
    town.command(ADMIN, "sensitivity high")
    assert "#cycling" not in town.command("ada", "where do I ask about velodrome zorblax")
    town.command(ADMIN, "keywords #cycling zorblax, track racing")
    assert "Try #cycling" in town.command("ada", "where do I ask about zorblax")
    town.restart()
    assert "On. Sensitivity is high" in town.command("ada", "status")
    assert "zorblax, track racing" in town.command(ADMIN, "keywords #cycling")


def test_nothing_outlasts_the_retention_limit(town):
    town.say("ada", "garden", ON_DATABASES)
    town.wait(days=91)
    assert "Messages: 0," in town.command("ada", "status")
    assert "no such nudge" in town.press("ada", "Move it")
    town.database.close()
    assert b"postgres" not in town.stored()


def test_forget_reaches_a_running_bot(town, cli):
    town.say("lovelace", "garden", f"{ON_DATABASES} zorblax")
    assert "1 message" in cli("forget", "--person", "lovelace", "--dry-run").err
    assert "lovelace" in town.command("bo", "catch me up")
    assert cli("forget", "--person", "lovelace").status == 0
    assert cli("forget", "--channel", "cycling").status == 0
    town.say("lovelace", "garden", "zorblax again")
    town.say("bo", "garden", ON_CYCLING.replace("bike derailleur", "shifter"))
    assert "lovelace" not in town.command("bo", "catch me up")
    assert "cycling" not in town.command("bo", f"where {ON_CYCLING}")
    for gone in (b"lovelace", b"zorblax", b"derailleur", b'"cycling"'):
        assert gone not in town.stored()
    with unsnarl.Store() as store:
        assert store.forget(before=town.now) == 210


def test_failures_lose_no_message(town, monkeypatch, caplog):
    async def refuse(*_):
        raise PlatformError("It is down.")

    def full_once(*_):
        monkeypatch.setattr(journal, "add", add)
        raise StoreError("The disk is full.")

    add = journal.add
    monkeypatch.setattr(service, "_PAUSE", 0)
    monkeypatch.setattr(journal, "add", full_once)
    town.say("ada", "garden", ON_DATABASES)
    with monkeypatch.context() as patch:
        patch.setattr(town, "post", refuse)
        assert "did not work" in town.press("ada", "Move it")
    assert "Reposted" in town.press("ada", "Move it")
    assert [record.levelname for record in caplog.records].count("ERROR") == 2
