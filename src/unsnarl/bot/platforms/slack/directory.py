"""A workspace's channels and people: what they are called, and who may see what."""

import logging
from collections.abc import Collection

from unsnarl.bot.events import RefusedError
from unsnarl.bot.notes import Place
from unsnarl.bot.platforms.slack.web import Json, Web
from unsnarl.formats.readers.slack_text import Markup
from unsnarl.formats.times import from_epoch
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

_SPOKEN = (None, "bot_message", "file_share", "me_message", "thread_broadcast")
_CHANNELS = {"types": "public_channel,private_channel", "exclude_archived": True}


class Directory:
    def __init__(self, web: Web, identity: Json) -> None:
        self._web, self._team, self._address = web, identity["team_id"], identity["url"]
        self.me: str = identity["user_id"]
        self._people: dict[str, str] = {}
        self._names: dict[str, str] = {}
        #: Neither guests nor people of another organisation, whom `users.list` may not name.
        self._full_members: set[str] = {self.me}
        self._public_names: dict[str, str] = {}
        #: For what may be quoted. Slack hides the name in a link to a private channel, as we do.
        self.markup = Markup(self._people, self._public_names)
        self.command_markup = Markup(self._people, self._names)

    @property
    def channels(self) -> list[str]:
        return list(self._names)

    async def read_people(self) -> None:
        for user in await self._web.listing("users.list", "members"):
            self.note_person(user)

    def note_person(self, user: Json) -> None:
        profile = user.get("profile") or {}
        shown = profile.get("display_name") or profile.get("real_name") or user.get("name")
        self._people[user["id"]] = shown or user["id"]
        if self._is_guest(user):
            self._full_members.discard(user["id"])
        else:
            self._full_members.add(user["id"])

    async def read_channels(self) -> list[Place]:
        joined = await self._channels_of(None)
        public = [channel for channel in joined if not channel["is_private"]]
        for names, channels in ((self._names, joined), (self._public_names, public)):
            names.clear()
            names.update({channel["id"]: channel["name"] for channel in channels})
        return [
            Place(
                channel["id"],
                channel["name"],
                self.markup.text(
                    " ".join(channel.get(key, {}).get("value", "") for key in ("purpose", "topic"))
                ),
                bool(channel.get("is_read_only")),
            )
            for channel in joined
        ]

    async def join_public_channels(self) -> None:
        public = await self._web.listing("conversations.list", "channels", exclude_archived=True)
        for channel in public:
            try:
                if not channel.get("is_member"):
                    await self._web.call("conversations.join", channel=channel["id"])
            except RefusedError as error:
                log.error("Failed   %s", error)

    async def is_admin(self, person: str) -> bool:
        user = await self._user(person)
        return bool(user.get("is_admin") or user.get("is_owner")) and not self._is_guest(user)

    async def visible_to(self, person: str) -> Collection[str]:
        """Asked anew each time, since a channel can become private at any moment."""
        channels = await self._channels_of(person)
        if not self._is_guest(await self._user(person)):
            channels += [each for each in await self._channels_of(None) if not each["is_private"]]
        return {channel["id"] for channel in channels}

    async def may_repost(self, source: str, target: str) -> bool:
        origin, goal = [
            (await self._web.call("conversations.info", channel=id))["channel"]
            for id in (source, target)
        ]
        if origin["is_private"] or goal.get("is_ext_shared") or goal.get("is_shared"):
            return False
        # A guest sees only the channels that they are in.
        guests = await self._members(target) - self._full_members
        return not guests or guests <= await self._members(source)

    def message(self, channel: str, row: Json) -> Message | None:
        """With the id and the link that the reader of exports gives it. None for a join or so."""
        if row.get("subtype") not in _SPOKEN or row.get("user") == self.me:
            return None
        ts, thread, user = row["ts"], row.get("thread_ts"), row.get("user") or row.get("bot_id")
        url = f"{self._address}archives/{channel}/p{ts.replace('.', '')}"
        return Message(
            id=f"{channel}:{ts}",
            channel=channel,
            time=from_epoch(float(ts)),
            author=self._people.get(user or "") or row.get("username") or user,
            author_id=user,
            text=self.markup.text(row.get("text") or ""),
            root=thread and f"{channel}:{thread}",
            bot=bool(row.get("bot_id")) or user == "USLACKBOT",
            url=url if thread in (None, ts) else f"{url}?thread_ts={thread}&cid={channel}",
            attachments=tuple(file.get("name") or "file" for file in row.get("files", ())),
        )

    def _is_guest(self, user: Json) -> bool:
        is_foreign = user.get("is_stranger") or user.get("team_id", self._team) != self._team
        return bool(is_foreign or user.get("is_restricted") or user.get("is_ultra_restricted"))

    async def _user(self, person: str) -> Json:
        user: Json = (await self._web.call("users.info", user=person))["user"]
        return user

    async def _channels_of(self, person: str | None) -> list[Json]:
        """With no person, the bot's own."""
        return await self._web.listing("users.conversations", "channels", user=person, **_CHANNELS)

    async def _members(self, channel: str) -> set[str]:
        return set(await self._web.listing("conversations.members", "members", channel=channel))
