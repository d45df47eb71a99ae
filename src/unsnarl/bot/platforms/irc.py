"""IRC, through pydle. The bot speaks by NOTICE and never answers one."""

import asyncio
import logging
import re
import secrets
from collections.abc import Awaitable, Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from pydle.features import IRCv3_1Support, ISUPPORTSupport
from pydle.features.ircv3.tags import TaggedMessageSupport

from unsnarl.bot.events import Asked, CaughtUp, Heard, Inbox, Joined
from unsnarl.bot.notes import Note, Place, inert, slug
from unsnarl.errors import PlatformError
from unsnarl.formats.ids import digest
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

#: Of a line's 512 bytes, the server needs the rest for our name and the target's.
_LINE_BYTES, _LINES = 350, 2
#: So many lines may go at once, and then one a second.
_BURST = 5
_TIMEOUT, _LONGEST_PAUSE = 60, 300
#: Secret, private, by invitation, with a key, and for operators.
_CLOSED = frozenset("spikO")
_FORMATTING = re.compile(r"\x03\d{0,2}(?:,\d{1,2})?|[\x02\x0f\x11\x16\x1d-\x1f]")


@dataclass(frozen=True)
class Network:
    host: str
    port: int
    nick: str
    channels: Sequence[str]
    tls: bool = True
    password: str | None = field(default=None, repr=False)
    account: str | None = None
    sasl_password: str | None = field(default=None, repr=False)


class _Session(TaggedMessageSupport, IRCv3_1Support, ISUPPORTSupport):  # type: ignore[misc]
    """One connection. pydle would look up every user it sees, and give up reconnecting."""

    def __init__(self, network: Network, watch: Callable[[Any], Awaitable[None]]) -> None:
        login = {"sasl_username": network.account or network.nick}
        login = login | {"sasl_password": network.sasl_password} if network.sasl_password else {}
        super().__init__(network.nick, realname="unsnarl", **login)
        self._watch = watch
        self.welcomed, self.ended = asyncio.Event(), asyncio.Event()

    async def _create_user(self, nickname: str) -> None:
        super()._create_user(nickname)

    async def _rename_user(self, user: str, new: str) -> None:
        """Nothing is remembered by nick."""

    async def on_capability_account_tag_available(self, value: object) -> bool:
        return True

    on_capability_server_time_available = on_capability_account_tag_available
    on_capability_message_tags_available = on_capability_account_tag_available

    async def on_connect(self) -> None:
        self.welcomed.set()

    async def on_disconnect(self, expected: bool) -> None:
        """`Irc.listen` connects again."""

    async def on_raw(self, message: Any) -> None:
        await super().on_raw(message)
        await self._watch(message)

    async def handle_forever(self) -> None:
        with suppress(OSError):
            await super().handle_forever()
        self.ended.set()
        self.welcomed.set()


