"""IRC's channels and commands. The bot speaks by NOTICE and never answers one."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from unsnarl.bot.events import Asked, CaughtUp, Heard, Inbox, Joined
from unsnarl.bot.notes import Note, Place, inert, slug
from unsnarl.bot.platforms.irc.session import Network, Session
from unsnarl.errors import PlatformError
from unsnarl.formats.ids import digest
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

#: Of a line's 512 bytes, the server needs the rest for our name and the target's.
_LINE_BYTES, _LINES = 350, 2
_LONGEST_PAUSE = 300
_CHANNEL_MODES = 324
#: The replies that refuse a JOIN.
_KEPT_OUT = (403, 405, 470, 471, 473, 474, 475, 477, 489)
#: Secret, private, by invitation, with a key, and for operators.
_CLOSED = frozenset("spikO")
_FORMATTING = re.compile(r"\x03\d{0,2}(?:,\d{1,2})?|[\x02\x0f\x11\x16\x1d-\x1f]")


class Irc:
    """A person is a nick. An admin is an account, which only the server can vouch for."""

    def __init__(self, network: Network, admins: Collection[str] = ()) -> None:
        self._network, self._admins = network, {account.lower() for account in admins}
        self._session = Session(network, self._watch)
        #: The channels whose modes are known.
        self._joined: set[str] = set()
        self._channels_changed = asyncio.Event()

    async def open(self) -> str:
        await self._connect()
        return f"irc:{self._network.host.lower()}"

    async def listen(self, inbox: Inbox) -> None:
        self._inbox, pause = inbox, 0
        announcing = asyncio.create_task(self._announce_channels())
        try:
            while True:
                began = time.monotonic()
                try:
                    if self._session.ended.is_set():
                        await self._connect()
                    await self._session.send(*(("JOIN", name) for name in self._network.channels))
                    await self._session.ended.wait()
                    log.warning("Dropped  by the server; connecting again")
                except (PlatformError, OSError) as error:
                    log.error("Failed   %s", error)
                    await self.close()
                # Networks ban a client that keeps coming straight back after being thrown out.
                is_steady = time.monotonic() - began > _LONGEST_PAUSE
                pause = 1 if is_steady else min(2 * pause or 1, _LONGEST_PAUSE)
                await asyncio.sleep(pause)
        finally:
            announcing.cancel()

    async def close(self) -> None:
        await self._session.close()

    async def visible_to(self, person: str) -> Collection[str]:
        visible = set(filter(self._is_open, self._joined))
        if visible != self._joined:
            # Each name may follow a sign of rank.
            own = (await self._session.look_up(person)).get("channels", ())
            visible |= {self._session.normalize(name.lstrip("~@%+")) for name in own}
        return visible

    async def may_repost(self, source: str, target: str) -> bool:
        return self._is_open(source)

    async def nudge(self, channel: str, message: Message, note: Note, code: str) -> None:
        await self.post(message.author or "", note)

    async def post(self, channel: str, note: Note) -> None:
        lines = note.rendered(place=lambda place: inert(place.id))
        if note.buttons:
            asking = f"/msg {self._session.nickname}"
            lines.append(" · ".join(f"{label}: {asking} {text}" for label, text in note.buttons))
        pieces = (piece for line in lines for piece in _pieces(line))
        await self._session.send(*(("NOTICE", channel, piece) for piece in pieces))

    async def _connect(self) -> None:
        self._session, self._joined = Session(self._network, self._watch), set()
        await self._session.sign_in()

    def _is_open(self, channel: str) -> bool:
        if channel not in self._joined or channel not in self._session.channels:
            return False
        modes = self._session.channels[channel]["modes"]
        return not any(modes.get(mode) for mode in _CLOSED)

    async def _announce_channels(self) -> None:
        """Joins come a second apart, and each announcement has the bot read its journal again."""
        while await self._channels_changed.wait():
            self._channels_changed.clear()
            if not set(map(self._session.normalize, self._network.channels)) <= self._joined:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._channels_changed.wait(), 3)
                    continue
            known = self._session.channels
            topics = {name: known[name]["topic"] or "" for name in self._joined if name in known}
            self._inbox.put(Joined([Place(n, slug(n), _plain(t)) for n, t in topics.items()]))
            self._inbox.put(CaughtUp())

    async def _watch(self, line: Any) -> None:
        session = self._session
        if line.command == "PRIVMSG" and hasattr(self, "_inbox"):
            await self._hear(line)
        elif line.command == _CHANNEL_MODES:  # pydle asks for them on joining.
            self._joined.add(session.normalize(line.params[1]))
            self._channels_changed.set()
        elif line.command == "TOPIC":
            self._channels_changed.set()
        elif line.command == "KICK" and session.is_same_nick(line.params[1], session.nickname):
            self._joined.discard(session.normalize(line.params[0]))
            self._channels_changed.set()
        elif line.command in _KEPT_OUT:
            log.error("Failed   The server keeps the bot out of %s.", inert(line.params[1]))

    async def _hear(self, line: Any) -> None:
        session, (target, text), tags = self._session, line.params, line.tags
        nick = line.source.partition("!")[0]
        if text.startswith("\x01") or session.is_same_nick(nick, session.nickname):
            return
        channel = session.normalize(target) if session.is_channel(target) else None
        text, person, sent = _plain(text), session.normalize(nick), _time(tags.get("time"))
        called = re.match(rf"{re.escape(session.nickname)}[:,] *", text, re.IGNORECASE)
        if channel and not called:
            # A bouncer that replays a line gives it its first time, and so the same id.
            id = tags.get("msgid") or digest(
                channel, nick, text, tags.get("time") or secrets.token_hex()
            )
            facts = {"author": nick, "author_id": person, "channel": channel}
            is_bot = "bot" in tags or person.rstrip("_").endswith(("bot", "serv"))
            self._inbox.put(Heard(Message(id=id, time=sent, text=text, bot=is_bot, **facts)))
        elif called or session.is_same_nick(target, session.nickname):
            command, is_admin = text[called.end() :] if called else text, await self._is_admin(line)
            self._inbox.put(
                Asked(command, person, is_admin, channel, lambda note: self.post(nick, note), sent)
            )

    async def _is_admin(self, line: Any) -> bool:
        account = line.tags.get("account")
        if self._admins and not self._session.tags_accounts:
            nick, _, origin = line.source.partition("!")
            with suppress(TimeoutError):
                found = await self._session.look_up(nick)
                # The nick may have changed hands since.
                if origin == f"{found.get('username')}@{found.get('hostname')}":
                    account = found.get("account")
        return isinstance(account, str) and account.lower() in self._admins


def _plain(text: str) -> str:
    return _FORMATTING.sub("", text)


def _time(tag: Any) -> datetime:
    try:
        return datetime.fromisoformat(tag).astimezone(UTC)
    except TypeError, ValueError:
        return datetime.now(UTC)


def _pieces(line: str) -> Iterator[str]:
    r"""A line as the few that the server will carry whole.

    >>> list(_pieces("one\nQUIT")), [len(piece.encode()) for piece in _pieces("я" * 200)]
    (['one QUIT'], [350, 50])
    """
    rest = " ".join(line.split())
    for _ in range(_LINES):
        if piece := rest.encode()[:_LINE_BYTES].decode(errors="ignore"):
            rest = rest[len(piece) :]
            yield piece
