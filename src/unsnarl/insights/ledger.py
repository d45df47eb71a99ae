"""Follows each question through a stream of linked messages.

Links say most about who answers whom, but inferred ones are sometimes wrong, and people repeat a
question as a new conversation. So a reply that names the asker counts wherever it was linked, a
repeat joins the first asking, and a plain request for help is a question even in a reply.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from unsnarl.insights.cues import DONE_REACTIONS
from unsnarl.insights.horizon import Horizon, Outlasted
from unsnarl.insights.remark import Remark
from unsnarl.insights.room import Case, Person, Room, Thread, Turn
from unsnarl.types import Analyzed, Link, Message

Status = Literal["solved", "answered", "unanswered", "unknown"]
Reason = Literal["too recent", "thread not exported"]

_CASES_A_PERSON, _CASES_A_THREAD = 3, 8
_TWO_DAYS = 48 * 60


class Outcome(NamedTuple):
    """What became of a question. Messages are given by their place in the input."""

    asked: int
    status: Status
    reason: Reason | None
    answer: int | None
    #: Seconds to the first answer.
    wait: float | None
    bumps: int


class _Scene(NamedTuple):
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


class Ledger:
    """Pass results through `watch`, then read `outcomes`. It keeps no text."""

    def __init__(self) -> None:
        self._horizon = Horizon()
        self._rooms: dict[str | None, Room] = defaultdict(Room)
        self._cases: list[tuple[str | None, Case]] = []

    def watch(self, results: Iterable[Analyzed]) -> Iterator[Analyzed]:
        for position, result in enumerate(results):
            message = result.message
            turn = Turn(position, self._horizon.add(message), message.time, message.person)
            if not message.system:
                self._follow(result, turn)
            yield result

    def outcomes(self) -> Iterator[Outcome]:
        """In the order in which the questions were first asked."""
        for channel, case in self._cases:
            if not case.has_subject:
                continue
            asked, answer = case.asked, case.answer
            wait = None
            if answer and answer.time and asked.time:
                wait = max((answer.time - asked.time).total_seconds(), 0)
            status, reason = self._verdict(channel, case)
            answered_at = answer.position if answer else None
            yield Outcome(asked.position, status, reason, answered_at, wait, case.bumps)

    def _verdict(self, channel: str | None, case: Case) -> tuple[Status, Reason | None]:
        if case.solved:
            return "solved", None
        if case.answer:
            return "answered", None
        if case.missing_replies > 0:
            return "unknown", "thread not exported"
        if case.outlasted or self._horizon.outlasts(channel, case.asked.rank, case.asked.time):
            return "unanswered", None
        return "unknown", "too recent"

    def _follow(self, result: Analyzed, turn: Turn) -> None:
        message, link = result.message, result.get(Link)
        room = self._rooms[message.channel]
        cases = room.cases.get(link.thread, [])
        if message.root or message.reply_to:
            for case in cases:
                case.missing_replies -= 1
        if message.bot:
            return
        speaker = room.person(message.person, message.author)
        remark = Remark(message.text, room.names)
        named = [room.names[name] for name in remark.named if room.names[name] is not speaker]
        thread = room.thread(link.thread, turn, opens=link.parent == message.id)
        scene = _Scene(message, link, turn, remark, room, thread, speaker, cases, named)

        if case := _continued(scene):
            _hear_asker(scene, case)
        elif _asks(scene):
            case = Case(asked=turn, latest=turn, topic=set())
            self._cases.append((message.channel, case))
            speaker.cases = [*speaker.cases, case][-_CASES_A_PERSON:]
        else:
            _hear_reply(scene)
        if case and case not in cases:
            room.cases[link.thread] = [*cases, case][-_CASES_A_THREAD:]
        if case and not case.has_subject:
            _state(case, result, scene)
        if remark.topic:
            thread.people.add(turn.person)
        thread.last = speaker.last_spoke = turn


def _state(case: Case, result: Analyzed, scene: _Scene) -> None:
    """Make this message the question, if it is the first to say what the matter is."""
    message, remark = scene.message, scene.remark
    if remark.has_subject or message.attachments:
        count = message.meta.get("reply_count")
        case.has_subject, case.asked, case.topic = True, scene.turn, remark.topic
        case.answer, case.bumps = None, 0
        case.missing_replies = count if isinstance(count, int) else 0
        case.outlasted = Outlasted() in result.annotations
        # Zulip puts a tick before the name of a topic that is resolved.
        is_ticked = scene.link.thread.startswith("✔")
        case.solved = is_ticked or not DONE_REACTIONS.isdisjoint(message.reactions)


def _continued(scene: _Scene) -> Case | None:
    """The speaker's own question that this message goes on about."""
    turn, remark = scene.turn, scene.remark
    own = [case for case in scene.cases if turn.person and case.asked.person == turn.person]
    if own:
        case = own[-1]
        is_stale = case.solved or not turn.follows(case.latest, messages=40, minutes=120)
        moves_on = is_stale and remark.is_request and remark.has_subject
        if moves_on and not remark.is_addressed and not remark.repeats(case.topic):
            return None
        return case
    if scene.message.reply_to or (scene.message.root and scene.link.parent != scene.message.id):
        return None
    for case in reversed(scene.speaker.cases):
        if turn.follows(case.latest, messages=300, minutes=_TWO_DAYS) and _returns_to(scene, case):
            return case
    return None


