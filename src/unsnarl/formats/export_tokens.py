"""A file link in a Slack export carries a token that opens that file for anyone who has it."""

import re

_AND = r"(?:&amp;|&|%26)"
_PARAMETER = r"\w{1,20}(?:=|%3D)xox[a-z](?:\.xox[a-z])?-[\w%-]+"
_TOKEN = re.compile(
    rf"(?<=\?){_PARAMETER}{_AND}|(?:\?(?!{_PARAMETER}{_AND})|%3F|{_AND}){_PARAMETER}",
    re.IGNORECASE | re.ASCII,
)


def strip_tokens(text: str) -> str:
    return _TOKEN.sub("", text) if "xox" in text else text


def blank_tokens(text: str) -> str:
    """Hide tokens without changing the text's length."""
    return _TOKEN.sub(lambda token: re.sub(r"[^?&]", "_", token[0]), text)
