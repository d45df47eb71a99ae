"""The feeds, against local servers that behave as Jetstream and Mastodon do."""

import json
import threading
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from queue import Queue
from types import SimpleNamespace

import pytest

websockets = pytest.importorskip("websockets.sync.server", reason="needs the server extra")
pytest.importorskip("fastapi", reason="needs the server extra")

from unsnarl.server.live import feed  # noqa: E402
from unsnarl.server.live.sources import Jetstream, Mastodon  # noqa: E402

HANG_UP = object()


@pytest.fixture
def platform(monkeypatch):
    """Sends what is put in `frames` to whoever is connected, and answers `pages` over HTTP."""
    monkeypatch.setattr(feed, "FIRST_PAUSE", 0.01)
    monkeypatch.setenv("no_proxy", "*")
    own = SimpleNamespace(frames=Queue(), requests=[], times=[], pages={}, refusals=[])

    def answer(connection, request):
        own.requests.append(request)
        own.times.append(datetime.now(UTC))
        if own.refusals:
            response = connection.respond(own.refusals.pop(), "no")
            own.reset = datetime.now(UTC) + timedelta(seconds=0.5)
            response.headers["X-RateLimit-Reset"] = own.reset.isoformat().replace("+00:00", "Z")
            return response
        page = own.pages.get(request.path.partition("?")[0])
        return None if page is None else connection.respond(200, json.dumps(page))

    def stream(connection):
        while (frame := own.frames.get()) is not HANG_UP:
            connection.send(frame if isinstance(frame, str) else json.dumps(frame))

    own.send = lambda *frames: [own.frames.put(frame) for frame in frames]
    with ExitStack() as stack:
        server = stack.enter_context(
            websockets.serve(stream, "127.0.0.1", 0, process_request=answer)
        )
        threading.Thread(target=server.serve_forever).start()
        stack.callback(own.send, HANG_UP, HANG_UP, HANG_UP)
        own.address = f"127.0.0.1:{server.socket.getsockname()[1]}"
        yield own


@pytest.fixture
def follow(local, serve, platform, wait_for):
    def start(source, *keywords):
        client = serve(local, feed=source)
        client.put("/api/live", json={"source": "feed", "keywords": keywords})
        client.news = lambda: client.get("/api/live").json()
        client.shows = lambda *texts: wait_for(
            lambda: [post["message"]["text"] for post in client.news()["posts"]] == list(texts)
        )
        return client

    return start


def skeet(key, text=None, did="did:plc:ada"):
    commit = {"operation": "create" if text else "delete", "collection": "app.bsky.feed.post"}
    record = {"record": {"text": text, "createdAt": "2024-03-05T09:00:00Z"}} if text else {}
    event = {"did": did, "time_us": 1709629200000000 + key, "kind": "commit"}
    return event | {"commit": commit | record | {"rkey": str(key)}}


def toot(id, text):
    status = {"id": str(id), "created_at": "2024-03-05T09:00:00Z", "content": f"<p>{text}</p>"}
    return status | {"account": {"acct": "ada", "id": "1"}, "visibility": "public"}


def test_jetstream_is_filtered_resumed_and_obeyed(follow, platform, local, wait_for):
    platform.refusals += [503, 503]
    client = follow(Jetstream(f"ws://{platform.address}/subscribe"), "Tea", "green pump")
    identity = {"did": "did:plc:bo", "kind": "identity", "identity": {"did": "did:plc:bo"}}
    first = skeet(1, "zq tea?")
    platform.send(identity, "{damaged", {"did": 1}, first, first, skeet(2, "steam"), HANG_UP)
    platform.send(first, skeet(3, "the pump is green", "did:plc:bo"))
    client.shows("zq tea?", "the pump is green")
    assert platform.requests[-1].path == (
        "/subscribe?wantedCollections=app.bsky.feed.post&cursor=1709629195000002"
    )

    assert list(local.messages()) == []
    revised = client.put("/api/live/1", json={"start": 0, "end": 2, "text": "some"}).json()
    assert revised["normalized"] == "some tea?"
    assert [found.conversation.channel for found in local.search("tea")] == ["feed"]
    gone = {"did": "did:plc:bo", "kind": "account", "account": {"status": "deleted"}}
    platform.send(skeet(1), first, gone, skeet(4, "more tea"))
    client.shows("more tea")
    assert local.search("tea") == []
    assert client.get("/api/live/1").status_code == 404


