"""Carries a segment on from one partition into the next."""

from collections.abc import Sequence

from unsnarl.analyses.recall import Recall
from unsnarl.analyses.segments.topics import talk_of
from unsnarl.types import Annotation, Link, Message, Topic, first_of


class TopicStitch:
    """A partition says where segments begin. Other messages go by the latest one in their talk."""

    def __init__(self) -> None:
        self._open = Recall[str]()

    def __call__(self, message: Message, found: Topic, earlier: Sequence[Annotation]) -> Topic:
        if message.system:
            return found
        talk = talk_of(message, first_of(Link, earlier))
        if found.segment == message.id or (segment := self._open.get(talk)) is None:
            self._open[talk] = segment = message.id
        return Topic(segment, found.segment_score)
