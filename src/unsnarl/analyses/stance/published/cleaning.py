"""The method's own cleaning of a comment."""

import html
import re

from unsnarl.analyses.stance.voice import QUOTED_LINE, URL

_MAX_CHARACTERS = 10_000
_APOSTROPHE = re.compile("['’]")
_OTHER = re.compile(r"[^\w.]+|_")


def clean(text: str) -> str:
    """Links and quotations become one word each. Only letters, digits and full stops stay.

    >>> clean("> tax is theft\\nIt isn't! See https://example.org/tax.")
    'quotex it isnt see linkx .'
    """
    text = QUOTED_LINE.sub("quotex", html.unescape(text[:_MAX_CHARACTERS]))
    text = _APOSTROPHE.sub("", URL.sub(" linkx ", text)).lower()
    return " ".join(_OTHER.sub(" ", text).replace(".", " . ").split())
