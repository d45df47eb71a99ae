"""Cuts conversations into chunks for retrieval: at their topics, and under a limit of size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec.structs import replace

from unsnarl.insights.grouping import Conversation, gathered
from unsnarl.insights.titles import topic_titles
from unsnarl.text.cutting import RELUCTANCE, cuts, fitting
from unsnarl.text.layout import Gap, Piece, layout
from unsnarl.text.sizes import Limits
from unsnarl.types import Analyzed, Topic, first_of

#: A chunk as it will be written. The limits apply to all of this: names, times and headings too.
Render = Callable[[Conversation], str]


class _Part(NamedTuple):
    """A message, or a stretch of one that is too large."""

    message: int
    start: int
    stop: int
    gain: float


def chunks(
    conversations: Iterable[Conversation], limits: Limits, render: Render
) -> Iterator[Conversation]:
    """A conversation that is cut gives chunks with the ids `ID#1`, `ID#2` and so on."""
    for conversation in conversations:
        yield from _Cutter(conversation, limits, render).chunks()


class _Cutter:
    def __init__(self, conversation: Conversation, limits: Limits, render: Render) -> None:
        self._whole, self._limits, self._render = conversation, limits, render
        self._openers = topic_titles(conversation.messages)
        self._titles = [conversation.title]
        for at in range(len(conversation.messages)):
            self._titles.append(self._openers.get(at, self._titles[-1]))

    def chunks(self) -> list[Conversation]:
        whole, most = self._whole, self._limits.max_size
        if not self._openers and (not most or self._limits.size(self._render(whole)) <= most):
            return [whole]
        parts = [part for at in range(len(whole.messages)) for part in self._parts(at)]

        def measure(start: int, stop: int) -> int:
            return self._size(parts[start:stop])

        # A part's share is what it adds to its neighbour. The rest, such as a heading, is overhead.
        alone = [measure(at, at + 1) for at in range(len(parts))]
        shares = [max(measure(at, at + 2) - size, 0) for at, size in enumerate(alone[:-1])]
        overhead = max([0, *(size - share for size, share in zip(alone[1:], shares, strict=True))])
        shares.insert(0, max(alone[0] - overhead, 0))
        starts = cuts([part.gain for part in parts], shares, overhead, self._limits, measure)
        found = [self._chunk(parts[a:b]) for a, b in pairwise([*starts, len(parts)])]
        if len(found) == 1:
            return found
        return [replace(chunk, id=f"{whole.id}#{n}") for n, chunk in enumerate(found, 1)]

    def _parts(self, at: int) -> Iterator[_Part]:
        result, most = self._whole.messages[at], self._limits.max_size
        text = result.message.text
        topic = first_of(Topic, result.annotations)
        score = topic.segment_score if topic else 0.0
        gain = 1.0 if at in self._openers else score / 2 - 1

        def measure(start: int, stop: int) -> int:
            return self._size([_Part(at, start, stop, gain)])

        if not most or measure(0, len(text)) <= most:
            yield _Part(at, 0, len(text), gain)
            return
        for piece in layout(text) or [Piece(0, len(text), Gap.OPEN)]:
            for start, stop, gap, *_ in fitting(text, piece, most, measure):
                yield _Part(at, start, stop, RELUCTANCE.get(gap, -1.1) if start else gain)

    def _size(self, parts: Sequence[_Part]) -> int:
        return self._limits.size(self._render(self._chunk(parts)))

    def _chunk(self, parts: Sequence[_Part]) -> Conversation:
        results, positions = [], []
        for at, (first, *rest) in groupby(parts, lambda part: part.message):
            result = self._whole.messages[at]
            message, stop = result.message, (rest or [first])[-1].stop
            files = message.attachments if stop == len(message.text) else ()
            message = replace(message, text=message.text[first.start : stop], attachments=files)
            results.append(Analyzed(message, result.annotations))
            positions.append(self._whole.positions[at])
        return gathered(results, positions, self._titles[1 + parts[0].message])
