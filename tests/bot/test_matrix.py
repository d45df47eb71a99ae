"""What the specification allows and a small Synapse never does, against a scripted homeserver."""

import time

import pytest

from .worlds.base import background_loop, free_port, serve

web = pytest.importorskip("aiohttp.web", reason="needs the bots extra")
pytest.importorskip("nio", reason="needs the bots extra")

ME = "@unsnarl:test"


def event(id, kind="m.room.message", **more):
    time_and_author = {"origin_server_ts": int(1000 * time.time()) + id, "sender": "@ada:test"}
    return {"event_id": f"${id}", "type": kind, **time_and_author, **more}


def said(id, text, **more):
    return event(id, content={"msgtype": "m.text", "body": text, **more})


def room(name):
    state = {"events": [event(0, "m.room.name", state_key="", content={"name": name})]}
    return {"state": state, "timeline": {"events": [], "limited": True, "prev_batch": name}}


def test_backfill_and_the_end_of_a_token(cli, kept, monkeypatch):
    edit = {"m.relates_to": {"rel_type": "m.replace", "event_id": "$1"}}
    edit["m.new_content"] = {"msgtype": "m.text", "body": "my key is gone"}
    rooms = {"join": {f"!{name}:test": room(name) for name in ("closed", "help")}}
    #: By the token that a request gives: the answers to it, in turn.
    answers = {
        "whoami": [(200, {"user_id": ME})],
        "sync": [(200, {"next_batch": "later", "rooms": rooms})] * 2,
        "closed": [(403, {"errcode": "M_FORBIDDEN", "error": ""})] * 2,
        "help": [(502, {}), (200, {"chunk": [said(2, "* edited", **edit)], "end": "hidden"})],
        "hidden": [(200, {"chunk": [], "end": "first"})],
        "first": [(200, {"chunk": [said(1, "my key is sesame")]})],
        "later": [(401, {"errcode": "M_UNKNOWN_TOKEN", "error": ""})],
    }

    async def answer(request):
        token = request.query.get("from") or request.query.get("since") or request.url.name
        status, body = answers[token].pop(0)
        return web.json_response({"start": token} | body, status=status)

    (app := web.Application()).router.add_get("/{path:.*}", answer)
    monkeypatch.setenv("MATRIX_TOKEN", "matrix-of-the-tests")
    with background_loop() as run:
        stop = serve(run, app, port := free_port())
        result = cli("bot", "matrix", f"http://127.0.0.1:{port}")
        stop()
    assert (result.status, "Check MATRIX_TOKEN" in result.err) == (1, True)
    assert kept() == ["my key is gone"]
