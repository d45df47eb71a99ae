"""The prose of a chat message: what is left without code, links, quotations and addresses."""

import re
from collections.abc import Container, Iterable

from unsnarl.text.tokens import MAX_CHARACTERS

#: Stands where something was taken out, so that no phrase is read across the gap.
GAP = "¦"

_BLOCK = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_APOSTROPHE = re.compile(r"(?<=n)`(?=t\b)|(?<=\b[Ii])`(?=(?:m|ve|ll|d)\b)")
_CODE = re.compile(r"`([^`\n]*)`")
_IDENTIFIER = re.compile(r"(?:--?|\.)?[A-Za-z][\w.+/:-]{1,28}(?:\(\))?")
_LINK = re.compile(r"\[([^\[\]\n]{0,200})\]\([^)\s]*\)|(?:https?://|www\.)\S*[^\s.,?!)]")
_MENTION = re.compile(
    r"@_?\*\*[^*\n]{1,80}\*\*|@[A-ZА-Я]\w+ [A-ZА-Я]\w+|(?<![\w.+-])[\w.+-]*@[\w.:-]*\w"
)
_EMOJI_NAME = re.compile(r"(?<!\w):[a-z0-9_+-]{2,40}:(?!\w)")
_ADDRESS = re.compile(r"\s*@?([^\s:,@]{2,32})\s?([:,>])(?:\s+|$)")
_NAME_PART = re.compile(r"\w{3,}")


def prose(text: str) -> str:
    """The words that the author wrote in their own voice.

    >>> prose("> it fails\\n@ada see https://example.org/?q=1 and run `make`, or `ls -l /`")
    '¦\\n¦ see ¦ and run make, or ¦'
    """
    text = text[:MAX_CHARACTERS].replace("’", "'")
    if "`" in text or ">" in text:
        text = _APOSTROPHE.sub("'", text)
        text = _CODE.sub(_short_code, _BLOCK.sub(GAP, text))
    if "/" in text or "www." in text:
        text = _LINK.sub(lambda link: GAP if not link[1] or "/" in link[1] else link[1], text)
    if "@" in text:
        text = _MENTION.sub(GAP, text)
    return _EMOJI_NAME.sub(GAP, text) if ":" in text else text


def _short_code(code: re.Match[str]) -> str:
    """A lone name in backticks is a word of the sentence, and often its subject."""
    return code[1].removesuffix("()") if _IDENTIFIER.fullmatch(code[1]) else GAP


def split_address(text: str, names: Container[str]) -> tuple[str | None, str]:
    """Part "ada: try this" into the name, in lower case, and the rest.

    >>> split_address("Ada, try this", {"ada"}), split_address("well, try this", {"ada"})
    (('ada', 'try this'), (None, 'well, try this'))
    """
    address = _ADDRESS.match(text)
    if address and address[1].lower() in names:
        return address[1].lower(), text[address.end() :]
    return None, text


def name_words(names: Iterable[str]) -> set[str]:
    """The forms in which people are named in running text: in full, or by one part of the name."""
    lowered = [name.lower() for name in names]
    return {*lowered, *(part for name in lowered for part in _NAME_PART.findall(name))}
