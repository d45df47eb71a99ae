"""No command or page opens a connection, except to the service that it was told to use.

The bots run under the same guard in `tests/bot`.
"""

import json
import re
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import unsnarl
from unsnarl.cli.app import app

LINKS = "see {0}/page, ![a picture]({0}/a.png) and <img src='{0}/b.png'>?"
COMMANDS = """
demo
analyze chat.jsonl -o report.html --pseudonymize
analyze chat.jsonl -o chat.csv
questions chat.jsonl
threads long.jsonl --workers 2 -o threads.jsonl
normalize chat.jsonl
segment chat.jsonl -o -
stance chat.jsonl -o -
route chat.jsonl -o -
convert chat.jsonl -o corpus/
import chat.jsonl
search pump
export -o export.jsonl
retrain routing
forget --channel hardware
train stance pairs.jsonl -o model
evaluate stance pairs.jsonl --model model
models
bot backtest chat.jsonl
bot slack --manifest
completion bash
"""
#: One process runs them all, since starting is most of their cost.
RUN_EACH = """
import json, sys
from unsnarl.cli import main
for words in json.loads(sys.argv[1]):
    try:
        main(words)
    except SystemExit as end:
        print("Status", end.code, words[0], file=sys.stderr)
"""


@pytest.fixture
def bystander():
    """A server that refuses every request, and lists their paths in `asked`."""

    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_error(401)

        do_POST = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def chat(sample, bystander, tmp_path):
    """An export whose last message is full of links to the bystander."""
    last = sample[99]
    where = {"channel": last.channel, "time": last.time, "url": f"{bystander.url}/original"}
    linking = unsnarl.Message(id="links", author="ada", text=LINKS.format(bystander.url), **where)
    unsnarl.write([*sample[:100], linking], path := tmp_path / "chat.jsonl")
    return path


def statuses(commands, environment, folder):
    command = [sys.executable, "-c", RUN_EACH, json.dumps(commands)]
    run = subprocess.run(command, env=environment, cwd=folder, capture_output=True, check=True)
    said = run.stderr.decode(errors="replace")
    return [int(status) for status in re.findall(r"Status (\d+)", said)], said


def test_the_guard_sees_into_a_child_process(guard, bystander):
    child = f"import urllib.request as u; u.urlopen('{bystander.url}')"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    subprocess.run([sys.executable, "-c", parent], env=guard.environment(), capture_output=True)
    assert guard.refused() == [f"socket.connect {bystander.server_address}"]
    assert bystander.asked == []


def test_no_command_connects_anywhere(guard, chat, sample, tmp_path):
    from unsnarl.runners.partitions import PARTITION

    commands = [shlex.split(line) for line in COMMANDS.strip().splitlines()]
    named = {name for name in app if not name.startswith("-")}
    assert named - {words[0] for words in commands} == {"collect", "serve"}
    filler = [{"text": "ok", "channel": str(n % 2)} for n in range(PARTITION + 1)]
    pairs = [
        {"parent": parent.text, "reply": reply, "label": label}
        for parent in sample[:10]
        for reply, label in (("no, wrong", "attack"), ("yes!", "support"), ("when?", "neutral"))
    ]
    for name, rows in (("long.jsonl", filler), ("pairs.jsonl", pairs)):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    with unsnarl.Store() as store:
        store.add(sample[:30])
        for message in sample[:30]:
            store.correct("routing", message.id, channel=message.channel)

    found, said = statuses(commands, guard.environment(), tmp_path)
    assert found == [0] * len(commands), said
    assert guard.refused() == []
    assert guard.processes() > 1


@pytest.mark.parametrize(
    ("library", "words", "asked"),
    [
        ("praw", "reddit tea", ["/api/v1/access_token"]),
        ("trafilatura", "articles {}/a -o corpus --delay 0", ["/robots.txt", "/a"]),
    ],
)
def test_a_collector_asks_only_the_service_that_it_was_given(
    guard, bystander, tmp_path, library, words, asked
):
    pytest.importorskip(library, reason="needs an extra")
    addresses = f"[DEFAULT]\noauth_url={bystander.url}\nreddit_url={bystander.url}\n"
    (tmp_path / "praw.ini").write_text(f"{addresses}client_id=a\nclient_secret=b\n")
    command = ["collect", *words.format(bystander.url).split()]
    statuses([command], guard.environment(bystander.server_port), tmp_path)
    assert (bystander.asked, guard.refused()) == (asked, [])


def visit_every_tab(browser, address, before=lambda page: None):
    """The addresses that the page asked for."""
    page, asked = browser.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url))
    page.goto(address)
    before(page)
    for tab in page.locator("#tabs a").all():
        tab.click()
        page.wait_for_timeout(300)
    page.locator("#tabs").get_by_text("Conversations").click()
    page.get_by_role("searchbox").fill("picture")
    page.locator("article.message", has_text="b.png").wait_for()
    page.close()
    return asked


def test_the_report_asks_for_nothing(browser, chat, bystander, tmp_path):
    unsnarl.write(unsnarl.analyze(chat), report := tmp_path / "report.html")
    assert visit_every_tab(browser, report.as_uri()) == [report.as_uri()]
    assert bystander.asked == []


def test_the_app_and_its_pages_keep_to_themselves(browser, guard, chat, bystander):
    pytest.importorskip("fastapi", reason="needs the server extra")

    def upload(page):
        page.set_input_files("input[type=file]", chat)
        page.get_by_text("Explore them").click(timeout=120_000)

    # A feed that is on offer is not contacted until someone starts it.
    feeds = ["--mastodon", bystander.url, "--jetstream", bystander.url.replace("http", "ws")]
    command = [sys.executable, "-m", "unsnarl", "serve", "--port", "0", *feeds]
    with subprocess.Popen(command, env=guard.environment(), stderr=subprocess.PIPE) as server:
        try:
            links = (re.search(r"(http://\S+/)\?\S+", line.decode()) for line in server.stderr)
            link = next(filter(None, links))
            asked = visit_every_tab(browser, link[0], upload)
        finally:
            server.terminate()
    assert {"views/channel_health", "api/playground", "api/live"} <= {
        url.removeprefix(link[1]).partition("?")[0] for url in asked
    }
    assert [url for url in asked if not url.startswith(link[1])] == []
    assert (bystander.asked, guard.refused(), guard.processes()) == ([], [], 2)
