"""A text as a row of pieces, each a sentence, a turn or a block that is best left whole."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from unsnarl.text.sentences import breaks, guess_language, sentence_starts

#: A paragraph this long is a wall of text, whatever its author meant.
WALL = 1200
#: A longer sentence has lost its marks, and is read in runs of `_RUN` characters.
_LONGEST, _RUN = 800, 300
#: Lines in this range of lengths may have been wrapped by an editor.
_WRAPPED = range(55, 131)

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_PARAGRAPH_END = re.compile(r"(?>\r\n?|\n)(?:[ \t]*+(?>\r\n?|\n))++")
_MARKUP = re.compile(r"```|~~~|<pre|<table|-\||\|[ :]*-|(?:^|[\r\n])(?: {0,3}[#=-]|    |\t)")
_ITEM = re.compile(r"^[ \t]{0,12}(?:[-*+•>]|\d{1,3}[.)]) ", re.MULTILINE)
_SPEAKER = re.compile(r"(?:[\[(]?\d[\d:.]{2,11}[\])]? )?([^\s:][^:\r\n]{0,49}): +")


class Gap(Enum):
    """What lies before a piece."""

    OPEN = auto()  # only the end of a sentence or turn
    PARAGRAPH = auto()  # a break that the author made
    HEADING = auto()  # the piece is a heading
    UNDER_HEADING = auto()
    IN_PARAGRAPH = auto()  # inside a paragraph or list that the author shaped
    IN_PIECE = auto()  # a piece was too large, and had to be broken


class Piece(NamedTuple):
    start: int
    stop: int
    gap: Gap
    #: Where its prose begins, after any speaker's name. None in a heading, code or a table.
    prose: int | None = None
    speaker: str | None = None


def layout(text: str, language: str | None = None) -> list[Piece]:
    """Pieces that rejoin to the text, or none if it is blank.

    >>> text = "# Tea\\n\\nBoil it. Wait.\\n\\n```\\npour. Now.\\n```"
    >>> [text[piece.start : piece.stop] for piece in layout(text)]
    ['# Tea\\n\\n', 'Boil it. ', 'Wait.\\n\\n', '```\\npour. Now.\\n```']
    """
    if not text or text.isspace():
        return []
    language = language or guess_language(text)
    lines = _LINE.findall(text)
    offsets = [0, *accumulate(map(len, lines))]
    found = _turns(text, lines, offsets, language) or _blocks(text, lines, offsets, language)
    pieces: list[Piece] = []
    under_heading = False
    for piece, stop in zip(found, [*(p.start for p in found[1:]), len(text)], strict=True):
        gap = Gap.UNDER_HEADING if under_heading else piece.gap
        pieces.append(Piece(piece.start if pieces else 0, stop, gap, piece.prose, piece.speaker))
        under_heading = piece.gap is Gap.HEADING
    return pieces


def _turns(text: str, lines: list[str], offsets: list[int], language: str) -> list[Piece]:
    """The pieces of a transcript, in which most lines begin with one of a few names."""
    spoken = [(at, _SPEAKER.match(line)) for at, line in enumerate(lines) if not line.isspace()]
    names = [named[1] for _, named in spoken if named]
    if len(names) < max(4, 0.7 * len(spoken)) or 2 * len(set(names)) > len(names):
        return []
    pieces, speaker = [], None
    for at, named in spoken:
        start, stop = offsets[at], offsets[at + 1]
        prose, speaker = (start + named.end(), named[1]) if named else (start, speaker)
        gap = Gap.PARAGRAPH if lines[at - 1].isspace() else Gap.OPEN
        pieces.append(Piece(start, stop, gap, prose, speaker))
        if stop - start > _LONGEST:
            later = _starts(text, prose, stop, language)[1:]
            pieces += [Piece(each, stop, Gap.OPEN, each, speaker) for each in later]
    return pieces


def _blocks(text: str, lines: list[str], offsets: list[int], language: str) -> list[Piece]:
    marked = list(_marked(text, lines, offsets)) if _MARKUP.search(text) else []
    edges = [0, *(edge for piece in marked for edge in piece[:2]), len(text)]
    # An editor that wraps lines only on the screen saves one paragraph a line.
    by_line = median(len(line) for line in lines if not line.isspace()) > 250
    ends = re.compile(r"[\r\n]+") if by_line else _PARAGRAPH_END
    paragraphs = [
        (b - len(text[a:b].lstrip("\r\n")), b)
        for start, stop in zip(edges[::2], edges[1::2], strict=True)
        for a, b in pairwise([start, *(e.end() for e in ends.finditer(text, start, stop)), stop])
        if a < b and not text[a:b].isspace()
    ]
    pieces = marked
    for start, stop in paragraphs:
        shaped = (len(paragraphs) > 1 and stop - start < WALL) or _ITEM.search(text, start, stop)
        gap = Gap.PARAGRAPH
        for at in _starts(text, start, stop, language):
            pieces.append(Piece(at, stop, gap, at))
            gap = Gap.IN_PARAGRAPH if shaped else Gap.OPEN
    return sorted(pieces, key=lambda piece: piece.start)


def _marked(text: str, lines: list[str], offsets: list[int]) -> Iterator[Piece]:
    """Markdown's headings, code blocks and tables."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
    for token in parser.parse(text):
        if not token.map or token.map[0] >= token.map[1]:
            continue
        first, last = token.map
        start, stop = offsets[first], offsets[last]
        if token.type == "heading_open" and stop - start < _RUN:
            yield Piece(start, stop, Gap.HEADING)
        elif (
            token.type in ("fence", "table_open")
            or (token.type == "html_block" and token.content.startswith(("<pre", "<table")))
            or (token.type == "code_block" and _is_code(lines, first, last))
        ):
            yield Piece(start, stop, Gap.IN_PARAGRAPH if token.level else Gap.PARAGRAPH)


def _is_code(lines: list[str], first: int, last: int) -> bool:
    """Plain text may indent a paragraph's first line, and that is no code."""
    stands_apart = last == len(lines) or lines[last].isspace()
    return stands_apart and max(map(len, lines[first:last])) < _WRAPPED.stop


def _starts(text: str, start: int, stop: int, language: str) -> list[int]:
    """Where the sentences of a paragraph begin, and those of its lines that stand alone."""
    paragraph = text[start:stop].rstrip()
    starts = set(sentence_starts(paragraph, language))
    for before, line in pairwise(_LINE.finditer(paragraph)):
        goes_on = len(before[0]) in _WRAPPED or line[0].lstrip()[:1].islower()
        if not line[0].isspace() and (not goes_on or _ITEM.match(line[0])):
            # An indent belongs to its own line.
            starts.discard(line.end() - len(line[0].lstrip()))
            starts.add(line.start())
    for a, b in pairwise([*sorted(starts), len(paragraph)]):
        if b - a > _LONGEST:
            starts.update(breaks(paragraph, a, b, _RUN))
    return [start + at for at in sorted(starts)]
