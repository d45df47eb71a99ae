"""Reviewing a bot's nudges, on both databases and in Chromium."""

from datetime import UTC, datetime

import pytest

from unsnarl import Message
from unsnarl.bot.notes import Place
from unsnarl.bot.workspace import Options, Workspace

from ...bot.town import ON_CYCLING, ON_DATABASES, SUBJECTS, history

HOSTILE = '<img src="missing.png" onerror="document.title=1">'


def hear(workspace, author, channel, text):
    message = Message(id=author, channel=channel, time=datetime.now(UTC), author=author, text=text)
    return [workspace.record(workspace.admit(advice)) for advice in workspace.hear([message])]


def shadowing(store):
    workspace = Workspace(store.database, "irc:town", Options(), history(datetime.now(UTC)))
    workspace.join([Place(name, name) for name in SUBJECTS])
    assert hear(workspace, "ada", "garden", f"{ON_DATABASES} {HOSTILE}")
    assert hear(workspace, "bo", "database", ON_CYCLING)
    return workspace


def test_a_verdict_teaches_the_running_bot_and_forgetting_reaches_the_page(store, serve):
    workspace, client, town = shadowing(store), serve(store), {"workspace": "irc:town"}
    latest, first = client.get("/api/nudges", params=town).json()
    assert (latest["message"]["text"], latest["suggest"]) == (ON_CYCLING, "cycling")
    client.put(f"/api/nudges/{latest['code']}", json={"outcome": "belongs"}).raise_for_status()
    assert hear(workspace, "cy", "database", ON_CYCLING) == []

    workspace.delete(["bo"])
    assert store.forget(people=["ada"]) == 1
    (left,) = client.get("/api/nudges", params=town).json()
    assert (left["message"], left["words"]) == (None, [])
    assert client.put(f"/api/nudges/{first['code']}", json={"outcome": "right"}).status_code == 404
    assert client.put("/api/bots?workspace=absent", json={"mode": "on"}).status_code == 404


def test_an_admin_reviews_shadow_nudges_and_switches_the_bot_on(browser, local, client):
    expect = pytest.importorskip("playwright.sync_api").expect
    workspace, page, trouble = shadowing(local), browser.new_page(), []
    page.on("console", lambda entry: trouble.append(entry.text))
    page.on("pageerror", trouble.append)
    page.goto(client.link)
    page.locator("#tabs").get_by_text("Bot", exact=True).click()
    expect(page.locator("#nudges > li").last).to_contain_text(HOSTILE, timeout=60_000)
    page.get_by_role("button", name="Good nudge").first.click()
    expect(page.locator("main")).to_contain_text("1 good", timeout=60_000)
    page.locator("#mode-on").click()
    expect(page.locator("main")).to_contain_text("It sends nudges", timeout=60_000)
    workspace.refresh()
    assert (workspace.profile.mode, trouble) == ("on", [])
