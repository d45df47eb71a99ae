"""Finds changes of topic in a stream of messages.

After `threads`, each long conversation is read by itself. Alone, each channel or recorded thread
is read as one transcript.
"""

from collections import Counter, OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from unsnarl.analyses.contract import Item
from unsnarl.analyses.recall import Key, Recall
from unsnarl.analyses.segments.decode import LOCAL
from unsnarl.analyses.segments.labeller import Cutting, Labeller
from unsnarl.analyses.segments.passage import (
    Passage,
    Sentence,
    Windows,
    probabilities,
    reader,
    windows,
)
from unsnarl.text.cutting import best_cuts
from unsnarl.types import Link, Message, Topic

#: A shorter conversation is about one thing, and is not scored.
LONG = 16
#: Messages are decided this many at a time, once as many more have come in all channels.
PATIENCE = 1024
#: How many decided messages of a conversation the model is shown again.
CONTEXT = 64
#: In live use they are read again for every message. More was slower, and worse on dev.
LIVE_CONTEXT = 16
#: The text of a conversation is forgotten after this many messages in others.
HORIZON = 10_000


@dataclass(slots=True)
class _Turn:
    item: Item
    position: int
    topic: Topic | None = None


@dataclass(slots=True)
class _Talk:
    """One conversation: its latest decided turns, then those that wait."""

    linked: bool
    #: The open segment, with its size so far.
    segment: str | None
    filled: int = 0
    turns: list[_Turn] = field(default_factory=list)
    decided: int = 0
    from_start: bool = True


class TopicFinder:
    def __init__(
        self, labeller: Labeller, cutting: Cutting, patience: int | None, shared_vectors: bool
    ) -> None:
        """With no `patience`, nothing is decided until the input ends."""
        self.labeller = labeller
        self._cutting = cutting
        self._patience, self._shared_vectors = patience, shared_vectors
        self._talks = OrderedDict[Key, _Talk]()
        self._open_segments = Recall[str]()
        self._waiting = deque[tuple[Key, _Turn]]()
        self._position = 0

    @cached_property
    def _threshold(self) -> float:
        """Looked up late, since a model that knows only paragraphs is started too, to cut text."""
        return self.labeller.threshold(self._cutting)

    def feed(self, items: Sequence[Item]) -> list[Topic]:
        topics = []
        for item in items:
            self._enter(item)
            # Deciding at fixed counts keeps the size of the batches from mattering.
            if self._patience is not None and len(self._waiting) >= 2 * self._patience:
                topics += self._decide(self._patience or 1, ended=False)
        return topics

    def finish(self) -> list[Topic]:
        return self._decide(len(self._waiting), ended=True)

    def _enter(self, item: Item) -> None:
        message, turn = item.message, _Turn(item, self._position)
        self._position += 1
        key = talk_of(message, link := item.get(Link))
        self._waiting.append((key, turn))
        if message.system:
            turn.topic = Topic(message.id, 1.0)
            return
        if key not in self._talks:
            segment = self._open_segments.get(key)
            self._talks[key] = _Talk(link is not None, segment, from_start=segment is None)
        self._talks[key].turns.append(turn)
        self._talks.move_to_end(key)

    def _decide(self, count: int, ended: bool) -> list[Topic]:
        due = [self._waiting.popleft() for _ in range(count)]
        counts = Counter(key for key, turn in due if turn.topic is None)
        for key, scores in self._scores(counts, ended).items():
            self._decide_talk(self._talks[key], counts[key], scores)
        while self._talks and not ended:
            key, talk = next(iter(self._talks.items()))
            if talk.turns[-1].position > self._position - HORIZON or talk.segment is None:
                break
            self._open_segments[key] = talk.segment
            del self._talks[key]
        return [turn.topic for _, turn in due if turn.topic]

    def _decide_talk(self, talk: _Talk, count: int, scores: list[float]) -> None:
        waiting, limits = talk.turns[talk.decided :][: len(scores)], self._cutting.limits
        sizes = [limits.share(_line(turn.item)) if limits else 0 for turn in waiting]
        # The open segment stands in as one piece before them all.
        lead = int(talk.segment is not None)
        gains = [0.0] * lead + [score - self._threshold for score in scores]
        starts = set(best_cuts(gains, [talk.filled] * lead + sizes, *limits.room))
        due = zip(waiting[:count], scores, sizes, strict=False)
        for at, (turn, score, size) in enumerate(due, lead):
            if talk.segment is None or at in starts:
                talk.segment, talk.filled = turn.item.message.id, 0
            turn.topic = Topic(talk.segment, score if at else 1.0)
            talk.filled += size
            talk.decided += 1
        kept = LIVE_CONTEXT if self._patience == 0 else CONTEXT
        if talk.decided > kept:
            del talk.turns[: talk.decided - kept]
            talk.decided, talk.from_start = kept, False

    def _scores(self, counts: Counter[Key], ended: bool) -> dict[Key, list[float]]:
        """For the turns that wait in some talks, of which so many are due."""
        scorer, unit = self.labeller.scorer, self._cutting.unit
        scores: dict[Key, list[float]] = {}
        long: dict[Key, Windows] = {}
        for key, count in counts.items():
            talk = self._talks[key]
            if len(talk.turns) < (LONG if talk.linked else 2):
                scores[key] = [0.0] * (len(talk.turns) - talk.decided)
            else:
                # Any later turn is too far off to change a score that is due.
                turns = talk.turns[: talk.decided + count + LOCAL + scorer.margin]
                extent = scorer.window, scorer.margin
                long[key] = windows(turns, self._passage, *extent, talk.from_start, ended)
        for key, chances in zip(long, probabilities([*long.values()], scorer, unit), strict=True):
            scores[key] = self.labeller.strengths(chances, unit)[self._talks[key].decided :]
        return scores

    def _passage(self, turns: Sequence[_Turn]) -> Passage:
        items = [turn.item for turn in turns]
        if not self._shared_vectors:
            said = [Sentence(item.message.text, item.message.person) for item in items]
            return reader(self.labeller.encoder)(said)
        vectors = np.array([item.vector for item in items])
        return Passage([i.text for i in items], vectors, [i.message.person for i in items])


def talk_of(message: Message, link: Link | None) -> Key:
    return message.channel, link.thread if link else message.root


def _line(item: Item) -> str:
    author, text = item.message.author, item.message.text
    return f"{author}: {text}\n" if author else f"{text}\n"
