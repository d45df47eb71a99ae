"""Splits running text into tokens, and finds the stretches that must never be edited."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

_WORD = r"[^\W_]++(?:['’][^\W_]++)*+"
#: Words with only a sentence's punctuation around and between them. Anything else, such as a
#: path, a link, a flag, a mention, an emoji code or a call, stays one token and is no word.
_PROSE = re.compile(
    rf"""[("“‘'*¿¡]*+{_WORD}(?:(?:\.\.++|[,…!?]++(?=\w\w)){_WORD})*+[.,!?:;)"”’'*…]*+"""
    r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]*+"
)
_PIECE = re.compile(rf"{_WORD}|[\W_]++")
_LONGEST_PROSE = 200

_COMMANDS = (
    "sudo|apt|apt-get|aptitude|dpkg|yum|dnf|pacman|brew|pip3?|conda|npm|npx|yarn|cargo|rustup|git"
    "|docker|docker-compose|kubectl|helm|terraform|systemctl|ssh|scp|rsync|curl|wget|chmod|chown"
    "|mkdir|grep|sed|awk|cd|ls|rm|cp|mv|ps|ln|du|df|dd|tar|echo|lein|mvn|adb|xargs|modprobe"
)
_CODE = re.compile(r"```(?s:.*?)(?:```|\Z)|`[^`\n]*+`")
# These are grouped by where they begin, so that most characters are passed over in three tests.
_FROM_A_LINE = (
    # Indented code, a prompt, a bot's command, and a line that ends as code does.
    r"(?: {4}|\t| *+[$#] | *+>>> |[!/][a-z]).*",
    r"(?=.*(?:[{}]|\);)[ \r]*+$).*",
    # Whoever is addressed.
    r"\w++(?=:)",
)
_FROM_A_WORD = (
    # A command takes the rest of its clause with it.
    rf"(?<!-)(?:{_COMMANDS})(?: +[^\s,?]++){{1,6}}",
    r"(?:import|from(?= \w++ import)|def|fn|var|const) \w++",
    # The word before a flag, an operator's operands, and a word marked as cut short: "goin'".
    r"\w++(?:(?= --?[A-Za-z])| (?:[=!<>+:]?=|[-=]>|[+*|]|&&) \w++|['’](?!\w))",
)
_FROM_A_MARK = (
    r"<(?:code|pre)>(?s:.*?)(?:</(?:code|pre)>|\Z)",
    r"(?<!\S)--?[A-Za-z][\w-]*+(?: \w++)?",
    # A word in quotation marks is being talked about, and a short list holds arguments.
    r"""(?<!\w)["'“‘]\w++["'”’]""",
    r"(?<=\w)[(\[][^()\[\]\n]{0,80}+[)\]]",
)
_PROTECTED = re.compile(
    rf"""^(?:{"|".join(_FROM_A_LINE)})|\b(?=\w)(?:{"|".join(_FROM_A_WORD)})"""
    rf"""|(?=[^\w ])(?:{"|".join(_FROM_A_MARK)})""",
    re.MULTILINE,
)


def without_code(text: str) -> str:
    """Code in backticks becomes one mark, padded so that no offset moves."""
    return _CODE.sub(lambda code: "`".ljust(len(code[0])), text) if "`" in text else text


def split(text: str) -> list[str]:
    """Tokens as they were written.

    >>> split("idk...try /etc/fstab, (thx)")
    ['idk', '...', 'try', '/etc/fstab,', '(', 'thx', ')']
    """
    tokens: list[str] = []
    for chunk in text.split():
        if chunk.isalpha() or len(chunk) > _LONGEST_PROSE:
            tokens.append(chunk)
        else:
            tokens += _pieces(chunk)
    return tokens


def starts(text: str, tokens: Sequence[str]) -> Iterator[int]:
    """Where each token of `split` begins."""
    at = 0
    for token in tokens:
        at = text.find(token, at)
        yield at
        at += len(token)


def protected(text: str) -> bytearray:
    """1 for each character of code, of a command or the like."""
    mask = bytearray(len(text))
    for match in _PROTECTED.finditer(text):
        mask[match.start() : match.end()] = b"\1" * len(match[0])
    return mask


@lru_cache(maxsize=20_000)
def _pieces(chunk: str) -> tuple[str, ...]:
    return tuple(_PIECE.findall(chunk)) if _PROSE.fullmatch(chunk) else (chunk,)
