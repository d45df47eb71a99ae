"""Questions, and what became of them."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from unsnarl.insights.ledger import Ledger, Reason, Status
from unsnarl.insights.shelf import shelved
from unsnarl.notebook import Shown
from unsnarl.types import Analyzed, Receipt


class Question(Shown, msgspec.Struct, frozen=True, kw_only=True):
    """A request for help or information."""

    asked: Analyzed
    #: All of it, a line for each message over which the asker spread it.
    text: str
    status: Status
    #: Why the status is unknown.
    reason: Reason | None
    #: The first reply in which another person took it up.
    answer: Analyzed | None
    #: The time to that reply.
    wait: timedelta | None
    #: How often the asker repeated or bumped it while waiting.
    bumps: int

    def _cells_(self) -> dict[str, Any]:
        answer = self.answer and self.answer.message.text
        asked = self.asked.message._cells_() | {"text": self.text}
        return {"status": self.status, **asked, "answer": answer, "wait": self.wait}


def questions(
    results: Iterable[Analyzed],
    since: datetime | None = None,
    until: datetime | None = None,
    receipt: Receipt | None = None,
) -> Iterator[Question]:
    """The questions asked in [since, until), in order.

    An answer may come at any distance, so the input is read to its end first. It waits on disk.
    """
    ledger = Ledger()
    with shelved(ledger.watch(results)) as shelf:
        if receipt:
            receipt.notes += shelf.horizon.remarks_on(since, until)
        for outcome in ledger.outcomes():
            asked = shelf.at(outcome.asked)
            if not _is_within(asked.message.time, since, until):
                continue
            parts = (asked, *map(shelf.at, outcome.rest))
            yield Question(
                asked=asked,
                text="\n".join(part.message.text for part in parts),
                status=outcome.status,
                reason=outcome.reason,
                answer=None if outcome.answer is None else shelf.at(outcome.answer),
                wait=None if outcome.wait is None else timedelta(seconds=outcome.wait),
                bumps=outcome.bumps,
            )


def _is_within(time: datetime | None, since: datetime | None, until: datetime | None) -> bool:
    if time is None:
        return since is None and until is None
    return (since is None or since <= time) and (until is None or time < until)
