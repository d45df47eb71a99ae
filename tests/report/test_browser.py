"""The report as a reader meets it, in Chromium."""

import csv
from datetime import UTC, datetime, timedelta

import pytest

import unsnarl
from unsnarl.report import render
from unsnarl.types import Analyzed, Link, Message, Precedent, Reason, Receipt, Route, Stance, Topic

sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = sync_api.expect

HOSTILE = '</script><img src="missing.png" onerror="document.title=1"><!--'
FORMULA = '=HYPERLINK("x") how do I total a spreadsheet column?'
VIEWS = ("overview", "conversations", "log", "questions", "channels", "arguments", "receipt")


def chat():
    """Two conversations that interleave, and some awkward messages."""
    rows = [
        (0, "ada", "How do I mount an NTFS drive?", {"url": "https://chat.example/0"}),
        (1, "bo", "Why does the printer driver crash?", {}),
        (0, "cy", "Install `ntfs-3g`, see https://wiki.example/ntfs.", {}),
        (1, "di", "Which printer model?", {"reply_to": "1"}),
        (0, "ada", "that worked", {"reactions": {"tada": 2}}),
        (5, "@sum", FORMULA, {"url": "javascript:document.title=1"}),
        (6, HOSTILE, HOSTILE, {"channel": HOSTILE, "attachments": (HOSTILE,)}),
        (7, "نور", "شكرا " + "x" * 30_000, {"time": datetime(2024, 4, 9, tzinfo=UTC)}),
        (8, None, "", {"channel": None, "time": None}),
    ]
    for number, (thread, author, text, more) in enumerate(rows):
        time = datetime(2024, 3, 5, 9, tzinfo=UTC) + timedelta(minutes=number)
        fields = {"channel": "help", "time": time, **more}
        source = "recorded" if "reply_to" in more else "inferred"
        link = Link(str(thread), str(thread), 0.72, 0.91, source)
        yield Analyzed(Message(id=str(number), author=author, text=text, **fields), (link,))


@pytest.fixture
def open_report(browser, tmp_path, request):
    """Opens a report, and fails the test if the page asks for any other file or logs an error."""
    page = browser.new_page(timezone_id=getattr(request, "param", "UTC"))
    path, trouble = tmp_path / "report.html", []
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))
    page.on("console", lambda entry: trouble.append(entry.text))
    page.on("pageerror", trouble.append)

    def open_(results, **options):
        with path.open("w", encoding="utf-8") as file:
            render(results, Receipt(sources={"log": "irc"}, guesses=[HOSTILE]), file, **options)
        page.goto(path.as_uri())
        return page

    yield open_
    page.close()
    assert trouble == []


def visit(page, view):
    page.keyboard.press(str(VIEWS.index(view) + 1))
    expect(page.locator(f"#tab-{view}")).to_have_attribute("aria-current", "page")


def test_a_reader_untangles_searches_and_saves_the_unanswered(open_report):
    page = open_report(chat())
    expect(page.locator("h1")).to_have_text("9 messages, untangled into 6 conversations")

    visit(page, "log")
    authors = page.locator(".row .author")
    expect(authors).to_have_text(["ada", "bo", "cy", "di", "ada", "@sum", "نور"])
    page.keyboard.press("u")
    expect(authors).to_have_text(["ada", "cy", "ada", "bo", "di", "@sum", "نور"])
    expect(page.locator(".row", has_text="Which printer")).to_contain_text("recorded")

    visit(page, "conversations")
    page.keyboard.press("/")
    page.keyboard.type("NTFS-3g")
    expect(page.locator(".item")).to_have_count(1)
    reader = page.locator(".reader")
    for shown in ("Mount an NTFS drive", "Solved", "inferred 72% · conversation 91%", "🎉 2"):
        expect(reader).to_contain_text(shown)
    expect(reader.locator("mark")).to_have_text("ntfs-3g")
    links = reader.locator("a[target]").evaluate_all("(links) => links.map((link) => link.href)")
    assert links == ["https://chat.example/0", "https://wiki.example/ntfs"]

    page.get_by_role("button", name="Clear").click()
    page.keyboard.press("Escape")
    expect(page.locator(".item")).to_have_count(6)
    page.keyboard.press("j")
    expect(reader).to_contain_text(HOSTILE)

    visit(page, "questions")
    expect(page.locator("tbody tr")).to_have_text(["#help367%2 min", "Mar 2024367%2 min"])
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save as CSV").click()
    with saving.value.path().open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["text"], row["author"], row["url"]) == (f"'{FORMULA}", "'@sum", "")


def test_awkward_text_stays_text_and_fits_a_phone(open_report):
    page = open_report(chat())
    page.set_viewport_size({"width": 360, "height": 700})
    for view in VIEWS:
        visit(page, view)
        assert page.locator("img, a[href^=javascript]").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("main")).to_contain_text(HOSTILE)

    visit(page, "conversations")
    page.locator(".item", has_text="نور").click()
    expect(page.locator(".reader")).to_contain_text("10,005 more characters left out")
    expect(page.locator(".list")).to_be_hidden()
    page.go_back()
    expect(page.locator(".list")).to_be_visible()


