"""Finds the articles in files, folders, URLs and sitemaps."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple
from urllib.parse import urldefrag, urlsplit
from xml.etree import ElementTree

from unsnarl.collectors.articles.extraction import Block, html_blocks, markdown_blocks
from unsnarl.collectors.articles.web import Page, Robot, UnavailableError, is_url, same_site
from unsnarl.formats.decoding import name_encoding
from unsnarl.formats.files import list_files

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm", ".xhtml")
#: An index of sitemaps lists sitemaps, and those list pages.
_DEPTH = 3


class Article(NamedTuple):
    source: str
    blocks: list[Block]
    #: Why it could not be read.
    fault: str | None = None


class Finder:
    def __init__(self, delay: float) -> None:
        self._robot = Robot(delay)
        self._seen: set[str] = set()

    def articles(self, source: str) -> Iterator[Article]:
        """Nothing is fetched before it is asked for."""
        return self._from_web(source, _DEPTH) if is_url(source) else self._from_disk(source)

    def _from_disk(self, source: str) -> Iterator[Article]:
        with ExitStack() as stack:
            files, is_folder = list_files(source, None, stack)
            for file in files:
                suffix = file.path.suffix.lower()
                if is_folder and suffix not in (*_MARKDOWN, *_HTML):
                    continue
                with file.open() as data:
                    content = data.read()
                # A sitemap that the user saved and named is their own list of sites.
                if (urls := _sitemap(content)) is not None:
                    for url in filter(is_url, urls):
                        yield from self._from_web(url, _DEPTH)
                else:
                    yield _article(file.name, Page(content, "", None), suffix in _MARKDOWN)

    def _from_web(self, url: str, depth: int) -> Iterator[Article]:
        try:
            if (url := urldefrag(url).url) in self._seen:
                return
            self._seen.add(url)
            page = self._robot.get(url)
        except (UnavailableError, ValueError) as error:
            yield Article(url, [], str(error))
            return
        if (urls := _sitemap(page.content)) is not None:
            for listed in urls if depth else ():
                if same_site(url, listed):
                    yield from self._from_web(listed, depth - 1)
                else:
                    yield Article(listed, [], "not on the sitemap's own site")
        elif page.kind.startswith("text/") or "html" in page.kind or _is_markdown(url, page):
            yield _article(url, page, _is_markdown(url, page))
        else:
            yield Article(url, [], f"not a page, but {page.kind}")


def _is_markdown(url: str, page: Page) -> bool:
    named = urlsplit(url).path.lower().endswith(_MARKDOWN) and "html" not in page.kind
    return named or page.kind == "text/markdown"


def _article(source: str, page: Page, is_markdown: bool) -> Article:
    try:
        text = page.content.decode(page.charset or name_encoding(page.content))
    except LookupError, UnicodeError:
        return Article(source, [], "not valid text")
    return Article(source, list((markdown_blocks if is_markdown else html_blocks)(text)))


def _sitemap(content: bytes) -> list[str] | None:
    if b"<urlset" not in content[:2000] and b"<sitemapindex" not in content[:2000]:
        return None
    try:
        root = ElementTree.fromstring(content.lstrip())
    except ElementTree.ParseError:
        return None
    return [(place.text or "").strip() for place in root.iterfind("*/{*}loc")]
