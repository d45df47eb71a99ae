"""Discord, through discord.py.

Only the answer to a press can be private there, so a nudge is a short reply that says nothing, with
a button that shows the author the rest.
"""

import logging
import re
from collections.abc import Collection
from typing import Any

import discord
from aiohttp import ClientError
from discord.gateway import DiscordWebSocket
from discord.http import Route
from discord.utils import escape_markdown
from yarl import URL

from unsnarl.bot import events
from unsnarl.bot.events import Inbox
from unsnarl.bot.notes import Button, Note, Place, saying, slug
from unsnarl.errors import PlatformError
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

_LONGEST = 2000
#: So many of each channel's latest messages are read on connecting.
_BACKFILLED = 500
#: Seconds for which a nudge stays in the channel.
_SHOWN_FOR = 1800
_CHANNEL = re.compile(r"<#(\d+)>")
#: Each may change which channels the bot can read. Of members, it hears only of itself.
_ACCESS_EVENTS = (
    *("guild_channel_create", "guild_channel_delete", "guild_channel_update"),
    *("guild_role_update", "guild_role_delete", "member_update"),
)
_SPOKEN = (
    *(discord.MessageType.default, discord.MessageType.reply),
    *(discord.MessageType.chat_input_command, discord.MessageType.context_menu_command),
)


class Discord:
    """One server's text channels, with their public threads."""

    def __init__(
        self,
        token: str,
        api_url: str,
        gateway_url: str,
        server: int | None = None,
        admins: Collection[str] = (),
    ) -> None:
        Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = api_url.rstrip("/"), URL(gateway_url)
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
        self._client = discord.Client(
            intents=intents, allowed_mentions=discord.AllowedMentions.none(), max_messages=None
        )
        self._token, self._server, self._admins = token, server, admins
        self._tree = discord.app_commands.CommandTree(self._client)

    async def open(self) -> str:
        try:
            await self._client.login(self._token)
            ids = [guild.id async for guild in self._client.fetch_guilds()]
            chosen = [id for id in ids if self._server in (None, id)]
            if len(chosen) != 1:
                raise PlatformError(
                    "Invite the bot to your server. If it is in several, give --server one of "
                    f"their ids: {', '.join(map(str, ids)) or 'it is in none'}."
                )
            await self._offer_command(discord.Object(chosen[0]))
        except (discord.DiscordException, ClientError, OSError) as error:
            raise PlatformError(
                f"Cannot sign in to Discord ({type(error).__name__}). Check DISCORD_TOKEN, the "
                "network, and that the bot was invited with the applications.commands scope."
            ) from None
        self._server = chosen[0]
        return f"discord:{self._server}"

    async def listen(self, inbox: Inbox) -> None:
        self._inbox = inbox
        handlers: dict[str, Any] = {
            **dict.fromkeys(("guild_available", "guild_join"), self._catch_up),
            **dict.fromkeys(_ACCESS_EVENTS, self._announce_channels),
            "message": self._on_message,
            "interaction": self._on_interaction,
            "raw_message_edit": self._on_edit,
            "raw_message_delete": self._on_delete,
            "raw_bulk_message_delete": self._on_bulk_delete,
            "raw_thread_delete": self._on_thread_delete,
        }
        for name, handler in handlers.items():
            setattr(self._client, f"on_{name}", handler)
        try:
            await self._client.connect()
        except discord.PrivilegedIntentsRequired:
            raise PlatformError("Switch on Message Content Intent on the app's Bot page.") from None
        except discord.ConnectionClosed as error:
            raise PlatformError(f"Discord hung up ({error.code}). Check DISCORD_TOKEN.") from None

    async def close(self) -> None:
        await self._client.close()

    async def visible_to(self, person: str) -> Collection[str]:
        member = await self._guild.fetch_member(int(person))
        return {str(each.id) for each in self._guild.text_channels if _can_read(each, member)}

    async def may_repost(self, source: str, target: str) -> bool:
        origin, goal = self._channel(source), self._channel(target)
        shut_out = any(
            False in (rule.view_channel, rule.read_message_history)
            for rule in origin.overwrites.values()
        )
        is_open = _can_read(origin, self._guild.default_role) and not shut_out
        return is_open or origin.overwrites == goal.overwrites

    async def nudge(self, channel: str, message: Message, note: Note, code: str) -> None:
        hint = saying("I have a tip about this that only its author can open.")
        hint = Note(hint.lines, [Button("Show me", f"show {code}")])
        asked = self._channel(channel).get_partial_message(int(message.id))
        await asked.reply(**_payload(hint), silent=True, delete_after=_SHOWN_FOR)

    async def post(self, channel: str, note: Note) -> None:
        await self._channel(channel).send(**_payload(note))

    async def _catch_up(self, guild: discord.Guild) -> None:
        if guild.id != self._server:
            return
        await self._announce_channels()
        channels = self._readable()
        # A channel's history leaves out what was said in its threads.
        threads = [each for each in guild.threads if each.parent in channels]
        for place in channels + [each for each in threads if not each.is_private()]:
            await self._backfill(place)
        self._inbox.put(events.CaughtUp())

    async def _backfill(self, place: discord.TextChannel | discord.Thread) -> None:
        past = place.history(limit=_BACKFILLED, after=self._inbox.horizon, oldest_first=False)
        try:
            found = [_message(message) async for message in past]
        except (discord.HTTPException, ClientError, OSError) as error:
            log.error("Failed   Cannot read a channel's history (%s).", type(error).__name__)
        else:
            self._inbox.put(events.Backfilled([message for message in found[::-1] if message]))

    async def _on_message(self, message: discord.Message) -> None:
        if message.guild and (heard := _message(message)):
            self._put(message.guild.id, events.Heard(heard))

    async def _on_edit(self, edit: discord.RawMessageUpdateEvent) -> None:
        self._put(edit.guild_id, events.Edited(str(edit.message_id), _text(edit.message)))

    async def _on_delete(self, deletion: discord.RawMessageDeleteEvent) -> None:
        self._put(deletion.guild_id, events.Deleted([str(deletion.message_id)]))

    async def _on_bulk_delete(self, deletion: discord.RawBulkMessageDeleteEvent) -> None:
        self._put(deletion.guild_id, events.Deleted([str(id) for id in deletion.message_ids]))

    async def _on_thread_delete(self, deletion: discord.RawThreadDeleteEvent) -> None:
        thread = events.ThreadDeleted(str(deletion.parent_id), str(deletion.thread_id))
        self._put(deletion.guild_id, thread)

    def _put(self, server: int | None, event: events.Event) -> None:
        """The gateway tells of every server that the bot is in."""
        if server == self._server:
            self._inbox.put(event)

    async def _on_interaction(self, interaction: discord.Interaction) -> None:
        """A button carries its command, so it still works after a restart."""
        if interaction.type is discord.InteractionType.component and interaction.data:
            await self._ask(interaction, str(interaction.data.get("custom_id")))

    @property
    def _guild(self) -> discord.Guild:
        if guild := self._client.get_guild(self._server or 0):
            return guild
        raise PlatformError("The Discord server is out of reach.")

    def _channel(self, id: str) -> discord.TextChannel:
        if isinstance(channel := self._guild.get_channel(int(id)), discord.TextChannel):
            return channel
        raise PlatformError("A Discord channel is gone.")

    def _readable(self) -> list[discord.TextChannel]:
        return [each for each in self._guild.text_channels if _can_read(each, self._guild.me)]

    async def _announce_channels(self, *_: object) -> None:
        places = [
            Place(str(each.id), slug(each.name), each.topic or "", _is_read_only(each))
            for each in self._readable()
        ]
        self._inbox.put(events.Joined(places))

    async def _offer_command(self, guild: discord.Object) -> None:
        @self._tree.command(guild=guild, description="Find a channel, catch up, or list questions")
        async def unsnarl(interaction: discord.Interaction, command: str = "help") -> None:
            await self._ask(interaction, command)

        await self._tree.sync(guild=guild)

    async def _ask(self, interaction: discord.Interaction, text: str) -> None:
        if interaction.guild_id != self._server:
            return
        await interaction.response.defer(ephemeral=True, thinking=True)

        async def reply(note: Note) -> None:
            await interaction.followup.send(**_payload(note), ephemeral=True)

        names = {str(channel.id): channel.name for channel in self._guild.text_channels}
        text = _CHANNEL.sub(lambda found: f"#{names.get(found[1], found[1])}", text)
        person = str(interaction.user.id)
        is_admin = interaction.permissions.manage_guild or person in self._admins
        self._inbox.put(events.Asked(text, person, is_admin, str(interaction.channel_id), reply))


