"""What is remembered of a channel while its questions are followed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from unsnarl.insights.prose import name_words

#: People and conversations beyond this many are forgotten, the longest silent first.
_REMEMBERED = 400


class Turn(NamedTuple):
    """When a message came, and who wrote it."""

    #: Its place in the input, and in its channel.
    position: int
    rank: int
    time: datetime | None
    person: str | None

    def follows(self, earlier: Turn | None, *, messages: int, minutes: float) -> bool:
        """Whether it came soon after another. Minutes count only if both have a time."""
        if earlier is None or self.rank - earlier.rank > messages:
            return False
        if self.time is None or earlier.time is None:
            return True
        return (self.time - earlier.time).total_seconds() <= 60 * minutes


@dataclass(slots=True, eq=False)
class Case:
    """One question, with all its repeats, while the chat goes on."""

    #: The position of the message that began it.
    number: int
    channel: str | None
    asked: Turn
    #: The asker's latest message about it.
    latest: Turn
    #: None until an asker who began with "can anyone help?" says with what.
    id: str | None = None
    topic: set[str] = field(default_factory=set)
    #: The positions of the messages in which the asker went straight on with it.
    rest: tuple[int, ...] = ()
    answer: Turn | None = None
    solved: bool = False
    bumps: int = 0
    #: Replies that the platform counted, less those seen so far.
    missing_replies: int = 0
    outlasted: bool = False


@dataclass(slots=True)
class Person:
    last_spoke: Turn | None = None
    #: The last time that someone answered them, or they someone.
    last_exchange: Turn | None = None
    #: Their latest few questions.
    cases: list[Case] = field(default_factory=list)


@dataclass(slots=True)
class Thread:
    opener: str | None
    #: The opener's first words, which become a question if they go on to ask one.
    preamble: Case | None = None
    #: Those who said more than hello.
    people: set[str | None] = field(default_factory=set)


class Room:
    def __init__(self) -> None:
        #: Each form of a name, to the person who last went by it.
        self.names: dict[str, Person] = {}
        #: By conversation. An answer may come at any distance, so the old ones wait on disk.
        self.cases: dict[str, list[Case]] = {}
        self.latest_cases: list[Case] = []
        self.last_turn: Turn | None = None
        #: The last message that could have been an answer, had it been linked to a question.
        self.last_statement: Turn | None = None
        self._people: dict[str, Person] = {}
        self._threads: dict[str, Thread] = {}

    def person(self, key: str | None, name: str | None) -> Person:
        """Someone with no name is a stranger each time."""
        if key is None:
            return Person()
        person = _recall(self._people, key, Person())
        for form in name_words([name or key]):
            self.names.pop(form, None)
            _recall(self.names, form, person)
        return person

    def remembered(self) -> Iterator[Case]:
        """Every question that a later message could still reach from here."""
        people = *self._people.values(), *self.names.values()
        yield from self.latest_cases
        for cases in (*self.cases.values(), *(person.cases for person in people)):
            yield from cases

    def thread(self, key: str, opener: str | None) -> Thread:
        return _recall(self._threads, key, Thread(opener))


def _recall[V](memory: dict[str, V], key: str, new: V) -> V:
    memory[key] = value = memory.pop(key, new)
    if len(memory) > _REMEMBERED:
        del memory[next(iter(memory))]
    return value
