"""The part that a message plays: does it go on about a question, put a new one, or answer one?

Links say most about that, but inferred ones are sometimes wrong, and people repeat a question as a
new conversation. So a repeat joins the first asking, a plain request for help is a question even
in a reply, and a reply that names the asker counts wherever it was linked.
"""

from collections.abc import Iterator
from typing import NamedTuple

from unsnarl.insights.remark import Remark
from unsnarl.insights.room import Case, Person, Room, Thread, Turn
from unsnarl.types import Link, Message

_HOUR, _WEEK = 60, 7 * 24 * 60
#: A link with a lower score gives way to the wording.
_DOUBTFUL = 0.8


class Scene(NamedTuple):
    """A message, and all that is known of its surroundings."""

    message: Message
    link: Link
    turn: Turn
    remark: Remark
    room: Room
    thread: Thread
    speaker: Person
    #: The latest questions in its conversation.
    cases: list[Case]
    #: Other people whom it names.
    named: list[Person]

    @property
    def opens(self) -> bool:
        return self.link.parent == self.message.id

    @property
    def is_monologue(self) -> bool:
        """Whether its writer opened the conversation, and nobody else has said anything much."""
        person, thread = self.turn.person, self.thread
        return self.opens or bool(person and thread.opener == person and thread.people <= {person})

    @property
    def is_recorded_reply(self) -> bool:
        return bool(self.message.reply_to or (self.message.root and not self.opens))

    @property
    def is_inside(self) -> bool:
        """Whether its writer has a part in the conversation already, or chose to post in it."""
        return self.turn.person in self.thread.people or self.is_recorded_reply


def continued(scene: Scene) -> Case | None:
    """The speaker's own question that a message goes on about."""
    turn = scene.turn
    for case in reversed(scene.cases):
        if turn.person and case.asked.person == turn.person:
            return None if _moves_on(scene, case) else case
    if not scene.is_recorded_reply:
        for case in reversed(scene.speaker.cases):
            if turn.follows(case.latest, messages=300, minutes=_WEEK) and _returns_to(scene, case):
                return case
    return None


def _moves_on(scene: Scene, case: Case) -> bool:
    """Whether an asker puts another question in the same conversation, once the first is over."""
    remark = scene.remark
    if not case.solved and scene.turn.follows(case.latest, messages=40, minutes=2 * _HOUR):
        return False
    if remark.is_addressed or not remark.has_subject or remark.repeats(case.topic):
        return False
    return remark.is_request or (remark.is_question and scene.link.thread_score < _DOUBTFUL)


def _returns_to(scene: Scene, case: Case) -> bool:
    """Whether a message in another conversation is about an earlier question of its writer's."""
    remark = scene.remark
    is_long_over = case.answer and not scene.turn.follows(case.latest, messages=300, minutes=_HOUR)
    if remark.repeats(case.topic, closely=bool(is_long_over)):
        return not case.solved and not scene.named
    if case is not scene.speaker.cases[-1] or scene.cases:
        return False
    if remark.is_bump or (not remark.may_ask and (remark.reports_success or remark.thanks)):
        return case.latest == scene.speaker.last_spoke
    # People often spread one question over several lines.
    is_burst = scene.turn.follows(case.latest, messages=20, minutes=3) and not remark.is_addressed
    stands_alone = remark.may_ask and len(case.topic) > 2 and len(remark.topic) > 2
    return is_burst and not case.solved and not (stands_alone and not remark.topic & case.topic)