def _returns_to(scene: _Scene, case: Case) -> bool:
    """Whether a message in another conversation is about an earlier question of its writer's."""
    remark, is_latest = scene.remark, case is scene.speaker.cases[-1]
    if remark.repeats(case.topic):
        return not case.solved and not scene.named
    if not is_latest or scene.cases:
        return False
    if remark.is_bump or (not remark.may_ask and (remark.reports_success or remark.thanks)):
        return case.latest == scene.speaker.last_spoke
    # People often spread one question over several lines.
    is_burst = scene.turn.follows(case.latest, messages=15, minutes=3) and not remark.is_addressed
    return is_burst and not case.solved and not (remark.may_ask and _stands_alone(remark, case))


def _stands_alone(remark: Remark, case: Case) -> bool:
    return case.has_subject and len(remark.topic) > 3 and remark.topic.isdisjoint(case.topic)


def _asks(scene: _Scene) -> bool:
    """Whether a message puts a new question."""
    remark, turn, thread = scene.remark, scene.turn, scene.thread
    if not remark.may_ask:
        return False
    if any(turn.follows(each.last_spoke, messages=60, minutes=12 * 60) for each in scene.named):
        return False
    in_exchange = turn.follows(scene.speaker.last_exchange, messages=6, minutes=5)
    if thread.opener == turn.person and thread.people <= {turn.person} and not scene.cases:
        if scene.link.parent == scene.message.id or turn.person:
            return remark.is_request or not (in_exchange and remark.is_about_reader)
    if scene.message.reply_to or remark.is_addressed or not remark.has_subject or not remark.helps:
        return False
    if any(remark.repeats(case.topic) for case in scene.cases):
        return False
    if remark.is_request:
        return not in_exchange and not remark.is_about_reader
    is_newcomer = turn.person not in thread.people and scene.link.parent_source == "inferred"
    return is_newcomer and (remark.greets or (remark.is_question and remark.is_about_writer))


def _hear_asker(scene: _Scene, case: Case) -> None:
    remark, turn = scene.remark, scene.turn
    is_pause = not turn.follows(case.latest, messages=1, minutes=2)
    if remark.reports_success and not remark.is_request:
        case.solved = True
    elif remark.thanks and not remark.may_ask and is_pause:
        # Thanks prove a reply, even one that was linked elsewhere.
        statement = scene.room.last_statement
        if not case.answer and statement and statement.rank > case.latest.rank:
            case.answer = statement
        case.solved = case.solved or case.answer is not None
    elif case.solved and remark.reports_relapse:
        case.solved = False
    elif not case.answer and (remark.is_bump or (remark.may_ask and remark.repeats(case.topic))):
        case.bumps += is_pause
    case.latest = turn


def _hear_reply(scene: _Scene) -> None:
    turn, speaker = scene.turn, scene.speaker
    if scene.named or scene.thread.people - {turn.person}:
        speaker.last_exchange = turn
    for person in scene.named:
        person.last_exchange = turn
    if not scene.remark.helps:
        return
    scene.room.last_statement = turn
    for case in _answered_by(scene):
        case.answer = case.answer or turn


def _answered_by(scene: _Scene) -> Iterator[Case]:
    """A reply answers the people whom it names; failing that, its conversation's last question."""
    for person in scene.named:
        here = [case for case in person.cases if case in scene.cases]
        if here:
            yield here[-1]
        elif person.cases:
            if scene.turn.follows(person.cases[-1].latest, messages=60, minutes=_TWO_DAYS):
                yield person.cases[-1]
    if scene.cases and not scene.named:
        parent = scene.link.parent
        yield scene.cases[0] if parent == scene.link.thread else scene.cases[-1]
