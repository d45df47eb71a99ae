"""Drives analyses over a stream: tokenise and encode once, then pass each message down the line."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, chain

from unsnarl.analyses.contract import Analysis, Item, prepare
from unsnarl.text.encoder import Encoder
from unsnarl.types import Analyzed, Message

BATCH_SIZE = 512


class Pipeline:
    """One run over one unbroken stream. Later analyses see the annotations of earlier ones."""

    def __init__(self, analyses: Sequence[Analysis], encoder: Encoder | None) -> None:
        """There is no encoder where none of the analyses reads vectors."""
        self._stages = [(analysis, deque[Item]()) for analysis in analyses]
        self._encoder = encoder

    @property
    def is_empty(self) -> bool:
        return not self._stages

    def feed(self, messages: Sequence[Message]) -> list[Analyzed]:
        """Take a batch of any size, and return the messages whose results are now final."""
        return [item.result() for item in self._advance(prepare(messages, self._encoder))]

    def finish(self) -> list[Analyzed]:
        return [item.result() for item in self._advance([], last=True)]

    def run(self, messages: Iterable[Message], batch_size: int = BATCH_SIZE) -> Iterator[Analyzed]:
        for batch in batched(messages, batch_size):
            yield from self.feed(batch)
        yield from self.finish()

    def prepare(self, messages: Iterable[Message]) -> Iterator[Item]:
        batches = batched(messages, BATCH_SIZE)
        return chain.from_iterable(prepare(batch, self._encoder) for batch in batches)

    def annotate(self, items: Iterable[Item]) -> Iterator[Item]:
        """Like `run`, for items that another pipeline may have prepared and annotated."""
        for batch in batched(items, BATCH_SIZE):
            yield from self._advance(batch)
        yield from self._advance([], last=True)

    def _advance(self, items: Sequence[Item], *, last: bool = False) -> Sequence[Item]:
        for analysis, waiting in self._stages:
            waiting.extend(items)
            annotations = [*analysis.feed(items), *(analysis.finish() if last else ())]
            items = [waiting.popleft() for _ in annotations]
            for item, annotation in zip(items, annotations, strict=True):
                item.annotations.append(annotation)
        return items
