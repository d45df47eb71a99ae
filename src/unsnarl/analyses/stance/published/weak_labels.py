"""Labels that Change My View's own rules give away, read from its comment trees."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from unsnarl.analyses.stance.published.cleaning import clean
from unsnarl.analyses.stance.published.lexicon import AGREEMENT
from unsnarl.analyses.stance.voice import QUOTED_LINE, is_deleted
from unsnarl.types import Message

_REFEREE = "DeltaBot"
_CONFIRMATION = re.compile(r"\W*confirmed\b", re.IGNORECASE)
# The sign also comes as an entity, and as its UTF-8 bytes read in the wrong encoding.
_DELTA = re.compile(r"[∆Δ]|#8710|âˆ†|â\x88\x86|Î”|\bdelta\b", re.IGNORECASE)


class WeakPair(NamedTuple):
    id: str
    parent: str
    reply: str
    #: None for a candidate, which a person has to confirm.
    label: Literal["attack", "support"] | None
    rule: Literal["first-level", "delta", "agreement phrase"]
    group: str


def weak_pairs(messages: Iterable[Message]) -> Iterator[WeakPair]:
    posts, replies = [], defaultdict[str, list[Message]](list)
    for message in messages:
        if message.reply_to in (None, message.id):
            posts.append(message)
        else:
            replies[str(message.reply_to)].append(message)
    for post in posts:
        for parent, reply in _path_pairs(post, replies):
            if any(each.bot or each.author == _REFEREE for each in (parent, reply)):
                continue
            if is_deleted(parent.text) or is_deleted(reply.text):
                continue
            texts = reply.id, parent.text, reply.text
            if _awards_delta(reply, replies[reply.id]):
                yield WeakPair(*texts, "support", "delta", post.id)
            elif parent is post:
                yield WeakPair(*texts, "attack", "first-level", post.id)
            elif AGREEMENT.search(clean(reply.text)):
                yield WeakPair(*texts, None, "agreement phrase", post.id)


def _path_pairs(
    post: Message, replies: dict[str, list[Message]]
) -> Iterator[tuple[Message, Message]]:
    """The parent-child pairs along every path from the post to a leaf, each once."""
    unvisited, seen = [post], {post.id}
    while unvisited:
        parent = unvisited.pop()
        for reply in replies[parent.id]:
            if reply.id not in seen:
                seen.add(reply.id)
                unvisited.append(reply)
                yield parent, reply


def _awards_delta(reply: Message, answers: list[Message]) -> bool:
    is_confirmed = any(m.author == _REFEREE and _CONFIRMATION.match(m.text) for m in answers)
    return is_confirmed and _DELTA.search(QUOTED_LINE.sub("", reply.text)) is not None
