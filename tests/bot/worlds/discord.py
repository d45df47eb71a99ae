"""A fake of as much of Discord's API and gateway as the bot uses."""

import itertools
import json
import re
from collections import defaultdict
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import ClassVar

from aiohttp import web
from discord import Permissions
from discord.utils import time_snowflake

from ..town import PRIVATE, SUBJECTS
from .base import ADMIN, PEOPLE, Shown, background_loop, free_port, serve, wait

BOT, THREAD = "unsnarl", "a thread in garden"
IDS = {name: str(10**17 + n) for n, name in enumerate(["server", BOT, *PEOPLE, *SUBJECTS, THREAD])}
_NAMES = {id: name for name, id in IDS.items()}
_MEMBER = Permissions(view_channel=True, read_message_history=True, send_messages=True).value
_EPHEMERAL = 64


@contextmanager
def start():
    with background_loop() as run, closing(Discord(run)) as world:
        yield world
        assert world.faults == []


class Discord:
    secrets: ClassVar = {"DISCORD_TOKEN": "discord-of-the-tests"}

    def __init__(self, run):
        self._run, self._numbers, self._socket = run, itertools.count(1), None
        self._messages, self._posted, self._followups = defaultdict(list), [], {}
        self.faults, self.resumed, self._began = [], 0, datetime.now(UTC)
        #: The channels whose history is refused.
        self.closed = set()
        self.port = free_port()
        address = f"127.0.0.1:{self.port}"
        self._gateway = f"ws://{address}/"
        self.arguments = ["discord", "--api-url", f"http://{address}/api"]
        self.arguments += ["--gateway-url", self._gateway]
        app = web.Application()
        app.router.add_get("/", self._serve_gateway)
        app.router.add_route("*", "/api/{path:.*}", self._serve_api)
        self.close = serve(run, app, self.port)

    def wait_for_bot(self):
        wait(lambda: self._socket)

    def drop(self):
        resumed = self.resumed
        self._run(self._socket.close(code=4000))
        wait(lambda: self.resumed > resumed)

    def say(self, person, channel, text):
        """After a resume, Discord may deliver an event twice. This one always is."""
        message = self._message(person, channel, text)
        for _ in range(2):
            self._run(self._dispatch("MESSAGE_CREATE", message))
        self._messages[channel].append(message)
        return message

    def said(self, person, channel, text, **more):
        """A message that is in the history, and is not delivered. All are of one millisecond."""
        self._messages[channel].append(self._message(person, channel, text, self._began) | more)

    def delete_thread(self):
        self._run(self._dispatch("THREAD_DELETE", _thread()))

    def delete(self, person, message):
        self._messages[_NAMES[message["channel_id"]]].remove(message)
        where = {key: message[key] for key in ("id", "channel_id", "guild_id")}
        self._run(self._dispatch("MESSAGE_DELETE", where))

    def command(self, person, text):
        options = [{"name": "command", "type": 3, "value": text}]
        data = {"id": "1", "name": BOT, "type": 1, "guild_id": IDS["server"], "options": options}
        return self._interact(person, 2, data).text

    def press(self, person, nudge, label):
        return self._press(person, nudge, label).text

    def hints(self, person):
        """The public replies that stand for a person's nudges."""
        own = {
            m["id"] for ms in self._messages.values() for m in ms if m["author"] == _user(person)
        }
        replies = (body for _, body in self._posted if "message_reference" in body)
        return [_shown(r) for r in replies if str(r["message_reference"]["message_id"]) in own]

    def nudges(self, person):
        return [self._press(person, hint, "Show me") for hint in self.hints(person)]

    def posts(self, channel):
        own = (body for name, body in self._posted if name == channel)
        return [_shown(body).text for body in own if "message_reference" not in body]

    def _press(self, person, shown, label):
        return self._interact(person, 3, {"component_type": 2, "custom_id": shown.buttons[label]})

    def _interact(self, person, kind, data):
        token = str(next(self._numbers))
        permissions = Permissions.all().value if person == ADMIN else _MEMBER
        interaction = {
            "id": token,
            "token": token,
            "type": kind,
            "data": data,
            "version": 1,
            "application_id": IDS[BOT],
            "guild_id": IDS["server"],
            "attachment_size_limit": 0,
            "channel": {"id": "1", "type": 1},
            "member": _member(person) | {"permissions": str(permissions)},
        }
        self._run(self._dispatch("INTERACTION_CREATE", interaction))
        followup = wait(lambda: self._followups.get(token))
        assert followup["flags"] & _EPHEMERAL
        return _shown(followup)

    def _message(self, person, channel, text, now=None):
        now = now or datetime.now(UTC)
        return {
            "id": str(time_snowflake(now) + next(self._numbers)),
            "channel_id": IDS[channel],
            "guild_id": IDS["server"],
            "type": 0,
            "author": _user(person),
            "content": text,
            "timestamp": now.isoformat(),
            "edited_timestamp": None,
            "attachments": [],
            "embeds": [],
            "mentions": [],
        }

    async def _dispatch(self, name, data):
        await self._socket.send_json({"op": 0, "t": name, "d": data, "s": next(self._numbers)})

    async def _serve_gateway(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 45_000}})
        async for frame in socket:
            match frame.json()["op"]:
                case 1:
                    await socket.send_json({"op": 11})
                case 2:
                    self._socket, guilds = socket, [{"id": IDS["server"], "unavailable": True}]
                    session = {"session_id": "1", "resume_gateway_url": self._gateway}
                    await self._dispatch("READY", {"user": _user(BOT), "guilds": guilds, **session})
                    await self._dispatch("GUILD_CREATE", _guild())
                case 6:
                    self._socket, self.resumed = socket, self.resumed + 1
                    await self._dispatch("RESUMED", {})
        return socket

    async def _serve_api(self, request):
        body = await request.json() if request.can_read_body else None
        path = request.match_info["path"].split("/")
        is_signed = request.headers.get("Authorization") == f"Bot {self.secrets['DISCORD_TOKEN']}"
        is_allowed = is_signed or path[0] in ("interactions", "webhooks")
        if path[0] == "channels" and _NAMES[path[1]] in self.closed:
            return web.json_response({"code": 50001, "message": "Missing Access"}, status=403)
        answer = self._answer(request.method, path, body) if is_allowed else {"code": 0}
        if is_allowed and (request.method, path[0]) == ("POST", "channels"):
            await self._dispatch("MESSAGE_CREATE", answer)
        status, headers = 200 if is_allowed else 401, {"Content-Type": "application/json"}
        return web.Response(body=json.dumps(answer).encode(), status=status, headers=headers)

    def _answer(self, method, path, body):
        match method, *path:
            case "GET", "users", "@me":
                return _user(BOT)
            case "GET", "users", "@me", "guilds":
                return [{"id": IDS["server"], "name": "town"}]
            case "GET", "oauth2", "applications", "@me":
                blank = "name description icon bot_public bot_require_code_grant verify_key"
                return dict.fromkeys(blank.split()) | {"id": IDS[BOT], "owner": _user(ADMIN)}
            case "PUT", "applications", _, "guilds", _, "commands":
                return []
            case "GET", "guilds", _, "members", id:
                return _member(_NAMES[id])
            case "GET", "channels", id, "messages":
                return self._messages[_NAMES[id]][::-1]
            case "POST", "channels", id, "messages":
                self._posted.append((_NAMES[id], body))
                return self._message(BOT, _NAMES[id], body["content"])
            case "POST", "interactions", id, _, "callback":
                return {"interaction": {"id": id, "type": 2}}
            case "POST", "webhooks", _, token:
                self._followups[token] = body
                return self._message(BOT, PRIVATE, body["content"])
        return self.faults.append((method, path))


