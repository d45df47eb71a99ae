"""One document for each conversation, as JSON Lines and as Markdown."""

import json
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from unsnarl.output import write
from unsnarl.types import Analyzed, Link, Message

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [
    *"#*_`~>-+=|:![]()<&\\$ \t\n\ra1",
    *["<script>", "1. ", "---", "    ", "&amp;", "[a](b)", "[a]: b", "**", "```", "a_b"],
]
hostile = st.lists(st.sampled_from(MARKUP), max_size=12).map("".join)


def said(id, author, text, parent=None, thread=None, **fields):
    time = datetime(2024, 3, 5, 7, int(id), tzinfo=UTC)
    message = Message(id=id, channel="help", time=time, author=author, text=text, **fields)
    return Analyzed(message, (Link(parent or id, thread or id, 0.9, 0.9, "inferred"),))


INTERLEAVED = [
    said("1", "ada", "the printer driver fails", url="https://example.org/m/1"),
    said("2", "cy", "anyone for lunch?"),
    said("3", "bo", "try this\n```sh\n# as root\nlpinfo -v\n```", "1", "1", attachments=("a.log",)),
]


def markdown_of(results):
    with tempfile.TemporaryDirectory() as folder:
        write(results, Path(folder) / "out.md")
        return (Path(folder) / "out.md").read_text(encoding="utf-8")


def test_a_json_document_is_ready_for_an_index(capsys):
    write(INTERLEAVED, "-", per="conversation")
    printer, lunch = map(json.loads, capsys.readouterr().out.splitlines())
    assert "printer" in printer.pop("title").lower()
    assert printer == {
        "id": "1",
        "channel": "help",
        "people": ["ada", "bo"],
        "start": "2024-03-05T07:01:00Z",
        "end": "2024-03-05T07:03:00Z",
        "url": "https://example.org/m/1",
        "message_ids": ["1", "3"],
        "text": "ada: the printer driver fails\n"
        "bo: try this\n  ```sh\n  # as root\n  lpinfo -v\n  ``` [a.log]",
    }
    assert lunch["message_ids"] == ["2"]


def test_without_inferred_links_conversations_are_the_recorded_ones(capsys):
    messages = [
        Message(id="1", text="a"),
        Message(id="2", text="b", root="a topic"),
        Message(id="3", text="c", reply_to="1"),
        Message(id="4", text="d", root="a topic"),
    ]
    write(map(Analyzed, messages), "-", per="conversation")
    documents = map(json.loads, capsys.readouterr().out.splitlines())
    assert [document["message_ids"] for document in documents] == [["1", "3"], ["2", "4"]]


def test_markdown_gives_the_facts_and_then_the_messages():
    text = markdown_of(INTERLEAVED)
    assert (
        "- Channel: help\n- People: ada, bo\n"
        "- Time: 2024-03-05 07:01 to 2024-03-05 07:03 UTC\n- Messages: 1, 3\n\n"
        "**ada** · [2024-03-05 07:01](https://example.org/m/1)\n\n> the printer driver fails\n"
    ) in text
    page = RENDERER.render(text)
    assert page.count("<h1>") == 2
    assert '<code class="language-sh"># as root\nlpinfo -v\n</code>' in page
    assert "Attached: a.log" in page


@settings(max_examples=300)
@given(text=hostile, name=hostile)
def test_what_people_typed_never_becomes_markup(text, name):
    tokens = RENDERER.parse(markdown_of([said("1", name, text, url=f"javascript:{text}")]))
    kinds = [token.type for token in tokens]
    once = ["heading_open", "bullet_list_open"]
    assert [kinds.count(kind) for kind in once] == [1, 1]
    assert kinds.count("blockquote_open") <= 1
    assert not {"html_block", "code_block", "hr", "table_open", "ordered_list_open"} & set(kinds)

    start = kinds.index("blockquote_open") if "blockquote_open" in kinds else len(kinds)
    spans = [span for token in tokens for span in token.children or ()]
    assert not {span.type for span in spans} & {"html_inline", "link_open", "image", "em_open"}
    body = [span for token in tokens[start:] for span in token.children or ()]
    assert {span.type for span in body} <= {"text", "hardbreak", "code_inline"}
    if "`" not in text:
        assert "".join("".join(span.content for span in body).split()) == "".join(text.split())
