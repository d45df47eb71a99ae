"""The recent chat, untangled: its conversations, its questions and their answers."""

import re
from collections import defaultdict, deque
from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from unsnarl.insights import Ledger
from unsnarl.insights.remark import Remark
from unsnarl.text.encoder import Floats
from unsnarl.types import Analyzed, Link, Message

#: The latest so many messages are always at hand, and never more than twice as many.
KEPT = 20_000
#: Two questions are the same if their vectors are this alike, and most of their words.
_LIKENESS, _SHARED_WORDS = 0.85, 3
#: "Can someone review LINK?" is another question with another link or number.
_PARTICULAR = re.compile(r"https?://\S+|\d{3,}")


class Answered(NamedTuple):
    question: Message
    answer: Message


class Memory:
    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        #: A forgotten message leaves a gap, since the ledger knows messages by their positions.
        self._results: list[Analyzed | None] = []
        self._positions: dict[str, int] = {}
        self._ledger, self._unread = Ledger(), deque[Analyzed]()
        self._reading = self._ledger.watch(iter(self._unread.popleft, None))
        #: The position of each question that opened a conversation, to its row of vectors.
        self._questions: dict[int, int] = {}
        self._vectors: Floats = np.zeros((0, 0), np.float32)

    def add(self, result: Analyzed, vector: Floats | None) -> None:
        """`vector` is given for a question that opens a conversation."""
        if len(self._results) == 2 * KEPT:
            self._drop_older_half()
        position = self._positions[result.message.id] = len(self._results)
        self._results.append(result)
        self._unread.append(result)
        next(self._reading)
        if vector is not None:
            if not self._questions:
                self._vectors = np.zeros((2 * KEPT, len(vector)), np.float32)
            self._vectors[self._questions.setdefault(position, len(self._questions))] = vector

    def forget(self, ids: Iterable[str]) -> None:
        for id in ids:
            if (position := self._positions.pop(id, None)) is not None:
                self._results[position] = None

    def edit(self, id: str, text: str) -> None:
        if (position := self._positions.get(id)) is not None and (old := self._results[position]):
            self._results[position] = replace(old, message=replace(old.message, text=text))

    def answered_before(self, message: Message, vector: Floats) -> Answered | None:
        """The same question from someone else, if it had an answer."""
        if not self._questions:
            return None
        likeness = self._vectors[: len(self._questions)] @ vector
        rows = np.flatnonzero(likeness >= _LIKENESS)
        if not len(rows):
            return None
        positions = list(self._questions)
        answers = {each.asked: each.answer for each in self._ledger.outcomes()}
        for row in rows[np.argsort(-likeness[rows], kind="stable")].tolist():
            question, answer = self._at(positions[row]), self._at(answers.get(positions[row]))
            if not (question and answer) or message.person in (question.person, answer.person):
                continue
            if _is_same(message.text, question.text):
                return Answered(question, answer)
        return None

    def unanswered(self, since: datetime, until: datetime) -> Iterator[Message]:
        """The questions of a period that nobody has taken up, the oldest first."""
        for outcome in self._ledger.outcomes():
            is_open = outcome.status == "unanswered" or outcome.reason == "too recent"
            asked = self._at(outcome.asked)
            if is_open and asked and asked.time and since <= asked.time <= until:
                yield asked

    def conversations(self, channels: Container[str], since: datetime) -> list[list[Message]]:
        """The whole conversations that have had a message since some time."""
        threads = defaultdict[tuple[str | None, str], list[Message]](list)
        for result in filter(None, self._results):
            if (message := result.message).channel in channels and not message.system:
                threads[message.channel, result.get(Link).thread].append(message)
        return [own for own in threads.values() if own[-1].time and own[-1].time >= since]

    def _at(self, position: int | None) -> Message | None:
        result = None if position is None else self._results[position]
        return result.message if result else None

    def _drop_older_half(self) -> None:
        results, questions, vectors = self._results, self._questions, self._vectors
        self._clear()
        for position, result in enumerate(results[KEPT:], KEPT):
            if result:
                self.add(result, vectors[questions[position]] if position in questions else None)


def _is_same(text: str, earlier: str) -> bool:
    remark, topic = Remark(text, ()), Remark(earlier, ()).topic
    is_alike = len(remark.topic & topic) >= _SHARED_WORDS and remark.repeats(topic, closely=True)
    return is_alike and set(_PARTICULAR.findall(text)) == set(_PARTICULAR.findall(earlier))
