"""The default model's two passes: from messages to a probability for each candidate parent."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec
import numpy as np
import safetensors.numpy

from unsnarl.analyses.arrays import blank
from unsnarl.analyses.contract import Item
from unsnarl.analyses.probabilities import softmax
from unsnarl.analyses.threads import candidates, context
from unsnarl.analyses.threads.features import Named, Observer, stack
from unsnarl.analyses.threads.memory import BLOCK, PATIENCE, ROWS, Block
from unsnarl.analyses.threads.network import Network, word_shares
from unsnarl.models import Model
from unsnarl.text.encoder import Floats


@dataclass(frozen=True)
class Parameters:
    """All that training fits."""

    vocabulary: list[str]
    first: Mapping[str, Floats]
    second: Mapping[str, Floats]

    @classmethod
    def load(cls, model: Model) -> Parameters:
        passes: dict[str, dict[str, Floats]] = {"first": {}, "second": {}}
        for key, array in model.arrays("weights.safetensors").items():
            name, _, layer = key.partition(".")
            passes[name][layer] = array.astype(np.float32)
        return cls(msgspec.json.decode(model.read("vocabulary.json")), **passes)

    def files(self) -> dict[str, bytes]:
        arrays = {
            f"{name}.{layer}": array.astype(np.float16)
            for name, weights in (("first", self.first), ("second", self.second))
            for layer, array in weights.items()
        }
        return {
            "vocabulary.json": msgspec.json.encode(self.vocabulary),
            "weights.safetensors": safetensors.numpy.save(arrays),
        }


class Pass:
    """A network, with its summary of every message in memory."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.network = Network(weights)
        self._summaries = blank(ROWS, weights["summary"].shape[1])

    def hidden(self, block: Block) -> Floats:
        summaries = self.network.describe(block.profile, block.words, word_shares(block.words))
        self._summaries[block.rows[:, 0]] = summaries
        hidden: Floats = self.network.hidden(block.pairs, self._summaries.take(block.rows, axis=0))
        return hidden

    def probabilities(self, block: Block) -> Floats:
        logits = self.network.logits(block.pairs, self.hidden(block))
        chances: Floats = softmax(logits, block.allowed) * (1 - block.dropped)
        return chances


class FirstPass:
    """Gives blocks that are ready for the second pass, with its features added to `pairs`."""

    def __init__(
        self,
        vocabulary: list[str],
        weights: Mapping[str, Floats],
        live: bool,
        shortlist: int = candidates.CANDIDATES,
    ) -> None:
        """Only the likeliest `shortlist` candidates go on. Training needs them all."""
        self._observer = Observer(vocabulary)
        self._pass = Pass(weights)
        self._live, self._shortlist = live, shortlist
        self._waiting = deque[tuple[Block, Named]]()
        #: The names of all features, known once a block has come out.
        self.names: list[str] = []

    def feed(self, items: Sequence[Item]) -> Iterator[Block]:
        observer = self._observer
        for first in range(0, len(items), BLOCK):
            if block := observer.observe(items[first : first + BLOCK]):
                chances = self._pass.probabilities(block)
                block, chances = candidates.shortlist(block, chances, self._shortlist)
                self._waiting.append((block, context.so_far(block, chances, observer.memory)))
            yield from self._release(observer.seen - (0 if self._live else PATIENCE))

    def finish(self) -> Iterator[Block]:
        return self._release(self._observer.seen)

    def read(self, items: Sequence[Item]) -> Iterator[Block]:
        """A whole stream at once."""
        yield from self.feed(items)
        yield from self.finish()

    def _release(self, before: int) -> Iterator[Block]:
        while self._waiting and self._waiting[0][0].positions[-1] < before:
            block, so_far = self._waiting.popleft()
            added = {**so_far, **self._ahead(block)}
            block.pairs = np.hstack([block.pairs.mT, stack(added, block.rows.shape)]).mT
            self.names = [*self._observer.names, *added]
            yield block

    def _ahead(self, block: Block) -> Named:
        if self._live and self.names:
            # With no look-ahead these are all zero, and the first block has given their names.
            return dict.fromkeys(self.names[self.names.index(context.FIRST_AHEAD) :], 0)
        return context.ahead(block, self._observer.memory, live=self._live)
