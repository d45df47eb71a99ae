"""Where sentences begin, and where text that has none can be broken."""

import re
from collections.abc import Iterator

import sentencex

from unsnarl.text.language import language_of
from unsnarl.text.tokens import tokenize

_BLOCK = 100_000
_SURROGATE = re.compile("[\ud800-\udfff]")
_VISIBLE = re.compile(r"\S")
_LETTER = re.compile(r"[^\W\d_]")
_UNSPACED_MARKS = "。！？」』"
#: From the least harmful place to break to the most.
_SEPARATORS = ("\n\n", "\n", ". ", "? ", "! ", "。", "; ", ", ", " ", "\t")


def guess_language(text: str) -> str:
    """Whose abbreviations to expect. The middle of a text says more than its front matter."""
    middle = text[max(0, len(text) // 2 - 300) :][:600]
    return language_of(tokenize(middle).tokens) or "en"


def sentence_starts(text: str, language: str) -> list[int]:
    """The offset of each sentence. Spaces belong to the sentence before them.

    >>> sentence_starts("Ask Dr. Quill.  She knows.", "en")
    [0, 16]
    """
    starts, done = [0], 0
    while done < len(text):
        block = _SURROGATE.sub("?", text[done : done + _BLOCK])
        for found in sentencex.get_sentence_boundaries(language, block)[1:]:
            visible = _VISIBLE.search(block, found["start_index"])
            at = done + visible.start() if visible else 0
            parted = text[at - 1].isspace() or text[at - 1] in _UNSPACED_MARKS
            # The "1." of a list is no sentence.
            if at > starts[-1] and parted and _LETTER.search(text, max(starts[-1], at - 99), at):
                starts.append(at)
        # A block's last sentence may go on in the next, so it is read again.
        last_block = done + _BLOCK >= len(text)
        done = done + _BLOCK if last_block else max(starts[-1], done + _BLOCK // 2)
    return starts


def sentences(text: str, language: str) -> list[str]:
    starts = sentence_starts(text, language)
    found = (text[a:b].strip() for a, b in zip(starts, [*starts[1:], len(text)], strict=True))
    return list(filter(None, found))


def breaks(text: str, start: int, stop: int, length: int) -> Iterator[int]:
    """Offsets that part `text[start:stop]` into runs of at most `length` characters.

    >>> list(breaks("one two, three four five", 0, 24, 16))
    [9]
    """
    while stop - start > length:
        places = ((text.rfind(s, start + length // 3, start + length), s) for s in _SEPARATORS)
        start = next((at + len(s) for at, s in places if at >= 0), start + length)
        yield start
