"""Finds the people that a message addresses, among those who have spoken in its channel."""

from collections import OrderedDict
from collections.abc import Callable
from operator import itemgetter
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


class _Name(NamedTuple):
    parts: tuple[str, ...]
    person: int


class Directory:
    """The names in use in one channel. Where two people fit, the later speaker is meant."""

    def __init__(self, zipf: Callable[[str], float]) -> None:
        self._zipf = zipf
        self._names = OrderedDict[str, _Name]()
        self._by_word: dict[str, dict[str, _Name]] = {}
        self._by_prefix: dict[str, dict[str, _Name]] = {}

    def add(self, author: str, person: int) -> None:
        name = self._names.pop(author, None)
        if name is None or name.person != person:
            name = _Name(_name_parts(author), person)
        if name.parts:
            self._names[author] = name
            for index, key in self._entries(name):
                names = index.setdefault(key, {})
                names.pop(author, None)
                names[author] = name
        if len(self._names) > PEOPLE_REMEMBERED:
            author, name = self._names.popitem(last=False)
            for index, key in self._entries(name):
                del index[key][author]
                if not index[key]:
                    del index[key]

    def find(self, tokens: list[str], speaker: int) -> Mentions:
        people: dict[int, float] = {}
        stranger = False
        masked: list[str] = []
        last, resume = len(tokens) - 1, 0
        for at, token in enumerate(tokens):
            if at < resume:
                continue
            after_sign = at > 0 and tokens[at - 1] == "@"
            edge = at in (0, last)
            if not (edge or after_sign or token in self._by_word):
                masked.append(token)
                continue
            person, length, fit = self._match(tokens, at, loosely=edge or after_sign)
            follows = tokens[at + length] if at + length <= last else ""
            marked = after_sign or (at == 0 and follows in (":", ",", ">"))
            zipf = self._zipf(token) if length == 1 else 0
            strength = fit * _confidence(marked, edge, zipf, exact=fit >= 0.9)
            looks_like_name = marked and zipf < _COMMON and "/" not in tokens[2:3]
            if strength and person != speaker:
                people[person] = max(strength, people.get(person, 0))
            elif (after_sign and token not in _EVERYONE) or looks_like_name:
                stranger = True
            else:
                masked.append(token)
                continue
            if after_sign:
                masked.pop()
            masked.append(NAME)
            resume = at + length + (follows in (":", ","))
        return Mentions(people, masked, stranger)

    def _match(self, tokens: list[str], at: int, *, loosely: bool) -> tuple[int, int, float]:
        """The person named at a token, the length of the name, and how well it fits."""
        token = tokens[at]
        if names := self._by_word.get(token):
            fits = ((_fit(name.parts, tokens, at), name) for name in reversed(names.values()))
            (length, whole), name = max(fits, key=itemgetter(0))
            if whole or length > 1 or len(token) > 2:
                return name.person, length, 1.0 if whole else 0.9
        if loosely and len(token) > 2:
            # A shortened or mistyped name.
            for name in reversed(self._by_prefix.get(token[:3], {}).values()):
                length = min(len(token), len(name.parts[0]), 5)
                if token[:length] == name.parts[0][:length]:
                    return name.person, 1, 0.7
        return 0, 1, 0.0

    def _entries(self, name: _Name) -> list[tuple[dict[str, dict[str, _Name]], str]]:
        return [(self._by_word, name.parts[0]), (self._by_prefix, name.parts[0][:3])]


def _name_parts(author: str) -> tuple[str, ...]:
    """A name's tokens without its decoration: `~ Ada` and `[ada]` are typed as `ada`."""
    tokens = tokenize(author).tokens
    words = [at for at, token in enumerate(tokens) if token[0].isalnum() or token[0] == "_"]
    return tuple(tokens[words[0] : words[-1] + 1] if words else tokens)


def _fit(parts: tuple[str, ...], tokens: list[str], at: int) -> tuple[int, bool]:
    """How many leading parts of a name stand at a token, and whether that is all of them."""
    length = 1
    while tokens[at + length : at + length + 1] == list(parts[length : length + 1]) != []:
        length += 1
    return length, length == len(parts)


def _confidence(marked: bool, edge: bool, zipf: float, *, exact: bool) -> float:
    """How likely it is that a word which fits a name is used as one."""
    if zipf < _COMMON:
        return 1.0 if marked else 0.8 if edge else 0.6
    if marked:
        return 1.0 if exact else 0.8 * (zipf < _VERY_COMMON)
    return exact * (0.2 * edge + 0.2 * (zipf < _VERY_COMMON))
