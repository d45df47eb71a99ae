import io
import json
import re
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from unsnarl.report import render
from unsnarl.types import Analyzed, Link, Message, Receipt


def result(number, thread=None, text="words", **fields):
    thread = str(number if thread is None else thread)
    message = Message(id=str(number), text=text, **fields)
    return Analyzed(message, (Link(thread, thread, 0.75, 0.5, "inferred"),))


def rendered(results, receipt=None, **options):
    file = io.StringIO()
    render(results, receipt, file, **options)
    return file.getvalue()


def embedded(page):
    return re.search(r'<script id="data" type="application/json">(.*?)</script>', page, re.S)[1]


def texts(page):
    return [row[2] for _, _, rows in json.loads(embedded(page))["conversations"] for row in rows]


@given(st.lists(st.sampled_from(["</script>", "<!--", "$style", "\ud83d", "\u2028"]) | st.text()))
def test_input_reaches_the_page_only_as_escaped_data(parts):
    text = " ".join(parts)
    fields = {"author": text, "channel": text, "url": text, "reactions": {text: 1}}
    page = rendered([result(0, text=text, **fields)], Receipt(sources={text: text}, notes=[text]))
    blank = rendered([])
    assert "<" not in embedded(page)
    assert page.replace(embedded(page), "") == blank.replace(embedded(blank), "")
    assert texts(page.encode().decode()) == [text]


def test_the_receipt_is_read_after_the_results():
    receipt = Receipt()

    def results():
        yield result(0)
        receipt.models["threads"] = "named at the end"

    assert "named at the end" in rendered(results(), receipt)


def test_past_its_limit_a_report_keeps_the_latest_conversations_whole():
    threads = [0, 1, 1, 1, 4, 4, 0]
    times = [datetime(2024, 3, day, tzinfo=UTC) for day in range(1, 8)]
    results = [result(n, threads[n], f"text {n}", time=times[n]) for n in range(7)]
    page = rendered(results, max_messages=5)
    assert sorted(texts(page)) == ["text 0", "text 4", "text 5", "text 6"]
    left_out = json.loads(embedded(page))["leftOut"]
    assert left_out == {"messages": 3, "conversations": 1, "until": times[3].timestamp()}


def test_one_conversation_past_the_limit_keeps_its_start():
    page = rendered([result(n, 0, f"text {n}") for n in range(5)], max_messages=2)
    assert texts(page) == ["text 0", "text 1"]
    assert json.loads(embedded(page))["leftOut"]["messages"] == 3
