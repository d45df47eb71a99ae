"""Matrix, through matrix-nio. Private notes go to a direct chat, and buttons are reactions."""

import asyncio
import logging
import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote

from aiohttp import ClientError
from nio import AsyncClient, AsyncClientConfig, ErrorResponse, RoomPreset

from unsnarl.bot import events
from unsnarl.bot.events import Inbox, RefusedError
from unsnarl.bot.notes import Note, Place, slug
from unsnarl.errors import PlatformError
from unsnarl.formats.times import from_epoch
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

Json = dict[str, Any]
#: In the content of a note: each reaction's key, to its command.
_BUTTONS = "org.unsnarl.buttons"
_CALL = re.compile(r"!unsnarl\b\s*")
_QUOTED = re.compile(r"\A(?:> .*\n)+\n")
_FILTER = {
    "presence": {"types": []},
    "room": {"timeline": {"limit": 200}, "ephemeral": {"types": []}},
}
_POLL_MS, _LONGEST_PAUSE = 30_000, 300
#: Seconds. nio would wait for ever for the first sync.
_PATIENCE = 600


class _SignedOutError(RefusedError):
    """No request will succeed until the bot has a new token."""


class Matrix:
    """A room with a name or an alias is a channel. Any other is a direct chat."""

    def __init__(self, token: str, homeserver: str, admins: Collection[str] = ()) -> None:
        # A message keeps its transaction id, so sending it again is safe.
        config = AsyncClientConfig(max_timeouts=2, encryption_enabled=False)
        self._client = AsyncClient(homeserver.rstrip("/"), config=config)
        self._client.access_token, self._admins = token, admins
        self._opening, self._opened = asyncio.Lock(), dict[str, str]()

    async def open(self) -> str:
        self._me = self._client.user_id = (await _checked(self._client.whoami())).user_id
        return f"matrix:{self._me}"

    async def listen(self, inbox: Inbox) -> None:
        self._inbox, self._places = inbox, list[Place]()
        since, is_first, pause = await inbox.mark("sync"), True, 1
        while True:
            # After a failure, nio would go on from a sync that was only half taken in.
            self._client.next_batch = ""
            try:
                poll = self._client.sync(0 if is_first else _POLL_MS, _FILTER, since, is_first)
                since = await self._take(await _checked(poll), since, is_first)
                is_first, pause = False, 1
            except _SignedOutError:
                raise
            except PlatformError as error:
                log.error("Failed   %s", error)
                await asyncio.sleep(pause := min(2 * pause, _LONGEST_PAUSE))

    async def close(self) -> None:
        await self._client.close()

    async def visible_to(self, person: str) -> Collection[str]:
        rooms = self._client.rooms.values()
        return {room.room_id for room in rooms if _all_can_read(room, {person})}

    async def may_repost(self, source: str, target: str) -> bool:
        origin, goal = self._client.rooms[source], self._client.rooms[target]
        is_closed = goal.join_rule == "invite" and goal.history_visibility != "world_readable"
        return _all_can_read(origin, set(goal.users) if is_closed else None)

    async def nudge(self, channel: str, message: Message, note: Note, code: str) -> None:
        # The note is read far from the message that it is about.
        about = [f"About “{' '.join(message.text.split())[:80]}”:"]
        await self._tell(message.person or "", Note([about, *note.lines], note.buttons))

    async def post(self, channel: str, note: Note) -> None:
        marked_up = note.rendered(
            lambda text: escape(text).replace("\n", "<br>"),
            lambda place: _anchor(f"#{place.name}", self._address(place.id)),
            lambda link: _anchor(*link),
        )
        content = {
            "msgtype": "m.notice",
            "body": "\n".join(note.rendered()),
            "format": "org.matrix.custom.html",
            "formatted_body": "<br>".join(marked_up),
            "m.mentions": {},
            _BUTTONS: dict(note.buttons),
        }
        sent = await _checked(self._client.room_send(channel, "m.room.message", content))
        for label, _ in note.buttons:
            relation = {"rel_type": "m.annotation", "event_id": sent.event_id, "key": label}
            await _checked(
                self._client.room_send(channel, "m.reaction", {"m.relates_to": relation})
            )

    async def _tell(self, person: str, note: Note) -> None:
        async with self._opening:
            direct = (
                id
                for id, room in self._client.rooms.items()
                if room.is_group and not room.encrypted and set(room.users) == {self._me, person}
            )
            # A new room is known only from the next sync on.
            room = next(direct, None) or self._opened.get(person)
            if room is None:
                how = {"is_direct": True, "invite": [person], "preset": RoomPreset.private_chat}
                room = (await _checked(self._client.room_create(**how))).room_id
                self._opened[person] = room
        await self.post(room, note)

    async def _take(self, sync: Any, since: str | None, is_first: bool) -> str:
        rooms = self._client.rooms
        for id in sync.rooms.leave:
            rooms.pop(id, None)
        self._opened = {person: id for person, id in self._opened.items() if id not in rooms}
        for id in sync.rooms.invite:
            await self._consider_invitation(id)
        places = [_place(room) for room in rooms.values() if _is_channel(room)]
        if is_behind := is_first or places != self._places:
            self._inbox.put(events.Joined(places))
            self._places = places
        for id, joined in sync.rooms.join.items():
            timeline = joined.timeline
            if timeline.limited and _is_channel(rooms[id]):
                await self._backfill(id, timeline.prev_batch)
                is_behind = True
            rows = [event.source for event in timeline.events]
            # What was said before the bot came is history.
            own = [at for at, row in enumerate(rows) if row.get("state_key") == self._me]
            if came := len(rows) if since is None else max(own, default=0):
                for change in self._learn(id, rows[:came]):
                    self._inbox.put(change)
                is_behind = True
            for row in rows[came:]:
                await self._hear(id, row)
        if is_behind:
            self._inbox.put(events.CaughtUp())
        if sync.rooms.join:
            self._inbox.put(events.Marked("sync", sync.next_batch))
        return str(sync.next_batch)

    async def _consider_invitation(self, id: str) -> None:
        """Anyone on any server can invite, and a room that the bot is in teaches it."""
        invited = self._client.invited_rooms.get(id)
        if invited is None or invited.inviter not in self._admins:
            log.warning("Ignored  an invitation that is not from an --admin")
            return
        try:
            await _checked(self._client.join(id))
        except PlatformError as error:
            log.error("Failed   %s", error)

    async def _backfill(self, room: str, start: str | None) -> None:
        """Back to the retention limit, or to where the last backfill of this room began."""
        reached = max(await self._inbox.mark(room) or 0, 1000 * self._inbox.horizon.timestamp())
        newest, changes = reached, list[events.Event]()
        while start:
            try:
                page = await _checked(self._client.room_messages(room, start, limit=200))
            except RefusedError as error:
                log.error("Failed   %s", error)
                break
            rows = [event.source for event in page.chunk][::-1]
            changes[:0] = self._learn(room, rows)
            times = [row["origin_server_ts"] for row in rows]
            newest = max([newest, *times])
            # An empty page is not the end: it may cover a time that is hidden from the bot.
            is_done = page.end == start or (times and times[0] <= reached)
            start = None if is_done else page.end
        for event in (*changes, events.Marked(room, newest)):
            self._inbox.put(event)

    def _learn(self, room: str, rows: list[Json]) -> list[events.Event]:
        """Pass on the messages. Edits and deletions are returned, as they must come after them."""
        found = [event for row in rows if (event := self._event(room, row))]
        spoken = [event.message for event in found if isinstance(event, events.Heard)]
        self._inbox.put(events.Backfilled([m for m in spoken if not _CALL.match(m.text)]))
        return [event for event in found if not isinstance(event, events.Heard)]

    async def _hear(self, room: str, row: Json) -> None:
        event, person, command = self._event(room, row), row["sender"], None
        is_direct = self._client.rooms[room].is_group and len(self._client.rooms[room].users) == 2
        if isinstance(event, events.Heard) and not event.message.bot:
            called = _CALL.match(text := event.message.text)
            command = text[called.end() :] if called else text if is_direct else None
        elif row["type"] == "m.reaction" and is_direct and person != self._me:
            command = await self._pressed(room, _part(row, "content", "m.relates_to"))
        if command is not None:
            time = from_epoch(row["origin_server_ts"] / 1000)
            is_admin, reply = person in self._admins, partial(self._tell, person)
            self._inbox.put(events.Asked(command, person, is_admin, room, reply, time))
        elif event:
            self._inbox.put(event)

    async def _pressed(self, room: str, relation: Json) -> str | None:
        with suppress(PlatformError):
            found = await _checked(self._client.room_get_event(room, str(relation.get("event_id"))))
            if found.event.sender == self._me:
                return _part(found.event.source, "content", _BUTTONS).get(str(relation.get("key")))
        return None

    def _event(self, room: str, row: Json) -> events.Heard | events.Edited | events.Deleted | None:
        """Anyone can send any content, so no field is taken to have its proper type."""
        content, relation = _part(row, "content"), _part(row, "content", "m.relates_to")
        kind, related = relation.get("rel_type"), str(relation.get("event_id"))
        if row["type"] == "m.room.redaction":
            return events.Deleted([str(row.get("redacts") or content.get("redacts"))])
        if row["type"] != "m.room.message" or not isinstance(text := content.get("body"), str):
            return None
        if row["sender"] == self._me:
            return None
        if kind == "m.replace":
            new = _part(content, "m.new_content").get("body")
            return events.Edited(related, new, row["sender"]) if isinstance(new, str) else None
        parent = _part(relation, "m.in_reply_to").get("event_id")
        is_file = "url" in content and content.get("filename") in (None, text)
        message = Message(
            id=row["event_id"],
            channel=room,
            time=from_epoch(row["origin_server_ts"] / 1000),
            author=self._client.rooms[room].user_name(row["sender"]) or row["sender"],
            author_id=row["sender"],
            text="" if is_file else _QUOTED.sub("", text) if parent else text,
            reply_to=str(parent) if parent and not relation.get("is_falling_back") else None,
            root=related if kind == "m.thread" else None,
            bot=content.get("msgtype") == "m.notice",
            url=self._address(room, row["event_id"]),
            attachments=(text,) * is_file,
        )
        return events.Heard(message)

    def _address(self, *ids: str) -> str:
        path = "/".join(quote(id, safe="!$:") for id in ids)
        return f"https://matrix.to/#/{path}?via={self._me.partition(':')[2]}"