def test_a_paused_account_is_hidden_and_a_huge_event_is_survived(follow, platform, local):
    client = follow(Jetstream(f"ws://{platform.address}"))
    platform.send(skeet(1, "zq tea?"))
    client.shows("zq tea?")
    client.put("/api/live/1", json={"start": 0, "end": 2, "text": "some"})
    paused = {"did": "did:plc:ada", "account": {"active": False, "status": "deactivated"}}
    back = {"did": "did:plc:bo", "account": {"active": True}}
    platform.send(paused, {"padding": "x" * 2**21}, skeet(2, "hello", "did:plc:bo"), back)
    client.shows("hello")
    assert (len(platform.requests), len(local.search("tea"))) == (1, 1)


def test_a_flood_is_shed_and_old_posts_expire(follow, platform, wait_for, monkeypatch):
    monkeypatch.setattr(feed, "CAP", 20)
    monkeypatch.setattr(feed, "RATE", 0)
    client = follow(Jetstream(f"ws://{platform.address}"))
    platform.send(*(skeet(key, f"post {key}") for key in range(500)))
    wait_for(lambda: client.news()["counts"] == {"shown": 50, "shed": 450})
    assert client.news()["serials"] == list(range(31, 51))


def test_mastodon_streams_from_the_host_that_it_names(follow, platform):
    urls = {"streaming": f"ws://{platform.address}"}
    platform.pages["/api/v2/instance"] = {"configuration": {"urls": urls}}
    client = follow(Mastodon(f"http://{platform.address}", "sesame"))

    def event(name, payload):
        return {"stream": ["public"], "event": name, "payload": payload}

    platform.send(*(event("update", json.dumps(toot(n, f"toot {n}"))) for n in (1, 2)), ":thump")
    platform.send(event("delete", "1"), event("status.update", json.dumps(toot(2, "edited"))))
    client.shows("edited")
    assert platform.requests[-1].headers["Authorization"] == "Bearer sesame"
    assert "sesame" not in platform.requests[-1].path + json.dumps(client.news())


def test_mastodon_is_polled_without_a_token_until_it_refuses(follow, platform, wait_for):
    timeline = "/api/v1/timelines/public"
    platform.pages[timeline] = [toot(3, "c"), toot(2, "b"), toot(1, "a")]
    client = follow(Mastodon(f"http://{platform.address}", None, pause=0.05))
    client.shows("a", "b", "c")
    platform.pages[timeline] = [toot(4, "d"), toot(3, "c"), toot(1, "a")]
    client.shows("a", "c", "d")
    platform.refusals.append(422)
    wait_for(lambda: client.news()["state"] == "stopped")
    assert "MASTODON_TOKEN" in client.news()["error"]


def test_mastodons_rate_limit_is_waited_out(follow, platform):
    platform.pages["/api/v1/timelines/public"] = [toot(1, "a")]
    platform.refusals.append(429)
    follow(Mastodon(f"http://{platform.address}", None)).shows("a")
    assert platform.times[1] >= platform.reset
    assert platform.requests[0].headers["User-Agent"].startswith("unsnarl/")


@pytest.mark.parametrize(("refusals", "advice"), [([404], "--mastodon"), ([], "read:statuses")])
def test_mastodon_is_given_up_when_trying_again_is_no_use(
    follow, platform, wait_for, refusals, advice
):
    urls = {"streaming": f"ws://{platform.address}"}
    platform.pages["/api/v2/instance"] = {"configuration": {"urls": urls}}
    platform.refusals += refusals
    platform.send({"error": "Access token does not have the required scopes", "status": 401})
    client = follow(Mastodon(f"http://{platform.address}", "sesame"))
    wait_for(lambda: client.news()["state"] == "stopped")
    assert advice in client.news()["error"]
    assert platform.requests[0].headers["Authorization"] == "Bearer sesame"


def test_a_source_is_chosen_by_name_and_never_by_address(client, platform):
    response = client.put("/api/live", json={"source": f"ws://{platform.address}"})
    assert (response.status_code, platform.requests) == (400, [])
