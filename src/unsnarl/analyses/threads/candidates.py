"""Prunes a window to the few messages that are worth scoring as parents."""

from dataclasses import replace

import numpy as np

from unsnarl.analyses.threads.memory import Block, Bools, Window
from unsnarl.analyses.threads.rooms import WINDOW, Ints
from unsnarl.text.encoder import Floats

CANDIDATES = 20
_NEVER = 10_000


def choose(window: Window, recorded: Ints) -> Ints:
    """The window columns of each message's candidates, in order; the first is the message.

    Each reason to be a parent makes a queue, latest first. Places in a good reason's queue are
    cheap, and the cheapest columns win.
    """
    people, whom = window.people, window.whom
    addressed = window.i_address > 0
    to_me = window.addresses_me > 0
    # The last person I addressed, and the last who addressed me.
    partner = people == _latest(whom, window.mine & (whom != 0))
    partner |= people == _latest(people, to_me)
    open_question = (window.asks > 0) & (whom == 0)
    queues = [
        (window.earlier, 8),
        (window.mine, 18),
        (addressed, 8),
        (addressed & to_me, 12),
        (to_me, 18),
        (partner & window.earlier, 18),
        (open_question & window.earlier, 24),
    ]
    cost = np.full(people.shape, _NEVER, np.int32)
    for members, price in queues:
        np.minimum(cost, members.cumsum(1, dtype=np.int32) * price, out=cost, where=members)

    columns = np.arange(WINDOW, dtype=np.int32)
    unlike = (1000 * (1 - window.similarity)).astype(np.int32) + 3 * columns
    alike = _cheapest(np.where(window.earlier, unlike, _NEVER), 4)
    messages = np.arange(len(cost))[:, None]
    cost[messages, alike] = np.minimum(cost[messages, alike], [22, 44, 66, 88])
    cost[~window.earlier] = _NEVER
    cost[:, 0] = cost[messages[:, 0], recorded.clip(min=0)] = 0
    return np.sort(_cheapest(cost, CANDIDATES)).astype(np.int64)


def shortlist(block: Block, probabilities: Floats, count: int) -> tuple[Block, Floats]:
    """Keep each message itself, its recorded parent and its likeliest candidates, in order."""
    needed = (block.columns == 0) | (block.columns == block.recorded[:, None])
    order = np.argsort(np.where(needed, -2, -probabilities), kind="stable")
    each = np.arange(len(order))[:, None]
    kept, dropped = (each, np.sort(order[:, :count])), probabilities[each, order[:, count:]]
    fields = {name: getattr(block, name)[kept] for name in ("columns", "rows", "allowed", "pairs")}
    return replace(block, **fields, dropped=dropped.sum(1, keepdims=True)), probabilities[kept]


def _cheapest(cost: np.ndarray, count: int) -> np.ndarray:
    """The columns of least cost; ties go to the later message."""
    keys = np.sort(cost * WINDOW + np.arange(WINDOW, dtype=np.int32))
    columns: np.ndarray = keys[:, :count] % WINDOW
    return columns


def _latest(values: np.ndarray, where: Bools) -> np.ndarray:
    """Each row's value at its first marked column, or 0 if none is marked."""
    found: np.ndarray = values[np.arange(len(values)), where.argmax(1)] * where.any(1)
    return found[:, None]
