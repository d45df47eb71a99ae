"""What is particular to Slack."""

import asyncio
import json
import time

import httpx2
import pytest

from .town import ON_CYCLING, ON_DATABASES, PRIVATE
from .worlds.base import ADMIN, free_port, is_listening, running_bot, wait


@pytest.mark.timeout(300)
def test_backfill_pages_waits_and_resumes_and_a_burst_arrives_whole(slack, kept, tmp_path):
    from aiohttp import web

    start, refused = time.time() - 1000, []
    rows = [slack.row("ada", "garden", f"old {n}", at=start + n) for n in range(10)]
    slack.history["Cgarden"][0] |= {"reply_count": 1, "thread_ts": rows[0]["ts"]}
    slack.row("bo", "garden", "reply", at=start + 20, thread_ts=rows[0]["ts"])
    slack.members["Cgarden"].remove("UBOT")

    def limit(method, arguments):
        if method == "conversations.history" and arguments.get("cursor") in ("3", "6"):
            refused.append(time.monotonic())
            pause = "1000" if arguments["cursor"] == "6" else "1"
            if len(refused) != 2:
                return web.json_response({"ok": False}, status=429, headers={"Retry-After": pause})
        return None

    slack.interfere = limit
    with running_bot(slack, tmp_path / "bot.log", "--join"):
        wait(lambda: len(refused) == 3)
        slack.command(ADMIN, "status")
    assert refused[1] - refused[0] >= 1
    assert kept() == [f"old {n}" for n in range(4, 10)]

    slack.interfere, slack.calls = lambda *_: None, []
    with running_bot(slack, tmp_path / "bot.log"):
        wait(lambda: len(kept()) == 11)
        asked = [
            each for each in slack.sent("conversations.history") if each["channel"] == "Cgarden"
        ]
        assert asked[0]["latest"] == rows[4]["ts"]

        burst = [
            slack.row("ada", "cycling", f"burst {n}", at=start + 999 + n / 1000) for n in range(200)
        ]
        slack.history["Ccycling"].clear()
        slack.emit(*burst, *burst[::2])
        slack.command(ADMIN, "status")
    assert kept()[11:] == [f"burst {n}" for n in range(200)]


def test_backfill_outlasts_refusals_and_finds_late_replies(slack, kept, tmp_path):
    from aiohttp import web

    start = time.time() - 1000
    gone, asked = (slack.row("ada", "garden", f"old {n}", at=start + n) for n in range(2))
    slack.history["Cgarden"][0] |= {"reply_count": 1, "latest_reply": asked["ts"]}
    slack.members["Ccycling"].remove("UBOT")

    def refuse(method, arguments):
        if method == "conversations.join":
            return web.json_response({"ok": False, "error": "restricted_action"})
        if arguments.get("ts") == gone["ts"]:
            return web.json_response({"ok": False, "error": "thread_not_found"})
        return None

    slack.interfere = refuse
    with running_bot(slack, tmp_path / "bot.log", "--join"):
        wait(lambda: len(slack.sent("conversations.history")) == 3)
        slack.command(ADMIN, "status")
    assert kept() == ["old 0", "old 1"]
    assert len(slack.sent("users.list")) == 2  # Both of its pages, once.

    reply = slack.row("bo", "garden", "while it was away", thread_ts=asked["ts"])
    slack.history["Cgarden"][1] |= {"reply_count": 1, "latest_reply": reply["ts"]}
    with running_bot(slack, tmp_path / "bot.log"):
        wait(lambda: kept()[2:] == ["while it was away"])


def test_someone_who_is_not_known_to_be_a_full_member_counts_as_a_guest(slack):
    from unsnarl.bot.platforms.slack.directory import Directory
    from unsnarl.bot.platforms.slack.web import Web

    async def story():
        web = Web(slack.secrets["SLACK_BOT_TOKEN"], f"{slack.url}/api")
        web.client.proxy = None
        directory = Directory(web, await web.call("auth.test"))
        await directory.read_people()
        slack.members["Ccycling"].add("newcomer")
        before = await directory.may_repost("Cgarden", "Ccycling")
        directory.note_person({"id": "newcomer"})
        return before, await directory.may_repost("Cgarden", "Ccycling")

    assert asyncio.run(story()) == (False, True)


@pytest.mark.timeout(300)
def test_signed_requests_and_guests(slack, kept, export, tmp_path):
    from slack_sdk.signature import SignatureVerifier

    def post(body, secret=slack.secrets["SLACK_SIGNING_SECRET"], age=0):
        stamp, content = str(int(time.time() - age)), json.dumps(body)
        signature = SignatureVerifier(secret).generate_signature(timestamp=stamp, body=content)
        headers = {"X-Slack-Request-Timestamp": stamp, "X-Slack-Signature": signature}
        headers["Content-Type"] = "application/json"
        return client.post("/slack/events", content=content, headers=headers)

    def deliver(kind, *payloads):
        assert all(post(payload).status_code == 200 for payload in payloads)

    port = free_port()
    client = httpx2.Client(
        base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=90, verify=False
    )
    slack.deliver, slack.wait_for_bot = deliver, lambda: wait(lambda: is_listening(port))
    with client, running_bot(slack, tmp_path / "bot.log", "--port", port, "--history", export):
        assert "hello" in post({"type": "url_verification", "challenge": "hello"}).text
        event = slack.callback({"type": "message", "channel": "Cgarden", "ts": "1.0"})
        assert post(event, secret="another").status_code == 401
        assert post(event, age=600).status_code == 401

        slack.command(ADMIN, "on")
        shortcut = {
            "type": "message_action",
            "callback_id": "where",
            "message": {"text": ON_CYCLING},
        }
        assert "Try #cycling" in slack.interact("ada", **shortcut)
        assert "cycling" not in slack.interact("guest", **shortcut)
        assert "that you can see" in slack.command("ada", f"catch me up <#C{PRIVATE}|>")
        # The guest in #database cannot see #garden.
        slack.say("ada", "garden", ON_DATABASES)
        (nudge,) = wait(lambda: slack.nudges("ada"))
        assert "Move it" not in nudge.buttons

        linking = slack.row("bo", "cycling", "") | {"text": f"ask in <#C{PRIVATE}|>"}
        slack.emit(linking)
        assert f"in #{PRIVATE} is low" in slack.command(ADMIN, f"sensitivity <#C{PRIVATE}|> low")
        assert f"ask in #C{PRIVATE}" in kept()[-1]


def test_a_missing_or_wrong_token_is_explained_and_not_shown(slack, cli, monkeypatch):
    for name in ("SLACK_BOT_TOKEN", "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"):
        monkeypatch.delenv(name, raising=False)
    result = cli("bot", *slack.arguments)
    assert (result.status, "Set SLACK_BOT_TOKEN" in result.err) == (1, True)
    monkeypatch.setenv("SLACK_BOT_TOKEN", slack.secrets["SLACK_BOT_TOKEN"])
    monkeypatch.setenv("SLACK_APP_TOKEN", "xapp-mistyped")
    result = cli("bot", *slack.arguments)
    assert (result.status, "invalid_auth" in result.err) == (1, True)
    assert "mistyped" not in result.err


def test_the_manifest_suits_each_transport(slack, cli):
    plain = json.loads(cli("bot", *slack.arguments, "--manifest").out)["settings"]
    assert plain["socket_mode_enabled"]
    options = "--manifest", "--public-url", "https://chat.example/"
    signed = json.loads(cli("bot", *slack.arguments, *options).out)["settings"]
    assert not signed["socket_mode_enabled"]
    assert signed["interactivity"]["request_url"] == "https://chat.example/slack/events"
