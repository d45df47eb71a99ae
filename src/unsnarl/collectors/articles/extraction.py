"""From a page to its paragraphs of prose. Whatever would give a boundary away is left out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt

from unsnarl.errors import needs_extra
from unsnarl.text.sentences import guess_language, sentences

with needs_extra("train", "Collecting articles"):
    import trafilatura

_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\r?\n.*?\n\1\r?\n", re.DOTALL)
_CLOSED = re.compile(r"[.!?…。！？][\"'”’»)\]]*$")
_FOOTNOTE = re.compile(r"\[\^?\d{1,3}\]")

#: A paragraph's text, or None for a heading.
Block = str | None


def html_blocks(html: str) -> Iterator[Block]:
    article = trafilatura.bare_extraction(html, include_comments=False, include_tables=False)
    for element in getattr(article, "body", ()):
        if element.tag == "head":
            yield None
        elif element.tag == "p":
            for line_break in element.iter("lb"):
                line_break.text = " "
            yield "".join(element.itertext())


def markdown_blocks(text: str) -> Iterator[Block]:
    tokens = MarkdownIt("commonmark").enable("table").parse(_FRONT_MATTER.sub("", text))
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            yield None
        elif opening.type == "paragraph_open" and opening.level == 0:
            yield "".join(
                " " if part.type.endswith("break") else part.content
                for part in inline.children or ()
                if part.type not in ("image", "html_inline")
            )


def labelled(blocks: list[Block], by_section: bool, language: str | None) -> list[tuple[str, int]]:
    """The sentences, with 1 for the first of each paragraph, or of each section."""
    language = language or guess_language(" ".join(filter(None, blocks)))
    rows, opens = [], True
    for block in blocks:
        text = " ".join(_FOOTNOTE.sub("", block or "").split())
        opens = opens or block is None or not by_section
        if _CLOSED.search(text):
            for sentence in sentences(text, language):
                rows.append((sentence, int(opens)))
                opens = False
    return rows
