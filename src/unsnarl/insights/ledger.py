"""Follows each question through a stream of linked messages."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from unsnarl.insights.cases import Cases
from unsnarl.insights.cues import DONE_REACTIONS
from unsnarl.insights.horizon import Horizon, Outlasted
from unsnarl.insights.remark import Remark
from unsnarl.insights.roles import Scene, answered, asks, continued
from unsnarl.insights.room import Case, Room, Turn
from unsnarl.types import Analyzed, Link

Status = Literal["solved", "answered", "unanswered", "unknown"]
Reason = Literal["too recent", "thread not exported"]

#: A message is compared with this many questions of its writer, its conversation and its channel.
_LATEST = 4
#: A question is spread over at most this many further messages.
_MOST_PARTS = 4


class Outcome(NamedTuple):
    """What became of a question. Messages are given by their place in the input."""

    asked: int
    status: Status
    reason: Reason | None
    answer: int | None
    #: Seconds to the first answer.
    wait: float | None
    bumps: int
    #: The further messages over which the asker spread it.
    rest: tuple[int, ...] = ()


class Ledger:
    """Pass results through `watch`, then read `outcomes`. It keeps no text."""

    def __init__(self, in_memory: int = 20_000) -> None:
        """Questions that have been idle for `in_memory` messages wait on disk."""
        self._in_memory = in_memory
        self._horizon = Horizon()
        self._rooms: dict[str | None, Room] = defaultdict(Room)
        self._cases = Cases()

    def watch(self, results: Iterable[Analyzed]) -> Iterator[Analyzed]:
        for position, result in enumerate(results):
            message = result.message
            turn = Turn(position, self._horizon.add(message), message.time, message.person)
            if not message.system:
                self._follow(result, turn)
            if position > self._in_memory and position % self._in_memory == 0:
                self._cases.park(self._rooms, position - self._in_memory)
            yield result

    def outcomes(self) -> Iterator[Outcome]:
        """In the order in which the questions were first asked."""
        for case in self._cases:
            if case.id is None:
                continue
            asked, answer = case.asked, case.answer
            wait = None
            if answer and answer.time and asked.time:
                wait = max((answer.time - asked.time).total_seconds(), 0)
            status, reason = self._verdict(case)
            answered_at = answer.position if answer else None
            yield Outcome(asked.position, status, reason, answered_at, wait, case.bumps, case.rest)

    def _verdict(self, case: Case) -> tuple[Status, Reason | None]:
        if case.solved:
            return "solved", None
        if case.answer:
            return "answered", None
        if case.missing_replies > 0:
            return "unknown", "thread not exported"
        asked = case.asked
        if case.outlasted or self._horizon.outlasts(case.channel, asked.rank, asked.time):
            return "unanswered", None
        return "unknown", "too recent"

    def _follow(self, result: Analyzed, turn: Turn) -> None:
        message, link = result.message, result.get(Link)
        room = self._rooms[message.channel]
        cases = room.cases.get(link.thread, [])
        if not cases and (cases := self._cases.revive(message.channel, link.thread)):
            room.cases[link.thread] = cases
        if message.root or message.reply_to:
            for awaiting in cases:
                awaiting.missing_replies -= 1
        if message.bot:
            return
        speaker = room.person(message.person, message.author)
        remark = Remark(message.text, room.names)
        named = [room.names[name] for name in remark.named if room.names[name] is not speaker]
        thread = room.thread(link.thread, turn.person if link.parent == message.id else None)
        scene = Scene(message, link, turn, remark, room, thread, speaker, cases, named)

        if case := continued(scene):
            _hear_asker(scene, case)
            if named and not case.answer and not remark.may_ask and not remark.thanks:
                _hear_reply(scene)
        elif asks(scene):
            case = self._open_case(scene)
        else:
            _hear_reply(scene)
            if scene.is_monologue and thread.preamble is None and remark.has_subject:
                thread.preamble = Case(turn.position, message.channel, turn, turn)
                _state(thread.preamble, result, scene)
        # A repeat that strayed into other people's talk is not answered by what they say next.
        if case and case not in cases and (scene.is_monologue or case.asked == turn):
            room.cases[link.thread] = [*cases, case][-_LATEST:]
        if case and case.id is None:
            _state(case, result, scene)
        if turn.person not in thread.people and remark.topic:
            thread.people.add(turn.person)
        room.last_turn = speaker.last_spoke = turn

    def _open_case(self, scene: Scene) -> Case:
        """People describe a problem and only then ask, so a question may start a few lines up."""
        turn, case = scene.turn, scene.thread.preamble
        scene.thread.preamble = None
        if not (case and scene.is_monologue and turn.follows(case.asked, messages=30, minutes=15)):
            case = Case(turn.position, scene.message.channel, turn, turn)
        else:
            case.rest = (*case.rest, turn.position)
        case.latest = turn
        case.topic = case.topic | scene.remark.topic
        self._cases.add(case)
        scene.speaker.cases = [*scene.speaker.cases, case][-_LATEST:]
        scene.room.latest_cases = [*scene.room.latest_cases, case][-_LATEST:]
        return case


def _state(case: Case, result: Analyzed, scene: Scene) -> None:
    """Make this message the question, if it says what the matter is."""
    message, remark = scene.message, scene.remark
    if remark.has_subject or message.attachments:
        count = message.meta.get("reply_count")
        case.id, case.asked, case.topic = message.id, scene.turn, remark.topic
        case.answer, case.bumps, case.rest = None, 0, ()
        case.missing_replies = count if isinstance(count, int) else 0
        case.outlasted = Outlasted() in result.annotations
        # Zulip puts a tick before the name of a topic that is resolved.
        is_ticked = scene.link.thread.startswith("✔")
        case.solved = is_ticked or not DONE_REACTIONS.isdisjoint(message.reactions)


def _hear_asker(scene: Scene, case: Case) -> None:
    remark, turn = scene.remark, scene.turn
    is_pause = not turn.follows(case.latest, messages=1, minutes=2)
    if remark.reports_success and not remark.is_request:
        case.solved = True
    elif remark.thanks and not remark.may_ask:
        # Thanks prove a reply, even one that was linked elsewhere.
        statement = scene.room.last_statement
        if not case.answer and statement and statement.rank > case.latest.rank:
            case.answer = statement if statement.person != turn.person else None
        case.solved = case.solved or case.answer is not None or remark.is_addressed
    elif case.solved and remark.reports_relapse:
        case.solved = False
    elif not case.answer and (remark.is_bump or (remark.may_ask and remark.repeats(case.topic))):
        case.bumps += is_pause
    elif not case.answer and _goes_straight_on(scene, case):
        case.rest = (*case.rest, turn.position)
    case.latest = turn


def _goes_straight_on(scene: Scene, case: Case) -> bool:
    remark = scene.remark
    is_soon = scene.turn.follows(case.asked, messages=30, minutes=5)
    says_more = (remark.has_subject or remark.is_question) and not remark.is_addressed
    return is_soon and says_more and len(case.rest) < _MOST_PARTS


def _hear_reply(scene: Scene) -> None:
    turn = scene.turn
    if scene.named or not scene.is_monologue:
        scene.speaker.last_exchange = turn
    for person in scene.named:
        person.last_exchange = turn
    if scene.remark.helps:
        scene.room.last_statement = turn
        for case in answered(scene):
            case.answer = case.answer or turn
