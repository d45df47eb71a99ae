"""Segments as text for people: paragraphs, titled sections, and lists and tracks of chapters."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence

from unsnarl.formats.writers.markdown import heading, plain_lines
from unsnarl.types import Chapter, Segment

_LINE_END = re.compile(r"\r\n?|\n")
# Front matter counts, since it must stay on the first line.
_HAS_HEADING = re.compile(r"\s*#{1,6}\s|[^\n]+\n {0,3}(?:===|---)|---\r?\n")


def paragraphs(texts: Sequence[str]) -> Iterator[str]:
    """With a blank line between each two. Only the white space at the cuts changes."""
    end, separator = _line_end(texts), ""
    for text in texts:
        if not text.isspace():
            yield separator + text.lstrip("\r\n").rstrip() + end
            separator = end


def titled(segments: Sequence[Segment]) -> Iterator[str]:
    """Markdown, in which each segment that lacks a heading gets its title as one."""
    end, texts = _line_end(each.text for each in segments), []
    for each in segments:
        own = _HAS_HEADING.match(each.text) or each.text.isspace()
        texts.append(each.text if own else f"#{heading(each.title)}{end}{end}{each.text}")
    return paragraphs(texts)


def _line_end(texts: Iterable[str]) -> str:
    return next((found[0] for text in texts if (found := _LINE_END.search(text))), "\n")


def listing(chapters: Iterable[Chapter]) -> Iterator[str]:
    """As video sites take them in a description."""
    return (f"{_clock(each.start)} {each.title}\n" for each in chapters)


def transcript(chapters: Iterable[Chapter]) -> Iterator[str]:
    for each in chapters:
        yield f"#{heading(f'{_clock(each.start)} {each.title}')}\n\n"
        yield from (f"{line}\n\n" for line in plain_lines(each.text))


def track(chapters: Iterable[Chapter]) -> Iterator[str]:
    """WebVTT, for a player's `<track kind="chapters">`."""
    yield "WEBVTT\n"
    for number, each in enumerate(chapters, 1):
        title = html.escape(each.title, quote=False)
        yield f"\n{number}\n{_stamp(each.start)} --> {_stamp(each.end)}\n{title}\n"


def _stamp(seconds: float) -> str:
    whole, thousandths = divmod(round(1000 * seconds), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}.{thousandths:03}"


def _clock(seconds: float) -> str:
    return _stamp(seconds)[:-4].removeprefix("00:")
