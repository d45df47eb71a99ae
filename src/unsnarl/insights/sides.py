"""What the stances in a conversation add up to. It counts replies, and never ranks people."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from unsnarl.insights.grouping import Conversation, conversations
from unsnarl.insights.ledger import Ledger
from unsnarl.insights.remark import Remark
from unsnarl.types import Analyzed, Link, Stance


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


def arguments(results: Iterable[Analyzed], ledger: Ledger | None = None) -> Iterator[Argument]:
    """Each conversation with the replies that take a side, and its confirmed answers.

    Pass a new `ledger` to read the outcomes of the questions from it afterwards.
    """
    ledger, asked = ledger or Ledger(), None
    for conversation in conversations(ledger.watch(results)):
        # The input has been read to its end before the first conversation comes.
        asked = {outcome.asked for outcome in ledger.outcomes()} if asked is None else asked
        yield _argument(conversation, asked)


def side_of(result: Analyzed) -> str | None:
    """`attack` or `support`; None for any other stance, or if stance was not run."""
    stances = (each.stance for each in result.annotations if isinstance(each, Stance))
    return next((stance for stance in stances if stance in ("attack", "support")), None)


def _argument(conversation: Conversation, asked: Container[int]) -> Argument:
    """`asked` holds the places of the questions in the input."""
    argument = Argument(conversation, [], [], [])
    #: Each message, with the nearest question at or above it.
    seen: dict[str, tuple[Analyzed, Analyzed | None]] = {}
    confirmed: dict[str, Confirmation] = {}
    for position, reply in zip(conversation.positions, conversation.messages, strict=True):
        parent, question = seen.get(reply.get(Link).parent, (None, None))
        seen[reply.message.id] = reply, reply if position in asked else question
        if (side := side_of(reply)) is None:
            continue
        (argument.attacks if side == "attack" else argument.supports).append(reply)
        if not (parent and question) or _same_person(parent, question) or parent is question:
            continue
        by_asker, earlier = _same_person(reply, question), confirmed.get(question.message.id)
        if side == "attack":
            if by_asker and earlier and earlier.answer is parent:
                del confirmed[question.message.id]
        elif (by_asker and _reports_success(reply)) or (
            not (by_asker or earlier) and _answers(parent, question)
        ):
            confirmed[question.message.id] = Confirmation(question, parent, reply, by_asker)
    return argument._replace(confirmations=list(confirmed.values()))


def _same_person(one: Analyzed, other: Analyzed) -> bool:
    return one.message.person is not None and one.message.person == other.message.person


def _reports_success(reply: Analyzed) -> bool:
    """An asker's "yes, true" agrees with a remark, and does not say that the matter is closed."""
    remark = Remark(reply.message.text, ())
    return remark.reports_success or remark.thanks


def _answers(reply: Analyzed, question: Analyzed) -> bool:
    remark = Remark(reply.message.text, ())
    is_direct = reply.get(Link).parent == question.message.id
    return is_direct and remark.helps and not remark.is_question
