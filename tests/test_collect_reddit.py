"""`collect reddit`, against a stand-in on the loopback address that pages and limits requests."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

praw = pytest.importorskip("praw", reason="needs the bots extra")

POSTS, PAGE = ["p1", "p2", "p3"], 2
WINDOW_SECONDS = 0.9
COMMON = {"subreddit": "tea", "author": "ada", "created_utc": 1_700_000_000}


def listing(children, after=None):
    return {"kind": "Listing", "data": {"children": children, "after": after}}


def post(id):
    fields = {"title": "Tea &amp; <milk>", "selftext": "", "num_comments": 4, "is_self": True}
    return {"kind": "t3", "data": {"id": id, "name": f"t3_{id}", **fields, **COMMON}}


def comment(id, parent, *replies):
    fields = {"parent_id": parent, "link_id": f"t3_{id[:2]}", "body": f"comment {id}"}
    fields["replies"] = listing(replies) if replies else ""
    return {"kind": "t1", "data": {"id": id, "name": f"t1_{id}", **fields, **COMMON}}


def more(parent, *children):
    """With no children, this is "continue this thread"."""
    id = children[0] if children else "_"
    fields = {"parent_id": parent, "count": len(children), "children": children}
    return {"kind": "more", "data": {"id": id, "name": f"t1_{id}", **fields}}


class Reddit(BaseHTTPRequestHandler):
    def do_POST(self):
        self.do_GET()

    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        path, asked = address.path.strip("/"), dict(parse_qsl(f"{address.query}&{body}"))
        self.server.paths.append(path)
        self.server.agent = self.headers["User-Agent"]
        used, reset = self.spend_one_request()
        status = 429 if used > self.server.allowance else self.server.faults.pop(path, 200)
        refusal = {"error": status, "message": "refused"}
        content = json.dumps(self.answer(path.split("/"), asked) if status == 200 else refusal)
        self.server.statuses.append(status)
        self.send_response(status)
        self.send_header("x-ratelimit-used", used)
        self.send_header("x-ratelimit-remaining", max(self.server.allowance - used, 0.0))
        self.send_header("x-ratelimit-reset", reset)
        if status == 429:
            self.send_header("retry-after", max(reset, 1))
        self.send_header("content-length", len(content))
        self.end_headers()
        self.wfile.write(content.encode())

    def spend_one_request(self):
        """Requests so far in this window, and the whole seconds until the next."""
        server, now = self.server, time.monotonic()
        if now >= server.window_end:
            server.used, server.window_end = 0, now + WINDOW_SECONDS
        server.used += 1
        return server.used, int(server.window_end - now)

    def answer(self, path, asked):
        match path:
            case ["api", "v1", "access_token"]:
                return {"access_token": "t", "expires_in": 3600, "scope": "*"}
            case ["r", "tea", "new"]:
                start = POSTS.index(asked["after"][3:]) + 1 if "after" in asked else 0
                page = POSTS[start : start + PAGE]
                return listing(
                    list(map(post, page)), None if POSTS[-1] in page else f"t3_{page[-1]}"
                )
            case ["comments", id]:
                first = comment(f"{id}a", f"t3_{id}", more(f"t1_{id}a"))
                return [listing([post(id)]), listing([first, more(f"t3_{id}", f"{id}c", f"{id}d")])]
            case ["comments", id, "_", deep]:
                branch = comment(deep, f"t3_{id}", comment(f"{id}b", f"t1_{deep}"))
                return [listing([post(id)]), listing([branch])]
            case ["api", "morechildren"]:
                things = [comment(id, asked["link_id"]) for id in asked["children"].split(",")]
                return {"json": {"errors": [], "data": {"things": things}}}

    def log_message(self, *arguments):
        pass


@pytest.fixture
def reddit(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), Reddit)
    server.paths, server.statuses, server.faults = [], [], {}
    server.allowance, server.window_end = 1000, 0
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "praw.ini").write_text(
        f"[DEFAULT]\noauth_url={address}\nreddit_url={address}\n"
    )
    monkeypatch.delenv("APPDATA", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("praw_client_id", "made-up")
    monkeypatch.setenv("praw_client_secret", "made-up")
    monkeypatch.setattr(praw.config.Config, "CONFIG", None)
    settings = praw.config.Config("DEFAULT")
    assert settings.oauth_url == settings.reddit_url == address
    yield server
    server.shutdown()
    server.server_close()


def by_id(output):
    return {row["id"]: row for row in map(json.loads, output.splitlines())}


def test_whole_trees_come_through_pages_and_rate_limits(cli, reddit):
    reddit.allowance = 5
    # Another program with the same credentials can use up a window unannounced.
    reddit.faults["api/morechildren"] = 429
    result = cli("collect", "reddit", "r/tea")
    rows = by_id(result.out)
    assert len(rows) == 5 * len(POSTS)
    assert (rows["t1_p3b"]["reply_to"], rows["t1_p3b"]["root"]) == ("t1_p3a", "t3_p3")
    assert rows["t3_p1"]["text"] == "Tea &amp; <milk>"
    assert "Missing" not in result.err
    assert reddit.statuses.count(429) == 1


def test_a_stopped_run_resumes(cli, reddit, tmp_path):
    reddit.faults["comments/p2"] = 400
    stopped = cli("collect", "reddit", "tea", "-o", "tea.jsonl")
    assert (stopped.status, "again" in stopped.err) == (1, True)
    assert not (tmp_path / "tea.jsonl").exists()
    assert cli("collect", "reddit", "tea", "-o", "tea.jsonl").status == 0
    assert len(by_id((tmp_path / "tea.jsonl").read_text())) == 5 * len(POSTS)
    assert reddit.paths.count("comments/p1") == 1


def test_what_was_not_expanded_is_reported_and_fetched_next_time(cli, reddit):
    reddit.faults["comments/p2"] = 403
    result = cli("collect", "reddit", "tea", "--expand", "0", "--limit", "2")
    assert "3 or more comments of post p1" in result.err
    assert "post p2: received 403" in result.err
    assert set(by_id(result.out)) == {"t3_p1", "t1_p1a"}
    assert len(by_id(cli("collect", "reddit", "tea").out)) == 5 * len(POSTS)


def test_a_post_withheld_by_law_is_passed_over(cli, reddit, monkeypatch):
    reddit.faults["comments/p2"] = 451
    monkeypatch.setenv("praw_user_agent", "python:tea:1 (by /u/ada)")
    result = cli("collect", "reddit", "tea")
    assert (len(by_id(result.out)), "post p2: received 451" in result.err) == (10, True)
    assert reddit.agent.startswith("python:tea:1 (by /u/ada)")


@pytest.mark.parametrize(
    ("path", "status", "advice"),
    [("api/v1/access_token", 401, "praw_client_id"), ("r/tea/new", 403, "private")],
)
def test_a_refusal_is_explained(cli, reddit, path, status, advice):
    reddit.faults[path] = status
    result = cli("collect", "reddit", "tea")
    assert (result.status, advice in result.err) == (1, True)


def test_nothing_is_sent_without_credentials_or_a_proper_name(cli, reddit, monkeypatch):
    assert cli("collect", "reddit", "green tea").status == 2
    assert "at most 1,000" in cli("collect", "reddit", "tea", "--limit", 1001).err
    monkeypatch.delenv("praw_client_id")
    assert "no Reddit credentials" in cli("collect", "reddit", "tea").err
    assert reddit.paths == []
