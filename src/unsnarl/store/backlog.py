"""What is left to do, and the messages around it that the work needs to see."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, select, tuple_

from unsnarl.store import rows
from unsnarl.store.schema import Stage, conversations, messages, pending

Ints = NDArray[np.int64]
ORDER = tuple_(messages.c.place, messages.c.number)


def add(db: Connection, stage: Stage, places: Iterable[Sequence[int]]) -> None:
    """Take (number, place) of each message. One that waits for analysis goes on waiting for it."""
    waiting = [{"message": number, "stage": stage, "place": place} for number, place in places]
    rows.put(db, pending, waiting, keep=stage != Stage.ANALYSIS)


def touch(db: Connection, numbers: Iterable[int], stage: Stage = Stage.QUESTIONS) -> None:
    """Have some conversations looked at again."""
    # With the sum, the database cannot choose to search by stage, which most rows may share.
    behind = conversations.update().where(conversations.c.stage + 0 < stage).values(stage=stage)
    rows.among(db, behind, conversations.c.number, numbers)


def integers(found: Iterable[Sequence[int]], columns: int) -> Ints:
    flat = np.fromiter((value for row in found for value in row), np.int64)
    return flat.reshape(-1, columns)


def surroundings(db: Connection, channel: int, centres: Ints, reach: int) -> tuple[Ints, Ints]:
    """The messages of a channel within `reach` of some, in order, and each one's distance.

    Messages are given and returned as rows of (place, number).
    """
    ends = centres[np.lexsort(centres.T[::-1])[[0, -1]]].tolist()
    first, last = (tuple_(*end) for end in ends)
    own = select(*messages.c["place", "number"]).filter_by(channel=channel)
    forwards = own.order_by(messages.c.place, messages.c.number)
    backwards = own.order_by(messages.c.place.desc(), messages.c.number.desc())
    stretch = np.concatenate(
        [
            integers(db.execute(backwards.where(first > ORDER).limit(reach)), 2)[::-1],
            integers(db.execute(forwards.where(first <= ORDER, last >= ORDER)), 2),
            integers(db.execute(forwards.where(last < ORDER).limit(reach)), 2),
        ]
    )
    at = np.arange(len(stretch))
    is_centre = np.isin(stretch[:, 1], centres[:, 1])
    far = len(stretch) + reach + 1
    before = np.maximum.accumulate(np.where(is_centre, at, -far))
    after = np.minimum.accumulate(np.where(is_centre, at, 2 * far)[::-1])[::-1]
    distance = np.minimum(at - before, after - at)
    return stretch[distance <= reach], distance[distance <= reach]
