"""What can be read from one message alone: who speaks, to whom, in what manner, about what."""

import math
import zlib
from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.contract import Item
from unsnarl.analyses.threads.names import NAME, Directory
from unsnarl.analyses.threads.rooms import in_thread
from unsnarl.text.encoder import static_encoder
from unsnarl.text.memo import WordMemo

CUES = (
    "length",
    "very_short",
    "empty",
    "question_mark",
    "ends_in_question",
    "ends_in_stop",
    "trails_off",
    "capitalised",
    "command",
    "link",
    "code",
    "keywords",
    "addresses",
    "opens_with_name",
    "addresses_several",
    "addresses_stranger",
    "bot",
    "in_thread",
    "has_time",
    "has_author",
)
#: The first, second and last words have vectors of their own; the rest are an unordered bag.
PLACES, BAG = 3, 21
KEYWORDS = 10
ADDRESSEES = 2
_KEYWORD_ZIPF = 5.4
_HASH_BITS = 28
_NOBODY = [(0, 0.0)] * ADDRESSEES


class Notes(NamedTuple):
    person: int
    #: In seconds; not a number if unknown.
    time: float
    addressees: tuple[int, ...]
    strengths: tuple[float, ...]
    cues: tuple[float, ...]
    #: Rows of the network's word table; 0 pads.
    words: list[int]
    #: Hashes of the rarest words, from which `rarities` can be read; 0 pads.
    keywords: list[int]


class NoteTaker:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._numbers = {word: number for number, word in enumerate(vocabulary, start=2)}
        self._table = len(vocabulary) + 2

    def take(self, item: Item, names: Directory, position: int) -> Notes:
        message, raw = item.message, item.text.raw
        sender = message.person
        # With no author, every message is taken to be by someone new.
        person = _hash(sender) if sender else -1 - position % 2**30
        people, tokens, stranger = names.find(item.text.tokens, person)
        if message.author:
            names.add(message.author, person)
        surest = sorted(people.items(), key=itemgetter(1), reverse=True) + _NOBODY
        addressees, strengths = zip(*surest[:ADDRESSEES], strict=True)

        opens_with_name = tokens[:1] == [NAME]
        body = tokens[opens_with_name:]
        keywords = sorted(filter(None, set(map(_keyword, body))))[:KEYWORDS]
        end = body[-1] if body else ""
        trails_off = end in (",", ":", "-") or body[-2:] == [".", "."]
        cues = (
            math.log1p(len(body)) / 3,
            len(body) <= 2,
            not body,
            "?" in body or "？" in raw or "؟" in body,
            end in ("?", "؟"),
            end in (".", "!", "。") and not trails_off,
            trails_off,
            raw[:1].isupper() and not opens_with_name,
            raw[:1] in ("!", "/") and raw[1:2].isalpha(),
            "://" in raw,
            "`" in body,
            len(keywords) / KEYWORDS,
            strengths[0],
            opens_with_name,
            strengths[1],
            stranger,
            message.bot,
            in_thread(message),
            message.time is not None,
            sender is not None,
        )
        return Notes(
            person,
            message.time.timestamp() if message.time else math.nan,
            addressees,
            strengths,
            cues,
            self._words(body),
            keywords + [0] * (KEYWORDS - len(keywords)),
        )

    def _words(self, body: list[str]) -> list[int]:
        number, table = self._numbers.get, self._table
        bag = list(map(number, body[:BAG], repeat(1)))
        last = number(body[-1], 1) if body else 0
        bag += [0] * (BAG - len(bag))
        return [table + bag[0], 2 * table + bag[1], 3 * table + last, *bag]


def rarities(keywords: np.ndarray) -> np.ndarray:
    """From 1 for a fairly common word to 7 for a rare one; 0 for padding."""
    found: np.ndarray = -(keywords >> _HASH_BITS)
    return found


def _hash_keyword(token: str) -> int:
    """A word's hash, lowered by its rarity so that the rarest sorts first; 0 for a common word."""
    zipf = static_encoder().zipf(token)
    if zipf >= _KEYWORD_ZIPF or not token[0].isalnum():
        return 0
    rarity = min(7, 1 + int(2 * (_KEYWORD_ZIPF - zipf)))
    # Six letters are a crude stem that serves inflected languages too.
    return (_hash(token[:6] if token.isalpha() else token) >> 3) - (rarity << _HASH_BITS)


_keyword = WordMemo(_hash_keyword).__getitem__


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) >> 1 | 1
