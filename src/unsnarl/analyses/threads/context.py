"""Second-pass features: the conversations that the first pass suggests, and what comes next.

Nothing is decided yet. If each message picks its parent independently, the probability that two
messages share a conversation follows exactly, and every feature is an expectation under it.
"""

import numpy as np

from unsnarl.analyses.threads.features import COLUMNS, RECENCY, SINCE, Named, pool
from unsnarl.analyses.threads.memory import PATIENCE, ROWS, Block, Memory
from unsnarl.analyses.threads.rooms import WINDOW
from unsnarl.text.encoder import Floats

#: The look-ahead ends after this many messages in the room, or this much stream time.
AHEAD, AHEAD_SECONDS = 16, 12 * 3600
#: From this feature on, all are zero in live use.
FIRST_AHEAD = "looks_ahead"
_APART = np.abs(COLUMNS[:, None] - COLUMNS)


def so_far(block: Block, first_pass: Floats, memory: Memory) -> Named:
    """Record the first pass's probabilities, and describe each candidate's conversation."""
    window, own = block.window, block.rows[:, 0]
    each = np.arange(len(own))[:, None]
    answers = np.zeros(window.rows.shape, np.float32)
    answers[each, block.columns] = first_pass
    known = block.recorded >= 0
    answers[known] = block.recorded[known, None] == COLUMNS
    memory.answers[own] = answers
    probability = block.at_candidates(answers)

    # What holds between two messages is stored with the later one, at their distance apart.
    since = SINCE.take(block.columns, axis=0)
    cells = np.where(since, WINDOW * window.rows[:, None, :], WINDOW * block.rows[:, :, None])
    cells += _APART.take(block.columns, axis=0)
    together = np.empty(cells.shape, np.float32)
    memory.together[own] = 0
    for row, chances, wanted, found in zip(own.tolist(), probability, cells, together, strict=True):
        # This alone must go in order, since a message builds on those just before it.
        memory.together.take(wanted, out=found, mode="clip")
        chances.dot(found, out=memory.together[row])
        memory.together[row, 0] = 1
    linked = memory.answers.take(cells)

    # Every value is 0 outside `window.earlier`, which spares masking the far larger weights.
    my_last = window.mine & (window.mine.cumsum(1) == 1)
    addressed = window.i_address > 0
    similar = 4 * window.similarity**2
    opens = memory.answers[window.rows, 0]
    conversation = block.at_candidates(memory.together[own])
    conversation[:, 0] = probability[:, 0]
    people = {"mine": window.mine, "addressee": window.i_address}
    return {
        "first_pass": probability,
        "first_pass_log": np.log(probability + 1e-4) / 4,
        "first_pass_best": probability.max(1, keepdims=True),
        "first_pass_opens": probability[:, :1],
        "first_pass_conversation": conversation,
        "candidate_opens": block.at_candidates(opens),
        **pool(
            "conversation",
            together,
            {
                **people,
                "size": window.earlier,
                "recent": RECENCY * window.earlier,
                "fresh": np.exp(-window.minutes / 5) * window.earlier,
                "previous": (COLUMNS == 1) & window.earlier,
                "my_last": my_last,
                "mine_recent": window.mine * RECENCY,
                "i_opened": window.mine * opens,
                "opened": opens * window.earlier,
                "addressees_last": addressed & (addressed.cumsum(1) == 1),
                "to_me": window.addresses_me * RECENCY,
                "similar": similar,
                "very_similar": similar**2,
            },
        ),
        **pool(
            "conversation_since",
            together * since,
            {**people, "size": window.earlier, "questions": window.asks},
        ),
        **pool("children", linked * since, {**people, "count": window.earlier, "my_last": my_last}),
        **pool(
            "parent",
            linked * SINCE.T.take(block.columns, axis=0),
            {**people, "my_last": my_last, "to_me": window.addresses_me, "similar": similar},
        ),
    }


def ahead(block: Block, memory: Memory, *, live: bool) -> Named:
    """How the next few messages in the room relate to a message and to each of its candidates."""
    own = block.rows[:, :1]
    rows = np.empty((len(own), AHEAD), np.int64)
    within = np.empty(rows.shape, np.bool_)
    row, alive = own[:, 0], np.full(len(own), not live)
    for step in range(AHEAD):
        position = memory.following[row]
        alive &= (position > block.positions) & (position <= block.positions + PATIENCE)
        row = np.where(alive, position % ROWS, row)
        rows[:, step], within[:, step] = row, alive
    within &= ~(memory.time[rows] - memory.time[own] > AHEAD_SECONDS)

    # A message k places on finds each candidate k columns further along its own window.
    steps = np.arange(1, AHEAD + 1)
    columns = block.columns[:, :, None] + steps
    cells = rows[:, None, :] * WINDOW + columns.clip(max=WINDOW - 1)
    reached = within[:, None, :] & (columns < WINDOW)
    answers = memory.answers.take(cells) * reached
    together = memory.together.take(cells) * reached
    similar = 4 * memory.similarity.take(cells) ** 2 * reached
    theirs = (memory.person[block.rows][:, :, None] == memory.person[rows][:, None, :]) & reached
    to_them = memory.addresses(rows[:, None, :], block.rows[:, :, None]) * reached

    soon = np.exp(-steps / 6).astype(np.float32)
    toward_me = {
        "soon": soon * within,
        "answers_me": answers[:, 0],
        "with_me": together[:, 0] * soon,
        "mine": theirs[:, 0] * soon,
        "to_me": to_them[:, 0] * soon,
    }
    overall = pool("next", within[:, None, :], {**toward_me, "count": within})
    return {
        FIRST_AHEAD: np.float32(not live),
        **overall,
        **pool("next_answer_it", answers, toward_me),
        **pool("next_with_it", together, toward_me),
        **pool("next_like_it", similar, toward_me),
        **pool("next_by_them", theirs, toward_me),
        **pool("next_to_them", to_them, toward_me),
    }
