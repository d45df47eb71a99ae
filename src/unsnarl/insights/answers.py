"""Questions, and what became of them."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Literal

import msgspec

from unsnarl.insights import cues
from unsnarl.insights.grouping import Conversation, conversations
from unsnarl.insights.prose import prose
from unsnarl.types import Analyzed

Status = Literal["solved", "answered", "unanswered", "unknown"]


class Question(msgspec.Struct, frozen=True, kw_only=True):
    """A request for help or information."""

    asked: Analyzed
    conversation: Conversation
    status: Status
    #: Why the status is unknown.
    reason: Literal["too recent", "thread not exported"] | None = None
    #: The first reply in which another person took it up.
    answer: Analyzed | None = None
    #: How often the asker repeated or bumped it.
    bumps: int = 0

    @property
    def wait(self) -> timedelta | None:
        """The time to the first answer."""
        if self.answer and self.answer.message.time and self.asked.message.time:
            return self.answer.message.time - self.asked.message.time
        return None


def questions(results: Iterable[Analyzed]) -> Iterator[Question]:
    """Every question in the results, by conversation."""
    for _, found in with_questions(conversations(results)):
        yield from found


def with_questions(
    stream: Iterable[Conversation],
) -> Iterator[tuple[Conversation, list[Question]]]:
    for conversation in stream:
        first = conversation.messages[0]
        found = []
        if cues.asking(cues.wording(prose(first.message.text))):
            others = (r for r in conversation.messages if r.message.person != first.message.person)
            answer = next((r for r in others if not r.message.bot), None)
            status: Status = "answered" if answer else "unanswered"
            if not answer and not conversation.settled:
                status = "unknown"
            found = [Question(asked=first, conversation=conversation, status=status, answer=answer)]
        yield conversation, found
