import logging
import re
import signal
import subprocess
import sys

import pytest

NOBODY = {"Authorization": ""}


def test_everything_but_the_health_check_needs_the_token(client):
    schema = client.get("/openapi.json").json()
    routes = [(method, path) for path, own in schema["paths"].items() for method in own]
    others = "/", "/openapi.json", "/views/overview", "/server/scripts/main.js", "/absent"
    assert len(routes) > 20
    for method, path in [*routes, *(("get", path) for path in others)]:
        for headers in (NOBODY, {"Authorization": "Bearer wrong"}):
            response = client.request(method, re.sub(r"\{\w+\}", "1", path), headers=headers)
            assert response.status_code == (200 if path == "/healthz" else 401), path
    assert client.get(f"/api/jobs?token={client.token}", headers=NOBODY).status_code == 401


def test_the_link_is_exchanged_for_a_cookie_that_scripts_cannot_read(client):
    assert "not this server" in client.get("/?token=wrong", headers=NOBODY).text
    response = client.get(client.link, headers=NOBODY)
    cookie = response.headers["set-cookie"]
    assert (response.status_code, response.headers["location"]) == (303, "/")
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    assert client.token not in cookie
    page = client.get("/", headers=NOBODY)
    assert page.status_code == 200
    assert "default-src 'none'; script-src 'self';" in page.headers["content-security-policy"]


def test_foreign_hosts_and_cross_site_writes_are_refused(client):
    for host, status in {
        "localhost:1": 200,
        "[::1]": 200,
        "Chat.example": 200,
        "other.example": 400,
        "127.0.0.1.other.example": 400,
        "localhost:x": 400,
    }.items():
        assert client.get("/healthz", headers={"Host": host}).status_code == status, host
    own = str(client.base_url).rstrip("/")
    for headers, status in [
        ({"Origin": own}, 204),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
    ]:
        assert client.delete("/api/live", headers=headers).status_code == status, headers


def test_a_body_past_the_limit_is_refused_and_leaves_nothing(client, local):
    chunks = [b"x" * 100_000] * 11
    for path in ("/api/imports?name=big.log", "/api/threads"):
        for body in (b"".join(chunks), iter(chunks)):
            response = client.post(path, content=body, headers={"Content-Type": "application/json"})
            assert (response.status_code, "limit of 1 MB" in response.text) == (413, True)
    assert list(local.database.folder.rglob("big.log")) == []


def test_logs_and_metrics_hold_nothing_that_a_caller_sent(client, local, caplog, monkeypatch):
    def failing(query, **_):
        raise ValueError(query)

    caplog.set_level(logging.DEBUG, "unsnarl.server")
    monkeypatch.setattr(local, "search", failing)
    secret = "qzv" + "secret"
    assert client.get(f"/api/search?q={secret}").status_code == 500
    for path in (f"/{secret}", f"/views/{secret}", f"/api/review/{secret}", f"/server/{secret}"):
        assert client.get(path).status_code in (404, 422)
    metrics = client.get("/metrics").text
    assert 'route="/api/search",status="500"' in metrics
    assert "ValueError" in caplog.text
    assert secret not in metrics + caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGTERM")
def test_the_command_prints_a_link_to_loopback_and_stops_cleanly(client):
    command = [sys.executable, "-m", "unsnarl", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            server.stderr.readline()
            link = server.stderr.readline().split()[-1]
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", link)
            assert client.get(link, headers=NOBODY, follow_redirects=True).status_code == 200
        finally:
            server.send_signal(signal.SIGTERM)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_a_port_that_is_taken_is_one_clear_error(client, cli):
    run = cli("serve", "--port", client.base_url.port)
    assert (run.status, "Cannot listen" in run.err) == (1, True)
