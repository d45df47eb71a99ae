"""Finding the names of a roster in a text, in time that does not depend on the roster's size."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from unsnarl.pseudonyms.roster import LONGEST_NAME, Alias, Roster
from unsnarl.pseudonyms.words import UNSPACED, is_ordinary, is_very_common, pieces, spelling

_BETWEEN_WORDS = re.compile(r"(?:[^\w\n:;!?@/]|_|%20){1,4}|[:@/]")
_JOINED = re.compile(rf"[^\W_{UNSPACED}]")
_ESCAPE = re.compile(r"%[0-7][0-9A-Fa-f]$")
_DIGITS_TO_END = re.compile(r"\d+(?![^\W_])")
_DECORATION = re.compile(r"[_^`]*+(?!\w)")
_COMPOUND = re.compile(r"/|\w[.-]\w")
_EXTENSION = re.compile(r"\w\.$")
_HOST_TAIL = re.compile(r"\.[a-z]")

# How a name that is also an ordinary word shows that it is meant as a name.
_TAG = re.compile(r"(?:(?<!\w)@[!\u2068]?|(?<!\w)u/|/~|/(?:users?|people|profile)/|<)$")
_LINE_START = re.compile(r"(?:^|\n)[ *]*$")
_SENTENCE_START = re.compile(r"(?:^|[\n.!?:])[\s\"'“(*>-]*$")
_GREETING = re.compile(
    r"(?:\b(?:thanks|thank you|thx|ty|hi|hey|hello|bye|cheers|sorry|welcome|cc|ping|ask)|\|)"
    r"[ ,:]+$",
    re.IGNORECASE,
)
_ADDRESS_END = re.compile(r"[_^`]* ?[:,](?:\s|$)")
_CLAUSE_END = re.compile(r"[_^`]* *(?:[^\w\s'’]|\n|$)")
_SPEAKS = re.compile(r" (?:said|says|wrote|asked|told|mentioned|suggested|thinks)\b")
_CONTEXT = 24


class Mention(NamedTuple):
    spelling: str
    start: int
    end: int


def mentions(text: str, roster: Roster, *, strict: bool = False) -> Iterator[Mention]:
    """The longest name at each place. With `strict`, a name counts even if it is a plain word."""
    parts = pieces(text)
    covered = 0
    for index, (_, start, _) in enumerate(parts):
        if start < covered:
            continue
        for key, last in reversed(_candidates(text, parts, index, roster)):
            end, alias = parts[last][2], roster.aliases[key]
            words = [piece for piece, _, _ in parts[index : last + 1]]
            if _stands_alone(text, key, start, end) and _is_name(
                text, words, start, end, alias, strict
            ):
                trail = _DIGITS_TO_END.match(text, end) or (
                    alias.decorated and _DECORATION.match(text, end)
                )
                covered = trail.end() if trail else end
                yield Mention(key, start, covered)
                break


def _candidates(
    text: str, parts: list[tuple[str, int, int]], index: int, roster: Roster
) -> list[tuple[str, int]]:
    """The known spellings that start at a piece, shortest first, each with its last piece."""
    found = []
    key, start, end = parts[index]
    if stem := _stem(key, text[start], roster):
        found.append((stem, index))
    while True:
        if key in roster.aliases:
            found.append((key, index))
        index += 1
        if index == len(parts) or len(key) > LONGEST_NAME:
            return found
        piece, start, next_end = parts[index]
        may_break = key in roster.prefixes
        if start == end:
            # `DustyBee` is `dustybee`, but a hash or an unspaced sentence need not be tried whole.
            if not may_break and len(key) > 20:
                return found
        elif not (may_break and _BETWEEN_WORDS.fullmatch(text, end, start)):
            return found
        key, end = key + piece, next_end


def _stem(word: str, initial: str, roster: Roster) -> str | None:
    """The name within a possessive such as `priyas`, or a case form such as `Ивану`."""
    if word.isascii():
        stems = [word[:-1]] if word.endswith("s") else []
    elif initial.isupper():
        stems = [word[:-cut] + ending for cut in (1, 2) for ending in ("", "а", "я")]
    else:
        return None
    for stem in stems:
        alias = roster.aliases.get(stem)
        if alias and not alias.fragment and len(stem) > 3 and not is_ordinary(stem):
            return None if is_ordinary(word) else stem
    return None


def _stands_alone(text: str, key: str, start: int, end: int) -> bool:
    """Inside a longer word only a distinctive name counts: `ada` occurs in many a hash."""
    if not _JOINED.match(text, start):
        return True
    left = start > 0 and _JOINED.match(text, start - 1)
    if left and _ESCAPE.search(text, max(0, start - 3), start):
        left = False
    right = _JOINED.match(text, end)
    if not (left or right):
        return True
    if is_ordinary(key):
        return False
    return len(key) > 3 or (len(key) == 3 and not left and bool(_DIGITS_TO_END.match(text, end)))


def _is_name(text: str, words: list[str], start: int, end: int, alias: Alias, strict: bool) -> bool:
    written = text[start:end]
    if ", " in written and not alias.spaced:
        return False
    before = text[max(0, start - _CONTEXT) : start]
    if _TAG.search(before) and (before[-1] != "<" or text.startswith("> ", end)):
        return True
    if _EXTENSION.search(before) and end - start < 3:
        return False
    if not alias.human and _HOST_TAIL.match(text, end):
        # A bot called GitHub is no reason to break every link to github.com.
        return False
    key = spelling(written)
    if key.isdigit() or len(key) < 2:
        return not is_ordinary(key) or (key.isalpha() and _is_addressed(text, before, end))
    if strict:
        return True
    if alias.subject or (alias.fragment and _is_slight(text, key, start, end)):
        return _is_addressed(text, before, end)
    if not written.isalnum() and len(words) > 1:
        # The nick `no_one` is not the words "no one", but Mark Baker is always Mark Baker.
        is_plain = all(map(is_ordinary, words)) and re.search("[ '’]", written)
        if not is_plain or (alias.spaced and not all(map(is_very_common, words))):
            return True
    elif not is_ordinary(key):
        return True
    if _is_addressed(text, before, end) or (_SPEAKS.match(text, end) and len(key) > 2):
        return True
    if not (alias.capitalised and written.istitle()):
        return False
    return not (is_very_common(key) and _SENTENCE_START.search(before))


def _is_slight(text: str, key: str, start: int, end: int) -> bool:
    """Two letters of a nick, or three that stand in a path or a compound, are mostly chance."""
    in_compound = _COMPOUND.search(text, max(0, start - 2), end + 2)
    return len(key) < 3 or (len(key) == 3 and bool(in_compound))


def _is_addressed(text: str, before: str, end: int) -> bool:
    return bool(
        (_LINE_START.search(before) and _ADDRESS_END.match(text, end))
        or (_GREETING.search(before) and _CLAUSE_END.match(text, end))
    )