@pytest.mark.parametrize(
    ("count", "expected"), [(0, "There are no messages"), (1, "1 message, untangled into 1 conv")]
)
def test_every_view_copes_with_next_to_nothing(open_report, count, expected):
    bare = Analyzed(Message(id="0", text="Where is the log?"), (Link("0", "0", 1, 1, "inferred"),))
    page = open_report([bare] * count)
    for view in reversed(VIEWS):
        visit(page, view)
    expect(page.locator("main")).to_contain_text(expected)


def test_a_report_past_its_limit_says_what_it_left_out(open_report):
    page = open_report(chat(), max_messages=3)
    expect(page.locator(".notice")).to_contain_text("6 messages, with the 3 oldest conversations")
    expect(page.locator(".notice")).to_contain_text("unsnarl serve")


def test_either_spelling_can_be_shown_and_search_finds_both(open_report):
    page = open_report(unsnarl.analyze([{"author": "ada", "text": "the printer comes tmrw"}]))
    page.get_by_role("link", name="Log").click()
    said = page.locator(".said")
    page.get_by_role("searchbox").fill("tomorrow")
    expect(said).to_have_text("the printer comes tmrwStandard: the printer comes tomorrow")
    page.get_by_label("Standard spelling").check()
    expect(said).to_have_text("the printer comes tomorrow")
    page.get_by_role("searchbox").fill("tmrw")
    expect(said.locator("mark")).to_have_text("tmrw")


def test_channel_health_shows_a_misplaced_opener_and_its_reason_as_text(open_report):
    scores = {"help": 0.1, HOSTILE: 0.9}
    reason = Reason(("ntfs", HOSTILE), (Precedent("6", HOSTILE, HOSTILE),))
    routes = {"0": Route(scores, HOSTILE, reason)}
    page = open_report(
        Analyzed(r.message, (*r.annotations, routes.get(r.id, Route(scores, left_alone="unsure"))))
        for r in chat()
    )
    visit(page, "channels")
    expect(page.locator(".confusion tbody tr")).to_have_count(2)
    expect(page.locator(".misplaced .chip")).to_have_text(["ntfs", HOSTILE])
    page.locator(".misplaced .asked").click()
    expect(page.locator(".reader")).to_contain_text("Mount an NTFS drive")


def test_a_dispute_opens_as_an_argument_tree(open_report):
    rows = [
        ("0", "ada", "How do I mount an NTFS drive?", "neutral"),
        ("0", "bo", "reinstall the kernel", "neutral"),
        ("0", "cy", "install ntfs-3g", "neutral"),
        ("1", "cy", HOSTILE, "attack"),
        ("3", "bo", "it is not", "attack"),
        ("2", "ada", "that worked", "support"),
        ("0", "di", "lunch, anyone", "unsure"),
    ]
    page = open_report(
        Analyzed(
            Message(id=str(number), author=author, text=text),
            (Link(parent, "0", 1.0, 1.0, "recorded"), Stance(stance, {stance: 0.9})),
        )
        for number, (parent, author, text, stance) in enumerate(rows)
    )
    page.click("#tab-arguments")
    expect(page.locator(".question")).to_contain_text(["install ntfs-3g"])
    page.click("a.item:has-text('2 attacks, 1 support')")
    in_tree_order = [rows[number][2] for number in (0, 1, 3, 4, 2, 5)]
    expect(page.locator(".argument[open] .edge")).to_contain_text(in_tree_order)
    expect(page.locator(".message:has-text('Confirmed answer')")).to_contain_text("ntfs-3g")


def test_the_topics_of_a_conversation_are_listed_and_marked(open_report):
    texts = ["How do I mount an NTFS drive?", "use ntfs-3g", "Now the printer driver crashes"]
    link, topics = Link("0", "0", 1, 1, "recorded"), [Topic(id, 0.5) for id in "002"]
    page = open_report(
        Analyzed(Message(id=str(n), text=text), (link, topics[n])) for n, text in enumerate(texts)
    )
    visit(page, "conversations")
    expect(page.locator("h3.topic")).to_have_text(["Mount an NTFS drive", "Printer driver crashes"])
    page.locator(".topics a").last.click()
    expect(page.locator(".sought")).to_contain_text(texts[2])


@pytest.mark.parametrize("open_report", ["Pacific/Honolulu"], indirect=True)
def test_times_and_dates_are_the_readers_own_until_they_choose_utc(open_report):
    page = open_report(chat())
    visit(page, "questions")
    page.locator("[name=to]").fill("2024-03-04")
    expect(page.locator(".question").last).to_contain_text("4 Mar 2024, 23:05")

    page.get_by_label("My time zone").uncheck()
    expect(page.locator(".question")).to_have_count(0)
    page.locator("[name=to]").fill("2024-03-05")
    expect(page.locator(".question").last).to_contain_text("5 Mar 2024, 09:05")