class Irc:
    """A person is a nick. An admin is an account, which only the server can vouch for."""

    def __init__(self, network: Network, admins: Collection[str] = ()) -> None:
        self._network, self._admins = network, {account.lower() for account in admins}
        self._session = _Session(network, self._watch)
        #: The channels whose modes are known.
        self._joined: set[str] = set()
        self._channels_changed, self._turn = asyncio.Event(), asyncio.Lock()
        self._clock = 0.0

    async def open(self) -> str:
        await self._connect()
        return f"irc:{self._network.host.lower()}"

    async def listen(self, inbox: Inbox) -> None:
        self._inbox, pause = inbox, 1
        announcing = asyncio.create_task(self._announce_channels())
        try:
            while True:
                try:
                    if self._session.ended.is_set():
                        await self._connect()
                    await self._send(*(("JOIN", name) for name in self._network.channels))
                    await self._session.ended.wait()
                    log.warning("Dropped  by the server; connecting again")
                    pause = 1
                except (PlatformError, OSError) as error:
                    log.error("Failed   %s", error)
                    await self.close()
                    pause = min(2 * pause, _LONGEST_PAUSE)
                await asyncio.sleep(pause)
        finally:
            announcing.cancel()

    async def close(self) -> None:
        with suppress(OSError):
            await self._session.disconnect()
        self._session.ended.set()

    async def visible_to(self, person: str) -> Collection[str]:
        visible = set(filter(self._is_open, self._joined))
        if visible != self._joined:
            # Each name may follow a sign of rank.
            own = (await self._whois(person)).get("channels", ())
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
        await self._send(*(("NOTICE", channel, piece) for line in lines for piece in _pieces(line)))

    async def _connect(self) -> None:
        network, self._joined = self._network, set()
        self._session = session = _Session(network, self._watch)
        how = {"tls": network.tls, "tls_verify": True, "password": network.password}
        try:
            async with asyncio.timeout(_TIMEOUT):
                await session.connect(network.host, network.port, **how)
                await session.welcomed.wait()
        except OSError as error:
            raise PlatformError(
                f"Cannot connect to {network.host}:{network.port} ({type(error).__name__}). Check "
                "the address, and give --no-tls only if that port has no TLS."
            ) from None
        if session.ended.is_set():
            raise PlatformError(f"{network.host} hung up. Check IRC_PASSWORD, and the port.")

    async def _send(self, *lines: Sequence[str]) -> None:
        """One note's lines stay together."""
        async with self._turn:
            for line in lines:
                now = asyncio.get_running_loop().time()
                self._clock = max(self._clock, now - _BURST) + 1
                await asyncio.sleep(self._clock - now)
                if not self._session.connected:
                    raise PlatformError("The connection to IRC is down.")
                await self._session.rawmsg(*line)

    async def _whois(self, nick: str) -> dict[str, Any]:
        # Others may be waiting for the same answer.
        found = await asyncio.wait_for(asyncio.shield(self._session.whois(nick)), _TIMEOUT / 4)
        return found or {}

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
        elif line.command == 324:  # A channel's modes, which pydle asks for on joining.
            self._joined.add(session.normalize(line.params[1]))
            self._channels_changed.set()
        elif line.command == "TOPIC":
            self._channels_changed.set()
        elif line.command == "KICK" and session.is_same_nick(line.params[1], session.nickname):
            self._joined.discard(session.normalize(line.params[0]))
            self._channels_changed.set()
        elif line.command in (403, 471, 473, 474, 475, 477):
            log.error("Failed   The server keeps the bot out of %s.", inert(line.params[1]))

    async def _hear(self, line: Any) -> None:
        session, (target, text), tags = self._session, line.params, line.tags
        nick = line.source.partition("!")[0]
        if text.startswith("\x01") or session.is_same_nick(nick, session.nickname):
            return
        channel = session.normalize(target) if session.is_channel(target) else None
        text, person, time = _plain(text), session.normalize(nick), _time(tags.get("time"))
        called = re.match(rf"{re.escape(session.nickname)}[:,] *", text, re.IGNORECASE)
        if channel and not called:
            # A bouncer that replays a line gives it its first time, and so the same id.
            id = tags.get("msgid") or digest(
                channel, nick, text, tags.get("time") or secrets.token_hex()
            )
            facts = {"author": nick, "author_id": person, "channel": channel}
            is_bot = "bot" in tags or person.rstrip("_").endswith(("bot", "serv"))
            self._inbox.put(Heard(Message(id=id, time=time, text=text, bot=is_bot, **facts)))
        elif called or session.is_same_nick(target, session.nickname):
            command, is_admin = text[called.end() :] if called else text, await self._is_admin(line)
            self._inbox.put(
                Asked(command, person, is_admin, channel, lambda note: self.post(nick, note), time)
            )

    async def _is_admin(self, line: Any) -> bool:
        account = line.tags.get("account")
        if self._admins and not account:
            nick, _, origin = line.source.partition("!")
            with suppress(TimeoutError):
                found = await self._whois(nick)
                # The nick may have changed hands since.
                if origin == f"{found.get('username')}@{found.get('hostname')}":
                    account = found.get("account")
        return isinstance(account, str) and account.lower() in self._admins


def _plain(text: str) -> str:
    return _FORMATTING.sub("", text)


def _time(tag: Any) -> datetime:
    try:
        return datetime.fromisoformat(tag).astimezone(UTC)
    except (TypeError, ValueError):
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
