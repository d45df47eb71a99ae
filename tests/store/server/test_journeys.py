"""What a user does, in Chromium."""

import csv
import re

import pytest

from unsnarl.api.analysis import SAMPLE

expect = pytest.importorskip("playwright.sync_api", reason="playwright is not installed").expect
expect.set_options(timeout=60_000)

HOSTILE = '<img src="missing.png" onerror="document.title=1">'


@pytest.fixture
def page(browser, client):
    """Fails the test if the page asks any other server, or logs an error."""
    page, trouble, own = browser.new_page(), [], str(client.base_url)
    page.on("request", lambda request: request.url.startswith(own) or trouble.append(request.url))
    page.on("console", lambda entry: trouble.append(entry.text))
    page.on("pageerror", trouble.append)
    page.press_button = lambda name: page.get_by_role("button", name=name).first.click()
    page.open_tab = lambda name: page.locator("#tabs").get_by_text(name, exact=True).click()
    yield page
    page.close()
    assert trouble == []


def test_upload_explore_search_and_share(page, client, saved):
    lines = "\n".join(SAMPLE.read_text("utf-8").splitlines()[:160])
    page.goto(client.link)
    expect(page.locator("h1")).to_have_text("Start with an export")
    assert "token" not in page.url
    page.set_input_files("input[type=file]", saved("garden.jsonl", lines))
    expect(page.locator(".job")).to_contain_text("Done: 160 new")
    page.get_by_text("Explore them").click()
    expect(page.locator("h1")).to_contain_text("160 messages, untangled")

    page.open_tab("Log")
    page.press_button("Untangled")
    expect(page.locator("h2.strand").first).to_be_visible()
    page.open_tab("Arguments")
    expect(page.get_by_text("Confirmed by the asker").first).to_be_visible()
    page.open_tab("Channels")
    expect(page.locator("table.confusion")).to_contain_text("#hardware")
    page.open_tab("Questions")
    page.press_button("Solved")
    expect(page.locator("#status-solved")).to_have_attribute("aria-pressed", "true")
    with page.expect_download() as download:
        page.press_button("Save as CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == page.locator("li.question").count() > 0

    page.open_tab("Conversations")
    page.get_by_role("searchbox").fill("arrestor")
    expect(page.locator("h1")).to_have_text("1 conversation")
    page.locator("a.item").click()
    expect(page.locator(".sought mark")).to_have_text("arrestor")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".sought mark")).to_have_text("arrestor")


def test_revise_a_word_and_relink_a_reply(page, client, local, chat):
    local.add(
        chat(
            ("ada", "how do I reset my router password?", {"root": "a"}),
            ("bo", f"hold the button {HOSTILE}", {"root": "a"}),
            (HOSTILE, "🎉 how can I reset the zq router password?", {"root": "b"}),
        )
    )
    page.goto(f"{client.link}#view=conversations&at=3")
    expect(page.locator(".asked-before")).to_contain_text(f"hold the button {HOSTILE}")
    page.press_button("Correct")
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="zq").click()
    page.keyboard.type("zinc\n")
    expect(dialog.locator("ins", has_text="zinc")).to_be_visible()
    dialog.locator(".earlier").get_by_text("hold the button").click()
    expect(page.locator("article.message")).to_have_count(3)
    page.press_button("Close")
    expect(page.locator(".sought .source")).to_have_text("corrected")

    page.open_tab("Playground")
    page.get_by_role("textbox").fill("my zq roof leaks 1")
    page.press_button("Analyse")
    expect(page.locator(".results")).to_contain_text("zq → zinc")


def test_review_retrain_and_undo(page, client, local, sample):
    local.add(sample[:80])
    page.goto(f"{client.link}#view=review")
    expect(page.get_by_role("button", name="Retrain")).to_be_disabled()
    for count in range(1, 9):
        page.locator("#case [aria-pressed=true]").click()
        expect(page.get_by_text(re.compile(rf"^{count} corrections? so far"))).to_be_visible()
    page.press_button("Retrain")
    expect(page.locator(".trials")).to_contain_text(re.compile(r"\d → \d right of \dIn use"))
    assert local.retrained().keys() == {"threads"}
    page.press_button("Undo")
    expect(page.locator(".trials")).to_contain_text("Undone")
    assert local.retrained() == {}


def test_revise_a_post_of_the_live_replay(page, client, local):
    page.goto(f"{client.link}#view=live")
    page.get_by_label("Keywords").fill("frost")
    page.press_button("Start")
    page.locator(".post", has_text="frost warning").click()
    page.locator("#post").get_by_role("button", name="frost").first.click()
    page.keyboard.type("ice\n")
    expect(page.locator(".normalized")).to_contain_text("ice warning")
    assert [result.channel for result in local.messages()] == ["replay"]