def _user(name):
    plain = {"discriminator": "0", "avatar": None}
    return {"id": IDS[name], "username": name, "bot": name == BOT, **plain}


def _member(name):
    return {"user": _user(name), "roles": [], "flags": 0, "joined_at": None}


def _thread():
    state = {"archived": False, "auto_archive_duration": 60, "archive_timestamp": None}
    return {
        "id": IDS[THREAD],
        "type": 11,
        "guild_id": IDS["server"],
        "parent_id": IDS["garden"],
        "name": THREAD,
        "owner_id": IDS[ADMIN],
        "message_count": 0,
        "member_count": 0,
        "thread_metadata": state,
    }


def _guild():
    view = str(Permissions(view_channel=True).value)
    private = [{"id": IDS["server"], "type": 0, "allow": "0", "deny": view}]
    private += [{"id": IDS[BOT], "type": 1, "allow": view, "deny": "0"}]
    channels = [
        {"id": IDS[name], "type": 0, "name": name, "position": 0, "topic": words}
        | {"permission_overwrites": private if name == PRIVATE else []}
        for name, words in SUBJECTS.items()
    ]
    everyone = {"id": IDS["server"], "name": "@everyone", "permissions": str(_MEMBER)}
    return {
        "id": IDS["server"],
        "name": "town",
        "owner_id": IDS[ADMIN],
        "unavailable": False,
        "roles": [everyone],
        "channels": channels,
        "threads": [_thread()],
        "members": [_member(BOT)],
    }


def _shown(body):
    assert body["allowed_mentions"]["parse"] == []
    assert len(body["content"]) <= 2000
    text = re.sub(r"(?<!\\)<#(\d+)>", lambda found: f"#{_NAMES[found[1]]}", body["content"])
    buttons = [button for row in body.get("components", ()) for button in row["components"]]
    return Shown(text, {button["label"]: button["custom_id"] for button in buttons})
