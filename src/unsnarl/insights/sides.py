"""What the stances in a conversation add up to. It counts replies, and never ranks people."""

from array import array
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from unsnarl.insights.grouping import Conversation, conversation_of
from unsnarl.insights.ledger import Ledger, Outcome
from unsnarl.insights.remark import Remark
from unsnarl.insights.shelf import shelved
from unsnarl.text.language import could_be
from unsnarl.text.tokens import tokenize
from unsnarl.types import Analyzed, Link, Stance, first_of

#: An `unsure` reply is a likely attack if that score is above this.
LIKELY = 0.6
#: It counts if there is another within this many messages of its conversation.
_NEAR = 3
_NO_STANCE = Stance(None, None)


class Confirmation(NamedTuple):
    """An answer that a reply backed, and that the asker did not go on to reject."""

    question: Analyzed
    answer: Analyzed
    reply: Analyzed
    #: Whether the asker said that it worked. Otherwise another person seconded it.
    by_asker: bool


class Argument(NamedTuple):
    conversation: Conversation
    attacks: list[Analyzed]
    supports: list[Analyzed]
    confirmations: list[Confirmation]

    def _cells_(self) -> dict[str, Any]:
        sides = {name: len(getattr(self, name)) for name in self._fields[1:]}
        return self.conversation._cells_() | sides


class Asked:
    """The places of a stream's questions, at eight bytes each."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self._places = array("q", (outcome.asked for outcome in outcomes))

    def __contains__(self, position: Any) -> bool:
        at = bisect_left(self._places, position)
        return at < len(self._places) and self._places[at] == position


def arguments(results: Iterable[Analyzed]) -> Iterator[Argument]:
    """Each conversation with the replies that take a side, and its confirmed answers."""
    ledger = Ledger()
    with shelved(ledger.watch(results)) as shelf:
        asked = Asked(ledger.outcomes())
        for rows in shelf.by_conversation():
            yield argument_in(conversation_of(rows), asked)


def _sides(replies: Sequence[Analyzed]) -> list[str | None]:
    """Each reply's side. One likely attack may be a mistake; two close together are a dispute."""
    sides = list(map(_likely_side, replies))
    attacks = [at for at, side in enumerate(sides) if side == "attack"]
    in_company = {at for pair in pairwise(attacks) if pair[1] - pair[0] <= _NEAR for at in pair}
    for at in attacks:
        if at not in in_company and _stance(replies[at]).stance == "unsure":
            sides[at] = None
    return sides


def _likely_side(reply: Analyzed) -> str | None:
    stance, text = _stance(reply), reply.message.text
    if stance.stance != "unsure":
        return stance.stance if stance.stance != "neutral" else None
    if (stance.stance_scores or {}).get("attack", 0) > LIKELY:
        return "attack" if could_be(tokenize(text).tokens, "en") else None
    return "support" if _credits_success(Remark(text, ())) else None


def _credits_success(remark: Remark) -> bool:
    return remark.reports_success and not remark.is_unaided


def _stance(reply: Analyzed) -> Stance:
    return first_of(Stance, reply.annotations) or _NO_STANCE


def argument_in(conversation: Conversation, asked: Container[int]) -> Argument:
    """`asked` holds the places of the questions in the input."""
    argument = Argument(conversation, [], [], [])
    #: Each message, with the nearest question at or above it.
    seen: dict[str, tuple[Analyzed, Analyzed | None]] = {}
    confirmed: dict[str, Confirmation] = {}
    replies = conversation.messages
    for position, reply, side in zip(conversation.positions, replies, _sides(replies), strict=True):
        parent, question = seen.get(reply.get(Link).parent, (None, None))
        seen[reply.message.id] = reply, reply if position in asked else question
        if side is None:
            continue
        (argument.attacks if side == "attack" else argument.supports).append(reply)
        if not (parent and question) or _same_person(parent, question) or parent is question:
            continue
        if reply.get(Link).parent_score < 0.5:  # It may well be meant for another answer.
            continue
        by_asker, earlier = _same_person(reply, question), confirmed.get(question.message.id)
        if side == "attack":
            if by_asker and earlier and earlier.answer is parent:
                del confirmed[question.message.id]
        elif (by_asker and _closes_the_matter(reply)) or (
            not (by_asker or earlier) and _answers(parent, question)
        ):
            confirmed[question.message.id] = Confirmation(question, parent, reply, by_asker)
    return argument._replace(confirmations=list(confirmed.values()))


def _same_person(one: Analyzed, other: Analyzed) -> bool:
    return one.message.person is not None and one.message.person == other.message.person


def _closes_the_matter(reply: Analyzed) -> bool:
    """An asker's "yes, true" agrees with a remark, and does not say that the matter is closed."""
    remark = Remark(reply.message.text, ())
    return remark.thanks or _credits_success(remark)


def _answers(reply: Analyzed, question: Analyzed) -> bool:
    remark = Remark(reply.message.text, ())
    is_direct = reply.get(Link).parent == question.message.id
    return is_direct and remark.helps and not remark.is_question
