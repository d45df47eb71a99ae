"""A real server on loopback, in a thread. Its jobs run in real processes."""

import threading
import time
from contextlib import ExitStack, closing

import pytest

import unsnarl

TOKEN = "token-of-the-tests"


@pytest.fixture
def wait_for():
    def wait(condition, patience=90):
        deadline = time.monotonic() + patience
        while not (result := condition()):
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.05)
        return result

    return wait


@pytest.fixture
def serve():
    """Serves a store, and gives a client that has the token."""
    pytest.importorskip("fastapi", reason="needs the server extra")
    import httpx2

    from unsnarl.server import serving
    from unsnarl.server.app import create_app
    from unsnarl.server.live.sources import replay_of
    from unsnarl.server.site import Site

    def start(store, max_upload=10**6, **sources):
        sources = sources or {"replay": replay_of(None, store.database)}
        site = stack.enter_context(closing(Site(store, sources, max_upload)))
        listener = stack.enter_context(serving.listen("127.0.0.1", 0, or_next=False))
        server = serving.server_for(create_app(site, TOKEN, ["chat.example"]))
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        headers = {"Authorization": f"Bearer {TOKEN}"}
        # With no certificates to load, a client is made much sooner.
        client = httpx2.Client(
            base_url=url, headers=headers, timeout=90, trust_env=False, verify=False
        )
        client.token, client.link = TOKEN, f"{url}/?token={TOKEN}"
        return stack.enter_context(client)

    with ExitStack() as stack:
        yield start


@pytest.fixture
def local():
    """A SQLite store, for what does not depend on the database."""
    with unsnarl.Store() as opened:
        yield opened


@pytest.fixture
def client(local, serve):
    return serve(local)


@pytest.fixture
def finished(wait_for):
    """Waits for the job that a request started."""

    def wait(client, response):
        assert response.status_code == 202, response.text

        def ended():
            (job,) = (j for j in client.get("/api/jobs").json() if j["id"] == response.json()["id"])
            return job["state"] in ("done", "failed", "cancelled") and job

        return wait_for(ended)

    return wait
