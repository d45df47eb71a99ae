"""Slack's events, commands and buttons."""

import asyncio
import logging
import re
import time
from collections.abc import Collection
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass

from aiohttp import web as http
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncRespond
from slack_bolt.authorization import AuthorizeResult

from unsnarl.bot.events import Asked, CaughtUp, Deleted, Edited, Heard, Inbox, Joined
from unsnarl.bot.notes import Note
from unsnarl.bot.platforms.slack.backfill import backfill
from unsnarl.bot.platforms.slack.directory import Directory
from unsnarl.bot.platforms.slack.manifest import (
    CHANNEL_EVENTS,
    COMMAND,
    PATH,
    PEOPLE_EVENTS,
    SHORTCUT,
)
from unsnarl.bot.platforms.slack.web import Json, Web, payload
from unsnarl.errors import PlatformError
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

#: Seconds between backfills, which find what a dropped connection lost.
_ROUND = 3600
_ABOUT_CHANNEL = ("_topic", "_purpose", "_name", "_convert_to_private", "_convert_to_public")


@dataclass(frozen=True)
class SocketMode:
    app_token: str


@dataclass(frozen=True)
class SignedHttp:
    signing_secret: str
    host: str
    port: int


class Slack:
    def __init__(
        self,
        token: str,
        transport: SocketMode | SignedHttp,
        api_url: str,
        admins: Collection[str] = (),
        join: bool = False,
    ) -> None:
        self._web, self._transport = Web(token, api_url), transport
        self._admins, self._join = admins, join
        self._channels_changed = asyncio.Event()
        self._people_due = time.monotonic()

    async def open(self) -> str:
        identity = await self._web.call("auth.test")
        self._directory = Directory(self._web, identity)
        if isinstance(self._transport, SocketMode):
            # The library would try a wrong token for ever.
            await self._web.call("apps.connections.open", app_token=self._transport.app_token)
        return f"slack:{identity['team_id']}"

    async def listen(self, inbox: Inbox) -> None:
        self._inbox = inbox
        if self._join:
            await self._directory.join_public_channels()
        await self._read_people()
        inbox.put(Joined(await self._directory.read_channels()))
        async with AsyncExitStack() as stack:
            await self._connect(stack)
            while True:
                self._channels_changed.clear()
                await self._catch_up()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._channels_changed.wait(), _ROUND)

    async def close(self) -> None:
        """The Web API holds no connection."""

    async def visible_to(self, person: str) -> Collection[str]:
        return await self._directory.visible_to(person)

    async def may_repost(self, source: str, target: str) -> bool:
        return await self._directory.may_repost(source, target)

    async def nudge(self, channel: str, message: Message, note: Note, code: str) -> None:
        where = {"channel": channel, "user": message.person}
        await self._web.call("chat.postEphemeral", **where, **payload(note))

    async def post(self, channel: str, note: Note) -> None:
        await self._web.call(
            "chat.postMessage",
            channel=channel,
            unfurl_links=False,
            unfurl_media=False,
            parse="none",
            **payload(note),
        )

    async def _read_people(self) -> None:
        """Events keep the list true. It is read whole but seldom, as Slack gives it out slowly."""
        if time.monotonic() >= self._people_due:
            await self._directory.read_people()
            self._people_due = time.monotonic() + _ROUND

    async def _catch_up(self) -> None:
        try:
            await self._read_people()
            self._inbox.put(Joined(await self._directory.read_channels()))
        except PlatformError as error:
            log.error("Failed   %s", error)
        for channel in self._directory.channels:
            try:
                await backfill(self._web, self._directory, self._inbox, channel)
            except PlatformError as error:
                log.error("Failed   %s", error)
        self._inbox.put(CaughtUp())

    async def _connect(self, stack: AsyncExitStack) -> None:
        transport = self._transport
        if isinstance(transport, SocketMode):
            socket = AsyncSocketModeHandler(self._app(None), transport.app_token)
            stack.push_async_callback(socket.close_async)
            await socket.connect_async()  # type: ignore[no-untyped-call]
            return
        app, site = self._app(transport.signing_secret), http.Application()

        async def dispatch(request: http.Request) -> http.Response:
            return await to_aiohttp_response(
                await app.async_dispatch(await to_bolt_request(request))
            )

        site.router.add_post(PATH, dispatch)
        await (runner := http.AppRunner(site, access_log=None)).setup()
        stack.push_async_callback(runner.cleanup)
        try:
            await http.TCPSite(runner, transport.host, transport.port).start()
        except OSError as error:
            raise PlatformError(f"Cannot listen: {error.strerror}. Give another --port.") from None

    def _app(self, signing_secret: str | None) -> AsyncApp:
        async def authorize() -> AuthorizeResult:
            """`open` has checked the token. Bolt would do so again, and delay the first event."""
            return AuthorizeResult(
                enterprise_id=None, team_id=None, bot_token=self._web.client.token
            )

        app = AsyncApp(
            authorize=authorize,
            client=self._web.client,
            signing_secret=signing_secret,
            request_verification_enabled=signing_secret is not None,
            # The bot must hear that it has joined a channel.
            ignoring_self_events_enabled=False,
        )
        app.event("message")(self._on_message)
        for name in CHANNEL_EVENTS:
            app.event(name)(self._on_channel)
        for name in PEOPLE_EVENTS:
            app.event(name)(self._on_person)
        app.command(COMMAND)(self._on_command)
        app.shortcut(SHORTCUT)(self._on_shortcut)
        app.action(re.compile("^button-"))(self._on_button)
        return app

    async def _on_message(self, event: Json) -> None:
        channel, kind = event["channel"], event.get("subtype") or ""
        if kind == "message_deleted":
            self._inbox.put(Deleted([f"{channel}:{event['deleted_ts']}"]))
        elif kind == "message_changed":
            row = event["message"]
            id, text = f"{channel}:{row['ts']}", self._directory.markup.text(row.get("text") or "")
            # A deleted message that has replies leaves a tombstone.
            self._inbox.put(
                Deleted([id]) if row.get("subtype") == "tombstone" else Edited(id, text)
            )
        elif kind.endswith(_ABOUT_CHANNEL):
            self._inbox.put(Joined(await self._directory.read_channels()))
        elif message := self._directory.message(channel, event):
            self._inbox.put(Heard(message))

    async def _on_channel(self, event: Json) -> None:
        if event["type"] != "member_joined_channel" or event["user"] == self._directory.me:
            self._inbox.put(Joined(await self._directory.read_channels()))
            self._channels_changed.set()

    async def _on_person(self, event: Json) -> None:
        self._directory.note_person(event["user"])

    async def _on_command(self, ack: AsyncAck, body: Json, respond: AsyncRespond) -> None:
        await ack()
        await self._ask(body.get("text", ""), body["user_id"], body["channel_id"], respond)

    async def _on_shortcut(self, ack: AsyncAck, body: Json, respond: AsyncRespond) -> None:
        await ack()
        await self._ask(
            f"where {body['message'].get('text', '')}", body["user"]["id"], None, respond
        )

    async def _on_button(self, ack: AsyncAck, body: Json, respond: AsyncRespond) -> None:
        await ack()
        await self._ask(
            body["actions"][0]["value"], body["user"]["id"], None, respond, replace=True
        )

    async def _ask(
        self,
        text: str,
        person: str,
        channel: str | None,
        respond: AsyncRespond,
        replace: bool = False,
    ) -> None:
        async def reply(note: Note) -> None:
            how: Json = {"response_type": "ephemeral", "replace_original": replace}
            if (status := (await respond(**payload(note), **how)).status_code) != 200:
                raise PlatformError(f"Slack refused an answer to a command (HTTP {status}).")

        try:
            is_admin = person in self._admins or await self._directory.is_admin(person)
        except PlatformError as error:
            log.error("Failed   %s", error)
            is_admin = False
        command = self._directory.command_markup.text(text)
        self._inbox.put(Asked(command, person, is_admin, channel, reply))
