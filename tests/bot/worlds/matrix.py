"""A real Synapse, which talks to no other server."""

import base64
import itertools
import json
import os
from contextlib import ExitStack, closing, contextmanager

import httpx2

from ..town import PRIVATE, SUBJECTS
from .base import (
    ADMIN,
    PEOPLE,
    Shown,
    Wire,
    background_loop,
    free_port,
    is_listening,
    process,
    wait,
)

BOT = "@unsnarl:localhost"
_FREELY = {"per_second": 1000, "burst_count": 1000}
_CONFIG = {
    "server_name": "localhost",
    "report_stats": False,
    "trusted_key_servers": [],
    "federation_domain_whitelist": [],
    "send_federation": False,
    "presence": {"enabled": False},
    "enable_media_repo": False,
    "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
    "signing_key_path": "signing.key",
    "macaroon_secret_key": "of-the-tests",
    "enable_registration": True,
    "enable_registration_without_verification": True,
    "bcrypt_rounds": 4,
    **dict.fromkeys(("rc_message", "rc_registration", "rc_room_creation"), _FREELY),
    "rc_joins": {"local": _FREELY},
    "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), _FREELY),
}


@contextmanager
def start(program, folder):
    port = free_port()
    listener = {"port": port, "bind_addresses": ["127.0.0.1"], "type": "http"}
    listeners = [listener | {"resources": [{"names": ["client"]}]}]
    (folder / "synapse.yaml").write_text(json.dumps(_CONFIG | {"listeners": listeners}))
    (folder / "signing.key").write_text(f"ed25519 a {base64.b64encode(os.urandom(32)).decode()}")
    with ExitStack() as stack:
        command = [program, "-c", "synapse.yaml"]
        server = stack.enter_context(process(command, folder / "synapse.log", cwd=folder))
        wait(lambda: is_listening(port) or server.poll() is not None, patience=200)
        assert server.poll() is None, (folder / "synapse.log").read_text()
        wire = stack.enter_context(closing(Wire(stack.enter_context(background_loop()), port)))
        address = f"http://127.0.0.1:{port}/_matrix/client/v3"
        client = httpx2.Client(base_url=address, timeout=90, trust_env=False, verify=False)
        yield Matrix(wire, stack.enter_context(client))


class Matrix:
    def __init__(self, wire, client):
        self._wire, self._client, self._numbers = wire, client, itertools.count()
        self.port, self._tokens, self.rooms, self._since = wire.port, {}, {}, {}
        #: What the bot has told each person, each with its room.
        self._told = {person: [] for person in PEOPLE}
        for name in (*PEOPLE, "unsnarl"):
            account = {"username": name, "password": name, "auth": {"type": "m.login.dummy"}}
            self._tokens[name] = self.call(None, "POST", "/register", account)["access_token"]
        for name in SUBJECTS:
            preset = "private_chat" if name == PRIVATE else "public_chat"
            room = {"name": name.title(), "preset": preset, "invite": [BOT]}
            self.rooms[name] = self.call(ADMIN, "POST", "/createRoom", room)["room_id"]
        self._joined = {(ADMIN, room) for room in self.rooms.values()}
        self.secrets = {"MATRIX_TOKEN": self._tokens["unsnarl"]}
        self.arguments = ["matrix", f"http://127.0.0.1:{wire.port}", f"--admin=@{ADMIN}:localhost"]

    def call(self, person, method, path, body=None, **query):
        headers = {"Authorization": f"Bearer {self._tokens[person]}"} if person else {}
        response = self._client.request(method, path, json=body, params=query, headers=headers)
        assert response.status_code == 200, response.text
        return response.json()

    def wait_for_bot(self):
        own = set(self.rooms.values())
        wait(lambda: own <= set(self.call("unsnarl", "GET", "/joined_rooms")["joined_rooms"]))

    def drop(self):
        self._wire.cut()

    def say(self, person, channel, text, **more):
        room = self.rooms[channel]
        return room, self._send(
            person, room, "m.room.message", {"msgtype": "m.text", "body": text} | more
        )

    def delete(self, person, message):
        room, id = message
        self.call(person, "PUT", f"/rooms/{room}/redact/{id}/{next(self._numbers)}", {})

    def command(self, person, text):
        return self._answer(person, lambda: self.say(person, "cycling", f"!unsnarl {text}"))

    def press(self, person, nudge, label):
        room, relation = nudge.buttons[label]
        return self._answer(
            person, lambda: self._send(person, room, "m.reaction", {"m.relates_to": relation})
        )

    def nudges(self, person):
        """Those whose last button is there."""
        told = self._read(person)
        reactions = [
            (r, e["content"]["m.relates_to"]) for r, e in told if e["type"] == "m.reaction"
        ]
        shown = (
            Shown(
                _text(e),
                {r["key"]: (room, r) for room, r in reactions if r["event_id"] == e["event_id"]},
            )
            for _, e in told
            if e["type"] == "m.room.message"
        )
        return [each for each in shown if "Never nudge me" in each.buttons]

    def posts(self, channel):
        own = json.dumps({"senders": [BOT], "types": ["m.room.message"]})
        page = self.call(
            ADMIN, "GET", f"/rooms/{self.rooms[channel]}/messages", dir="b", filter=own
        )
        return list(map(_text, page["chunk"]))

    def _answer(self, person, act):
        def texts():
            return [_text(e) for _, e in self._read(person) if e["type"] == "m.room.message"]

        start = len(texts())
        act()
        return wait(lambda: texts()[start:])[0]

    def _send(self, person, room, kind, content):
        self._join(person, room)
        path = f"/rooms/{room}/send/{kind}/{next(self._numbers)}"
        return self.call(person, "PUT", path, content)["event_id"]

    def _join(self, person, room):
        if (person, room) not in self._joined:
            self._joined.add((person, room))
            self.call(person, "POST", f"/join/{room}", {})

    def _read(self, person):
        since = {"since": self._since[person]} if person in self._since else {}
        sync = self.call(person, "GET", "/sync", timeout=500, **since)
        self._since[person], rooms = sync["next_batch"], sync.get("rooms", {})
        for room in rooms.get("invite", ()):
            self._join(person, room)
        for room, joined in rooms.get("join", {}).items():
            if room not in self.rooms.values():
                said = joined["timeline"]["events"]
                self._told[person] += [(room, event) for event in said if event["sender"] == BOT]
        return self._told[person]


def _text(event):
    content = event["content"]
    assert (content["msgtype"], content["m.mentions"]) == ("m.notice", {})
    assert "<!" not in content["formatted_body"]
    return content["body"]
