"""One connection to an IRC server: signing in, and keeping within its flood limit."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydle.connection import Connection
from pydle.features import IRCv3_1Support, ISUPPORTSupport
from pydle.features.ircv3.tags import TaggedMessageSupport
from pydle.protocol import ProtocolViolation

from unsnarl.errors import PlatformError

#: So many lines may go at once, and then one a second.
_BURST = 5
#: Seconds, for signing in and for the answer to a WHOIS.
_SIGN_IN_PATIENCE, _WHOIS_PATIENCE = 60, 15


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


class _Connection(Connection):  # type: ignore[misc]
    def create_tls_context(self) -> ssl.SSLContext:
        """pydle's own lacks the certificates that Windows keeps."""
        return ssl.create_default_context()


class Session(TaggedMessageSupport, IRCv3_1Support, ISUPPORTSupport):  # type: ignore[misc]
    """Left to itself, pydle would look up every user it sees, and give up reconnecting."""

    def __init__(self, network: Network, watch: Callable[[Any], Awaitable[None]]) -> None:
        login = {"sasl_username": network.account or network.nick}
        login = login | {"sasl_password": network.sasl_password} if network.sasl_password else {}
        super().__init__(network.nick, realname="unsnarl", **login)
        self._network, self._watch = network, watch
        self._welcomed, self.ended = asyncio.Event(), asyncio.Event()
        self._has_account = False
        self._turn, self._clock = asyncio.Lock(), 0.0

    async def sign_in(self) -> None:
        network = self._network
        try:
            async with asyncio.timeout(_SIGN_IN_PATIENCE):
                await self.connect(network.host, network.port)
                await self._welcomed.wait()
        except OSError as error:
            raise PlatformError(
                f"Cannot connect to {network.host}:{network.port} ({type(error).__name__}). Check "
                "the address, and give --no-tls only if that port has no TLS."
            ) from None
        if self.ended.is_set():
            raise PlatformError(f"{network.host} hung up. Check IRC_PASSWORD, and the port.")
        # A server welcomes a client whose SASL has failed too, as a stranger.
        if network.sasl_password and not self._has_account:
            raise PlatformError(
                f"{network.host} did not accept the account. Check IRC_SASL_PASSWORD and --account."
            )

    async def close(self) -> None:
        with suppress(OSError):
            await self.disconnect()
        self.ended.set()

    async def send(self, *lines: Sequence[str]) -> None:
        """They stay together."""
        async with self._turn:
            for line in lines:
                now = asyncio.get_running_loop().time()
                self._clock = max(self._clock, now - _BURST) + 1
                await asyncio.sleep(self._clock - now)
                if not self.connected:
                    raise PlatformError("The connection to IRC is down.")
                await self.rawmsg(*line)

    async def look_up(self, nick: str) -> dict[str, Any]:
        # Others may be waiting for the same answer.
        return await asyncio.wait_for(asyncio.shield(self.whois(nick)), _WHOIS_PATIENCE) or {}

    @property
    def tags_accounts(self) -> bool:
        """Whether every line from someone who is signed in names their account."""
        return bool(self._capabilities.get("account-tag"))

    # What pydle calls.

    async def _connect(self, hostname: str, port: int, **_: object) -> None:
        self.password, self.encoding = self._network.password, "utf-8"
        self.connection = _Connection(hostname, port, tls=self._network.tls)
        await self.connection.connect()

    async def _create_user(self, nickname: str) -> None:
        super()._create_user(nickname)

    async def _rename_user(self, user: str, new: str) -> None:
        """Nothing is remembered by nick."""

    async def on_capability_account_tag_available(self, value: object) -> bool:
        return True

    on_capability_server_time_available = on_capability_account_tag_available
    on_capability_message_tags_available = on_capability_account_tag_available

    async def on_connect(self) -> None:
        self._welcomed.set()

    async def on_disconnect(self, expected: bool) -> None:
        """Whoever waits for `ended` makes a new session."""

    async def on_data(self, data: bytes) -> None:
        """It is one line, and a malformed one must not end the session."""
        with suppress(ProtocolViolation, ValueError):
            await super().on_data(data)

    async def on_raw(self, message: Any) -> None:
        await super().on_raw(message)
        await self._watch(message)

    async def on_raw_319(self, message: Any) -> None:
        """Someone's channels may take several lines, of which pydle would keep the last."""
        _, nick, names = message.params
        if nick in self._whois_info:
            self._whois_info[nick].setdefault("channels", set()).update(names.split())

    async def on_raw_903(self, message: Any) -> None:
        self._has_account = True
        await super().on_raw_903(message)

    async def handle_forever(self) -> None:
        try:
            with suppress(OSError):
                await super().handle_forever()
        finally:
            await self.close()
            self._welcomed.set()
