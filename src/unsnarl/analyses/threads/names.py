"""Finds the people that a message addresses, among those who have spoken in its channel."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from unsnarl.text.tokens import tokenize

#: Stands in for a name, so that cue words keep their places and names never count as topic.
NAME = "<name>"
PEOPLE_REMEMBERED = 1000
_EVERYONE = frozenset({"here", "channel", "everyone", "all", "room"})
# On the Zipf scale: "will" and "mark" are common, and "the" is hardly ever a name.
_COMMON, _VERY_COMMON = 4.2, 5.6


class Mentions(NamedTuple):
    #: Person to how sure it is that they are meant, from 0 to 1.
    people: dict[int, float]
    #: The message's tokens, with `NAME` for each name.
    tokens: list[str]
    #: It addresses someone who has not spoken.
    stranger: bool


@dataclass(slots=True)
class _Name:
    parts: list[str]
    person: int
    #: The number of the last message that was sent under it.
    used: int = 0


class Directory:
    """The names in use in one channel. Where two people fit, the later speaker is meant."""

    def __init__(self, zipf: Callable[[str], float]) -> None:
        self._zipf = zipf
        self._names = OrderedDict[str, _Name]()
        self._by_word: dict[str, dict[str, _Name]] = {}
        self._by_prefix: dict[str, dict[str, _Name]] = {}
        self._messages = 0

    def add(self, author: str, person: int) -> None:
        if author not in self._names:
            self._enter(author, _Name(_name_parts(author), person))
        if name := self._names.get(author):
            self._messages += 1
            name.person, name.used = person, self._messages
            self._names.move_to_end(author)

    def find(self, tokens: list[str], speaker: int) -> Mentions:
        people: dict[int, float] = {}
        stranger = False
        masked: list[str] = []
        last, resume = len(tokens) - 1, 0
        for at in self._places(tokens):
            if at < resume:
                continue
            token, edge = tokens[at], at in (0, last)
            after_sign = at > 0 and tokens[at - 1] == "@"
            person, length, fit = self._match(tokens, at, loosely=edge or after_sign)
            follows = tokens[at + length] if at + length <= last else ""
            marked = after_sign or (at == 0 and follows in (":", ",", ">"))
            if not (fit or marked):
                continue
            zipf = self._zipf(token) if length == 1 else 0
            strength = fit * _confidence(marked, edge, zipf, exact=fit >= 0.9)
            looks_like_name = marked and zipf < _COMMON and "/" not in tokens[2:3]
            if strength and person != speaker:
                people[person] = max(strength, people.get(person, 0))
            elif (after_sign and token not in _EVERYONE) or looks_like_name:
                stranger = True
            else:
                continue
            masked += tokens[resume:at]
            if after_sign:
                masked.pop()
            masked.append(NAME)
            resume = at + length + (follows in (":", ","))
        return Mentions(people, masked + tokens[resume:], stranger)

    def _places(self, tokens: list[str]) -> list[int]:
        """Where a name could stand: at either end, after an @, or at a known name's first word."""
        places = {0, len(tokens) - 1} if tokens else set()
        known, inner = self._by_word, tokens[1:-1]
        if "@" in tokens or not known.keys().isdisjoint(inner):
            places.update(
                at for at, token in enumerate(inner, 1) if token in known or tokens[at - 1] == "@"
            )
        return sorted(places)

    def _match(self, tokens: list[str], at: int, *, loosely: bool) -> tuple[int, int, float]:
        """The person named at a token, the length of the name, and how well it fits."""
        token = tokens[at]
        if names := self._by_word.get(token):
            fits = [(_fit(n.parts, tokens, at), n.used, n.person) for n in names.values()]
            (length, whole), _, person = max(fits)
            if whole or length > 1 or len(token) > 2:
                return person, length, 1.0 if whole else 0.9
        if loosely and len(token) > 2 and (names := self._by_prefix.get(token[:3])):
            # A shortened or mistyped name.
            alike = [
                (name.used, name.person)
                for name in names.values()
                if name.parts[0].startswith(token[: min(len(name.parts[0]), 5)])
            ]
            if alike:
                return max(alike)[1], 1, 0.7
        return 0, 1, 0.0

    def _enter(self, author: str, name: _Name) -> None:
        if name.parts:
            self._names[author] = name
            for index, key in self._entries(name):
                index.setdefault(key, {})[author] = name
        if len(self._names) > PEOPLE_REMEMBERED:
            author, name = self._names.popitem(last=False)
            for index, key in self._entries(name):
                del index[key][author]
                if not index[key]:
                    del index[key]

    def _entries(self, name: _Name) -> list[tuple[dict[str, dict[str, _Name]], str]]:
        return [(self._by_word, name.parts[0]), (self._by_prefix, name.parts[0][:3])]


@lru_cache(maxsize=10 * PEOPLE_REMEMBERED)
def _name_parts(author: str) -> list[str]:
    """A name's tokens without its decoration: `~ Ada` and `[ada]` are typed as `ada`."""
    tokens = tokenize(author).tokens
    words = [at for at, token in enumerate(tokens) if token[0].isalnum() or token[0] == "_"]
    return tokens[words[0] : words[-1] + 1] if words else tokens


def _fit(parts: list[str], tokens: list[str], at: int) -> tuple[int, bool]:
    """How many leading parts of a name stand at a token, and whether that is all of them."""
    length = 1
    while length < len(parts) and tokens[at + length : at + length + 1] == [parts[length]]:
        length += 1
    return length, length == len(parts)


def _confidence(marked: bool, edge: bool, zipf: float, *, exact: bool) -> float:
    """How likely it is that a word which fits a name is used as one."""
    if zipf < _COMMON:
        return 1.0 if marked else 0.8 if edge else 0.6
    if marked:
        return 1.0 if exact else 0.8 * (zipf < _VERY_COMMON)
    return exact * (0.2 * edge + 0.2 * (zipf < _VERY_COMMON))