async def _checked(request: Any) -> Any:
    try:
        response = await asyncio.wait_for(request, _PATIENCE)
    except (ClientError, TimeoutError) as error:
        raise PlatformError(
            f"Cannot reach the homeserver ({type(error).__name__}). Check its address."
        ) from None
    if not isinstance(response, ErrorResponse):
        return response
    if (code := response.status_code) in ("M_UNKNOWN_TOKEN", "M_MISSING_TOKEN"):
        raise _SignedOutError(f"The homeserver refused the token ({code}). Check MATRIX_TOKEN.")
    if code == "M_FORBIDDEN":
        raise RefusedError("The homeserver forbids a request. Check the bot's rights in the room.")
    raise PlatformError(f"The homeserver failed ({code or 'no reason given'}). Check its address.")


def _part(value: Any, *keys: str) -> Json:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _is_channel(room: Any) -> bool:
    return not (room.is_group or room.encrypted or room.room_type)


def _place(room: Any) -> Place:
    levels = room.power_levels
    read_only = (
        levels.get_message_event_required_level("m.room.message") > levels.defaults.users_default
    )
    name = room.name or room.canonical_alias.partition(":")[0]
    return Place(room.room_id, slug(name), room.topic or "", read_only)


def _all_can_read(room: Any, people: set[str] | None) -> bool:
    """None stands for anyone at all. Where history starts at one's joining, nobody can read all."""
    if room.history_visibility != "shared":
        return bool(room.history_visibility == "world_readable")
    members = room.users.keys() - room.invited_users.keys()
    return room.join_rule == "public" or (people is not None and people <= members)


def _anchor(label: str, url: str) -> str:
    return f'<a href="{escape(url)}">{escape(label)}</a>'
