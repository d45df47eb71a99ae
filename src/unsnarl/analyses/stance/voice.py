"""What a message says in its author's own voice: no quotations, code or addresses.

A quoted "you are wrong" is the parent's opinion, and `assert not False` is nobody's.
"""

import html
import re
from typing import NamedTuple

from unsnarl.text.tokens import MAX_CHARACTERS, Text, tokenize

_DELETED = re.compile(
    r"\W*(?:\[(?:deleted|removed|hidden|redacted)(?: by \w+)?\]|\((?:message )?deleted\)"
    r"|(?:this )?message (?:was |has been )?deleted|you deleted this message)\W*",
    re.IGNORECASE,
)
_FENCED = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
QUOTED_LINE = re.compile(r"^[ \t]*>(?![_.:<])[> \t]*(.*)", re.MULTILINE)
_QUOTED_SPAN = re.compile(r'["“]([^"“”\n]{12,400})["”]')
URL = re.compile(r"(?:https?: ?//|www\.)\S*[^\s.,?!)]")
_LINK = re.compile(rf"\[([^\[\]\n]{{0,200}})\]\([^)\s]*\)|{URL.pattern}")
_MENTION = re.compile(r"@_?\*\*[^*\n]{1,80}\*\*|(?<![\w.+-])[\w.+-]*@[\w.:-]*\w[:,]?")
_ADDRESS = re.compile(r"\s*([^\s:,]{2,32}) ?([:,>])(?:\s+|$)")
_NICK = re.compile(r"[_|^`\[\]]|[^\W\d]\d|[a-z][A-Z]")
#: Before a colon these are the reply's verdict, not somebody's name.
_VERDICT = re.compile(
    r"no+|nope|nah|yes|yeah|yep|yup|wrong|false|true|right|correct|correction|exactly|agreed?"
    r"|disagree|actually|indeed|same|confirmed|but|however|error|[+-]1",
    re.IGNORECASE,
)
_WORD = re.compile(r"\w+")
_SHORTEST_ECHO = 3


class Exchange(NamedTuple):
    """A parent and its reply as they were written, and the reply's own words."""

    parent: str
    reply: str
    words: Text


def exchange(parent: str, reply: str | Text, addressee: str | None = None) -> Exchange:
    """A reply that is already tokenised keeps its tokens if nothing is set aside."""
    raw = reply if isinstance(reply, str) else reply.raw
    words = own_words(raw, parent, addressee)
    if isinstance(reply, Text) and words == raw:
        return Exchange(parent, raw, reply)
    return Exchange(parent, raw, tokenize(words))


def is_deleted(text: str) -> bool:
    """Whether nothing is left of a message, or only the platform's note that it is gone."""
    return not text.strip() or (len(text) < 40 and _DELETED.fullmatch(text) is not None)


def own_words(text: str, parent: str = "", addressee: str | None = None) -> str:
    """Set aside what is not the author's opinion. Code and links each leave one plain word.

    >>> own_words("> it never works\\n@ada: it does, see https://example.org and `man ls`")
    'it does, see link and code'
    >>> own_words("Bo, no", addressee="bo"), own_words("well, no", addressee="bo")
    ('no', 'well, no')
    """
    text = text[:MAX_CHARACTERS]
    if "&" in text:
        text = html.unescape(text)
    if "`" in text:
        text = _FENCED.sub("code", text)
    if ">" in text:
        is_one_line = "\n" not in text.strip()
        text = QUOTED_LINE.sub(lambda q: _after_echo(q[1], parent) if is_one_line else "", text)
    if parent and ('"' in text or "“" in text):
        text = _QUOTED_SPAN.sub(lambda span: '""' if span[1] in parent else span[0], text)
    if "//" in text or "www." in text or ("](" in text and "/" in text):
        text = _LINK.sub(lambda link: "link" if not link[1] or "/" in link[1] else link[1], text)
    if "@" in text:
        text = _MENTION.sub("", text)
    if (address := _ADDRESS.match(text)) and _is_name(address[1], address[2], addressee):
        text = text[address.end() :]
    return text.strip()


def _after_echo(line: str, parent: str) -> str:
    """Some exports lose line breaks. The quotation then ends where the parent's words do."""
    known = f" {' '.join(_WORD.findall(parent.lower()))} "
    echo, end = " ", 0
    for count, word in enumerate(_WORD.finditer(line), 1):
        echo += f"{word[0].lower()} "
        if echo not in known:
            break
        end = word.end() if count >= _SHORTEST_ECHO else 0
    return line[end:].lstrip(".,!?") if end else line


def _is_name(word: str, mark: str, addressee: str | None) -> bool:
    if addressee and word.lower() == addressee.lower():
        return True
    return _NICK.search(word) is not None if mark == "," else not _VERDICT.fullmatch(word)
