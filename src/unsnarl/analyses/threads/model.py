"""The default method behind the streaming contract."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np

from unsnarl.analyses.contract import Item, Setup
from unsnarl.analyses.threads.candidates import CANDIDATES
from unsnarl.analyses.threads.decode import Ledger, choose
from unsnarl.analyses.threads.memory import ROWS, Block
from unsnarl.analyses.threads.scorer import FirstPass, Parameters, Pass
from unsnarl.models import Model
from unsnarl.types import Link, Message

#: Candidates beyond the likeliest few hold too little probability to change a decision.
OPTIONS = 8

_load = lru_cache(maxsize=2)(Parameters.load)


class Untangler:
    def __init__(self, model: Model, live: bool) -> None:
        parameters = _load(model)
        shortlist = int(model.manifest.thresholds.get("shortlist", CANDIDATES))
        self._first = FirstPass(parameters.vocabulary, parameters.first, live, shortlist)
        self._second = Pass(parameters.second)
        self._unchecked: Model | None = model
        self._ledger = Ledger()
        #: Every message without a link yet. System rows wait here too, to keep their place.
        self._waiting = deque[Message]()
        self._ids, self._threads = [""] * ROWS, [""] * ROWS

    def feed(self, items: Sequence[Item]) -> list[Link]:
        self._waiting.extend(item.message for item in items)
        return [*self._decide(self._first.feed(items))]

    def finish(self) -> list[Link]:
        return [*self._decide(self._first.finish())]

    def _decide(self, blocks: Iterable[Block]) -> Iterator[Link]:
        ids, threads = self._ids, self._threads
        for block in blocks:
            if self._unchecked:
                self._unchecked.check_features(self._first.names)
                self._unchecked = None
            probabilities = self._second.probabilities(block)
            likeliest = np.argsort(-probabilities, axis=1, kind="stable")[:, :OPTIONS]
            for own, rows, chances in zip(
                block.rows[:, 0].tolist(),
                np.take_along_axis(block.rows, likeliest, 1).tolist(),
                np.take_along_axis(probabilities, likeliest, 1).tolist(),
                strict=True,
            ):
                yield from self._system_rows()
                message = self._waiting.popleft()
                ids[own] = threads[own] = message.id
                options = itemgetter(*rows)
                guess = choose(options(ids), options(threads), chances)
                link = self._ledger.settle(message, guess)
                threads[own] = link.thread
                yield link
        yield from self._system_rows()

    def _system_rows(self) -> Iterator[Link]:
        while self._waiting and self._waiting[0].system:
            yield self._ledger.settle(self._waiting.popleft(), None)


def start(setup: Setup) -> Untangler:
    return Untangler(setup.model, setup.live)