def _can_read(channel: discord.TextChannel, who: discord.Member | discord.Role) -> bool:
    permissions = channel.permissions_for(who)
    return permissions.view_channel and permissions.read_message_history


def _is_read_only(channel: discord.TextChannel) -> bool:
    return channel.overwrites_for(channel.guild.default_role).send_messages is False


def _text(message: discord.Message) -> str:
    """Mentions become names. Channels stay ids, since a name may be hidden from others."""
    text = message.content
    for user in message.mentions:
        text = re.sub(f"<@!?{user.id}>", f"@{user.display_name}".replace("\\", r"\\"), text)
    return text


def _message(message: discord.Message) -> Message | None:
    channel, root = message.channel.id, None
    if isinstance(message.channel, discord.Thread):
        if message.channel.is_private():
            return None
        channel, root = message.channel.parent_id, str(message.channel.id)
    if message.type not in _SPOKEN or (message.guild and message.author == message.guild.me):
        return None
    # A forward and a crosspost have a reference too, to a message elsewhere.
    is_reply = message.type is discord.MessageType.reply
    parent = is_reply and message.reference and message.reference.message_id
    return Message(
        id=str(message.id),
        channel=str(channel),
        time=message.created_at,
        author=message.author.display_name,
        author_id=str(message.author.id),
        text=_text(message),
        reply_to=str(parent) if parent else None,
        root=root,
        bot=message.author.bot or message.webhook_id is not None,
        url=message.jump_url,
        attachments=tuple(file.filename for file in message.attachments),
    )


def _payload(note: Note) -> dict[str, Any]:
    lines = note.rendered(
        lambda text: escape_markdown(text, ignore_links=False).replace("<", r"\<"),
        lambda place: f"<#{place.id}>",
        lambda link: f"[{link.label}](<{link.url}>)",
    )
    payload: dict[str, Any] = {
        "content": "\n".join(lines)[:_LONGEST],
        "allowed_mentions": discord.AllowedMentions.none(),
        "suppress_embeds": True,
    }
    if note.buttons:
        payload["view"] = view = discord.ui.View()
        for label, command in note.buttons:
            view.add_item(discord.ui.Button(label=label, custom_id=command))
        # Presses come to `_on_interaction`, so the library need not keep the view.
        view.stop()
    return payload