def asks(scene: Scene) -> bool:
    """Whether a message puts a new question."""
    remark, turn = scene.remark, scene.turn
    is_monologue = scene.is_monologue
    if not is_monologue and _only_replies(scene):
        return False
    if not remark.may_ask or _talks_back(scene):
        return False
    in_exchange = turn.follows(scene.speaker.last_exchange, messages=6, minutes=5)
    if is_monologue:
        may_be_reply = in_exchange or (
            scene.link.thread_score < _DOUBTFUL and bool(_waiting_nearby(scene))
        )
        return remark.is_request or not (may_be_reply and remark.is_about_reader)
    if not remark.has_subject or not remark.helps:
        return False
    if any(remark.repeats(case.topic) for case in scene.cases):
        return False
    is_doubtful = scene.link.thread_score < _DOUBTFUL and not scene.is_recorded_reply
    if remark.is_request and not remark.is_about_reader:
        is_awaited = bool(scene.cases) and scene.cases[-1].answer is None
        return is_doubtful or remark.is_to_the_room or not (in_exchange or is_awaited)
    if scene.is_inside:
        return False
    is_fresh = len(remark.topic) > 2 and not any(remark.topic & case.topic for case in scene.cases)
    is_own = remark.is_about_writer or (is_fresh and not remark.is_about_reader)
    return remark.greets or (is_doubtful and remark.is_question and is_own)


def _only_replies(scene: Scene) -> bool:
    """In other people's talk, most messages can be passed over without weighing their wording."""
    if scene.message.reply_to or scene.remark.is_addressed:
        return True
    return scene.is_inside and not scene.remark.is_request


def _talks_back(scene: Scene) -> bool:
    """Whether a message is put to someone with whom its writer is already talking."""
    turn = scene.turn
    if not scene.remark.is_addressed:
        return False
    if scene.speaker.cases and len(scene.remark.topic) < 3:
        return True
    exchanges = (scene.speaker.last_exchange, *(case.answer for case in scene.speaker.cases))
    if any(turn.follows(exchange, messages=30, minutes=_WEEK) for exchange in exchanges):
        return True
    if not scene.named:
        return bool(_waiting_nearby(scene))
    return any(
        turn.follows(person.last_spoke, messages=30, minutes=30) or _latest_case(turn, person)
        for person in scene.named
    )


def answered(scene: Scene) -> Iterator[Case]:
    """The questions that a reply takes up: those of the people it names, or its conversation's."""
    for person in scene.named:
        here = [case for case in person.cases if case in scene.cases]
        if case := here[-1] if here else _latest_case(scene.turn, person):
            yield case
    if scene.named:
        return
    if scene.cases:
        parent = scene.link.parent
        yield next((case for case in scene.cases if case.id == parent), scene.cases[-1])
        if not scene.is_recorded_reply:
            yield from _closer_in_topic(scene)
    elif not scene.is_recorded_reply and not scene.remark.is_to_the_room:
        yield from _strayed_from(scene)


def _closer_in_topic(scene: Scene) -> list[Case]:
    """Of two questions in a row, a reply tends to be linked to the later, whichever it answers."""
    topic = scene.remark.topic
    own = max(len(topic & case.topic) for case in scene.cases)
    near = (case for case in _waiting_nearby(scene) if scene.remark.touches(case.topic))
    return [case for case in near if len(topic & case.topic) > own][-1:]


def _strayed_from(scene: Scene) -> list[Case]:
    """In a slow room, an answer that comes hours later is often taken for a new conversation."""
    remark, waiting = scene.remark, _waiting_nearby(scene)
    if not scene.opens:
        return []
    if on_topic := [case for case in waiting if remark.touches(case.topic)]:
        return on_topic[-1:]
    is_reply = remark.is_addressed or remark.is_about_reader or not remark.words
    is_reply = is_reply or (scene.link.parent_score < _DOUBTFUL and not remark.is_about_writer)
    is_next = bool(waiting) and waiting[-1].latest == scene.room.last_turn
    return waiting[-1:] if is_next and is_reply else []


def _waiting_nearby(scene: Scene) -> list[Case]:
    """Other people's unanswered questions, just above."""
    turn = scene.turn
    return [
        case
        for case in scene.room.latest_cases
        if case.answer is None
        and case.asked.person != turn.person
        and turn.follows(case.latest, messages=5, minutes=24 * _HOUR)
    ]


def _latest_case(turn: Turn, person: Person) -> Case | None:
    if person.cases and turn.follows(person.cases[-1].latest, messages=60, minutes=_WEEK):
        return person.cases[-1]
    return None
