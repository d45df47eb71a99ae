"""Questions, and what became of them."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

import msgspec

from unsnarl.insights.ledger import Ledger, Reason, Status
from unsnarl.insights.spool import spooled
from unsnarl.types import Analyzed


class Question(msgspec.Struct, frozen=True, kw_only=True):
    """A request for help or information."""

    asked: Analyzed
    status: Status
    #: Why the status is unknown.
    reason: Reason | None
    #: The first reply in which another person took it up.
    answer: Analyzed | None
    #: The time to that reply.
    wait: timedelta | None
    #: How often the asker repeated or bumped it while waiting.
    bumps: int


def questions(results: Iterable[Analyzed]) -> Iterator[Question]:
    """Every question in the results, in the order in which they were asked.

    An answer may come at any distance, so the input is read to its end first. It waits on disk.
    """
    ledger = Ledger()
    with spooled(ledger.watch(results)) as spool:
        for outcome in ledger.outcomes():
            yield Question(
                asked=spool.at(outcome.asked),
                status=outcome.status,
                reason=outcome.reason,
                answer=None if outcome.answer is None else spool.at(outcome.answer),
                wait=None if outcome.wait is None else timedelta(seconds=outcome.wait),
                bumps=outcome.bumps,
            )
