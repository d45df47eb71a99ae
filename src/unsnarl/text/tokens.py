"""Text to tokens: the one pass of tokenisation that every analysis shares."""

import re
import unicodedata
from typing import NamedTuple

#: Analyses read this much of a message, so a pasted log costs no more than a long question.
MAX_CHARACTERS = 2000

# Chinese and Japanese put no spaces between words, so each character is a token.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN, _ASCII_TOKEN = (
    re.compile(rf"{letter}+(?:'[a-z]+)?|\S") for letter in (rf"[^\W{_UNSPACED}]", "[a-z0-9_]")
)


class Text(NamedTuple):
    """A text as written, and its tokens."""

    raw: str
    tokens: list[str]


def tokenize(raw: str) -> Text:
    """Split a text into lower-case words and single marks.

    >>> tokenize("Ada: it DOESN’T boot?!").tokens
    ['ada', ':', 'it', "doesn't", 'boot', '?', '!']
    """
    text = raw[:MAX_CHARACTERS]
    if text.isascii():
        return Text(raw, _ASCII_TOKEN.findall(text.lower()))
    # A lone surrogate, left by a client that cut an emoji in half, is not valid text.
    text = text.encode(errors="ignore").decode()
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    return Text(raw, _TOKEN.findall(text.lower()))
