"""A mock of Slack's Web API and Socket Mode. It refuses what Slack's own spec lacks."""

import html
import itertools
import json
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from typing import ClassVar

from aiohttp import web
from slack_sdk.models.blocks import Block

from ..town import PRIVATE, SUBJECTS
from .base import ADMIN, PEOPLE, Shown, background_loop, free_port, serve, wait

GUEST, BOT = "guest", "UBOT"
#: Whatever limit is asked for, as Slack may.
PAGE = 3


@contextmanager
def start(data, channels=tuple(SUBJECTS)):
    spec = json.loads((data / "formats/slack-api/web_openapi_v2.json").read_bytes())
    with background_loop() as run, closing(Slack(run, spec, channels)) as world:
        yield world
        assert world.faults == []


class Slack:
    """A person's id is their name, and a channel's is its name after a C."""

    secrets: ClassVar = {
        "SLACK_BOT_TOKEN": "xoxb-of-the-tests",
        "SLACK_APP_TOKEN": "xapp-of-the-tests",
        "SLACK_SIGNING_SECRET": "signing-of-the-tests",
    }

    def __init__(self, run, spec, channels):
        self._run, self._numbers, self._socket = run, itertools.count(1), None
        self._allowed = {
            path[1:]: {each["name"]: each.get("required") for each in how.get("parameters", ())}
            for path, verbs in spec["paths"].items()
            for how in verbs.values()
        } | {"apps.connections.open": {"token": True}}  # It is newer than the spec.
        self.members = {f"C{n}": {BOT, *([ADMIN] if n == PRIVATE else PEOPLE)} for n in channels}
        self.members[f"C{channels[0]}"].add(GUEST)
        self.history, self._responses = defaultdict(list), {}
        self.calls, self.faults = [], []
        #: Given a method and its arguments, it may return a response to send in its place.
        self.interfere = lambda method, arguments: None
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.arguments = ["slack", "--api-url", f"{self.url}/api"]
        app = web.Application()
        app.router.add_route("*", "/api/{method}", self._serve_api)
        app.router.add_get("/socket", self._serve_socket)
        app.router.add_post("/respond/{key}", self._serve_response)
        self.close = serve(run, app, self.port)

    def wait_for_bot(self):
        wait(lambda: self._socket)

    def drop(self):
        old = self._socket
        self._run(old.close())
        wait(lambda: self._socket not in (old, None))

    def row(self, person, channel, text, at=None, **more):
        """A message that is in the history, and is not delivered."""
        ts = f"{at or time.time():.6f}"
        row = {"type": "message", "user": person, "ts": ts, "text": html.escape(text, quote=False)}
        self.history[f"C{channel}"].append(row | more)
        return row | more | {"channel": f"C{channel}"}

    def say(self, person, channel, text):
        """Slack may deliver any event twice, so this one always is."""
        event = self.row(person, channel, text)
        self.emit(event, event)
        return event

    def delete(self, person, event):
        rows = self.history[event["channel"]]
        rows[:] = [row for row in rows if row["ts"] != event["ts"]]
        where = {"channel": event["channel"], "deleted_ts": event["ts"]}
        self.emit({"type": "message", "subtype": "message_deleted", **where})

    def emit(self, *events):
        self.deliver("events_api", *map(self.callback, events))

    def callback(self, event):
        return {"type": "event_callback", "team_id": "T1", "event_id": "Ev1", "event": event}

    def command(self, person, text):
        who = {"team_id": "T1", "user_id": person, "channel_id": "Dsomewhere"}
        return self._ask("slash_commands", {"command": "/unsnarl", "text": text, **who})

    def press(self, person, nudge, label):
        return self.interact(person, type="block_actions", actions=[nudge.buttons[label]])

    def interact(self, person, **body):
        return self._ask("interactive", body | {"team": {"id": "T1"}, "user": {"id": person}})

    def nudges(self, person):
        return [_shown(each) for each in self.sent("chat.postEphemeral") if each["user"] == person]

    def posts(self, channel):
        sent = self.sent("chat.postMessage")
        return [_shown(each).text for each in sent if each["channel"] == f"C{channel}"]

    def sent(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def _ask(self, kind, body):
        key = str(next(self._numbers))
        self.deliver(kind, body | {"response_url": f"{self.url}/respond/{key}"})
        response = wait(lambda: self._responses.get(key))
        assert response["response_type"] == "ephemeral"
        return _shown(response).text

    def deliver(self, kind, *payloads):
        self._run(self._send(kind, *payloads))

    async def _send(self, kind, *payloads):
        for payload in payloads:
            envelope = {"envelope_id": str(next(self._numbers)), "type": kind}
            await self._socket.send_json(envelope | {"payload": payload})

    async def _serve_socket(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"type": "hello"})
        self._socket = socket
        async for _ in socket:
            pass
        self._socket = None if self._socket is socket else self._socket
        return socket

    async def _serve_response(self, request):
        self._responses[request.match_info["key"]] = await request.json()
        return web.Response(text="ok")

    async def _serve_api(self, request):
        method, is_json = request.match_info["method"], "json" in request.content_type
        body = await request.json() if is_json and request.can_read_body else await request.post()
        arguments = {**request.query, **body}
        arguments["token"] = request.headers["Authorization"].removeprefix("Bearer ")
        allowed = self._allowed.get(method, {})
        required = {name for name, is_required in allowed.items() if is_required}
        if not required <= arguments.keys() <= allowed.keys():
            self.faults.append((method, arguments))
            return web.json_response({"ok": False, "error": "invalid_arguments"})
        wanted = "SLACK_APP_TOKEN" if method.startswith("apps.") else "SLACK_BOT_TOKEN"
        if arguments["token"] != self.secrets[wanted]:
            return web.json_response({"ok": False, "error": "invalid_auth"})
        if (response := self.interfere(method, arguments)) is not None:
            return response
        self.calls.append((method, arguments))
        if method == "chat.postMessage":
            echo = self.row(BOT, arguments["channel"][1:], _shown(arguments).text, bot_id="B1")
            await self._send("events_api", self.callback(echo))
        return web.json_response({"ok": True} | self._answer(method, arguments))

    def _answer(self, method, given):
        channel = given.get("channel")
        match method:
            case "auth.test":
                return {"team_id": "T1", "user_id": BOT, "bot_id": "B1", "url": f"{self.url}/"}
            case "apps.connections.open":
                return {"url": f"{self.url.replace('http', 'ws')}/socket"}
            case "users.list":
                return _page(given, "members", [_user(id) for id in (*PEOPLE, GUEST)])
            case "users.info":
                return {"user": _user(given["user"])}
            case "users.conversations":
                own = [
                    id for id, members in self.members.items() if given.get("user", BOT) in members
                ]
                return _page(given, "channels", list(map(self._channel, own)), size=50)
            case "conversations.list":
                public = [self._channel(id) for id in self.members if id != f"C{PRIVATE}"]
                return _page(given, "channels", public)
            case "conversations.join":
                self.members[channel].add(BOT)
            case "conversations.info":
                return {"channel": self._channel(channel)}
            case "conversations.members":
                return _page(given, "members", sorted(self.members[channel]))
            case "conversations.history":
                oldest, latest = float(given["oldest"]), float(given["latest"])
                top = (r for r in self.history[channel] if r.get("thread_ts", r["ts"]) == r["ts"])
                rows = [row for row in top if oldest < float(row["ts"]) < latest]
                return _page(given, "messages", rows[::-1])
            case "conversations.replies":
                rows = [row for row in self.history[channel] if row.get("thread_ts") == given["ts"]]
                return _page(given, "messages", rows)
        return {}

    def _channel(self, id):
        about = {"name": id[1:], "is_private": id == f"C{PRIVATE}", "purpose": {"value": ""}}
        return {"id": id, "is_member": BOT in self.members[id], **about}


def _user(id):
    return {"id": id, "name": id, "is_admin": id == ADMIN, "is_restricted": id == GUEST}


def _page(given, key, items, size=PAGE):
    end = int(given.get("cursor", 0)) + size
    cursor = str(end) if end < len(items) else ""
    return {key: items[end - size : end], "response_metadata": {"next_cursor": cursor}}


def _shown(message):
    """Only `text` is parsed for mentions, so it must hold no markup."""
    assert "<" not in message["text"]
    for block in Block.parse_all(message["blocks"]):
        block.validate_json()
    words, *actions = message["blocks"]
    lines = [
        "".join(
            part.get("url") or part.get("text") or f"#{part['channel_id'][1:]}" for part in parts
        )
        for parts in (section["elements"] for section in words["elements"])
    ]
    buttons = [button for block in actions for button in block["elements"]]
    return Shown("\n".join(lines), {button["text"]["text"]: button for button in buttons})
