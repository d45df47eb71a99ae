"""Links and HTML, as plain text."""

import re
from html.parser import HTMLParser

_BLOCKS = {"p", "div", "ul", "ol", "table", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLANK_LINES = re.compile(r"\n{3,}")


def unescape(text: str) -> str:
    """Undo the only three escapes that Slack, Reddit and X apply, exactly once."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def file_name(link: str) -> str:
    """The name at the end of a link or a path. Its query, which may hold a token, is left out."""
    return re.split(r"[/\\]", link.partition("?")[0])[-1]


def html_to_text(html: str) -> str:
    """What a rendered message says, with quotes and code marked as they were typed.

    >>> html_to_text("<blockquote><p>a &lt; b?</p></blockquote><p>try <code>ls</code></p>")
    '> a < b?\\n\\ntry `ls`'
    """
    parser = _Text()
    try:
        parser.feed(html)
        parser.close()
    except AssertionError as error:  # how the standard parser reports a broken declaration
        raise ValueError(error) from None
    return _tidy("".join(part for _, _, parts in parser.open for part in parts))


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        #: The elements whose text is rewritten when they close: tag, link target, text so far.
        self.open: list[tuple[str, str | None, list[str]]] = [("", None, [])]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in ("a", "code", "pre", "blockquote", "annotation"):
            named = dict(attrs)
            is_link = not re.search("mention|hashtag|stream", named.get("class") or "")
            self.open.append((tag, named.get("href") if is_link else None, []))
        elif tag in ("br", "li"):
            self.open[-1][2].append("\n" if tag == "br" else "\n- ")
        elif tag in _BLOCKS:
            self.open[-1][2].append("\n\n")

    def handle_endtag(self, tag: str) -> None:
        if tag == self.open[-1][0]:
            _, target, parts = self.open.pop()
            self.open[-1][2].append(self._marked(tag, target, "".join(parts)))
        elif tag in _BLOCKS or tag in ("td", "th"):
            self.open[-1][2].append("\n\n" if tag in _BLOCKS else " ")

    def handle_data(self, data: str) -> None:
        tag, _, parts = self.open[-1]
        # Outside code, a line break in the source only lays out the HTML.
        parts.append(data if tag in ("pre", "code") else data.strip("\n"))

    def _marked(self, tag: str, target: str | None, text: str) -> str:
        match tag:
            case "a" if target and "://" in target:
                return labelled_link(target, text) if text else ""
            case "code" if self.open[-1][0] != "pre":
                return f"`{text}`"
            case "pre":
                return f"\n```\n{text.rstrip()}\n```\n"
            case "blockquote":
                return "\n> " + _tidy(text).replace("\n", "\n> ") + "\n\n"
            case "annotation":  # a formula's source, beside its rendering
                return ""
        return text


def _tidy(text: str) -> str:
    return _BLANK_LINES.sub("\n\n", text).strip()


def labelled_link(url: str, label: str | None) -> str:
    """A link with its label, unless the label only repeats it.

    >>> labelled_link("https://example.org", "docs"), labelled_link("mailto:a@b.org", "a@b.org")
    ('docs (https://example.org)', 'a@b.org')
    """
    if not label:
        return url.removeprefix("mailto:")
    if label.rstrip("….") not in url or " " in label or not any(mark in label for mark in ".@+/"):
        return f"{label} ({url})"
    # Platforms link what only looks like an address, such as setup.py. Keep that as typed.
    return label if url.rstrip("/").endswith(label.rstrip("/")) else url
