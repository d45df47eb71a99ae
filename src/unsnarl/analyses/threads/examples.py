"""Labelled logs as arrays to learn from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.contract import Item
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.threads.memory import ROWS, Block, Bools
from unsnarl.analyses.threads.rooms import Ints
from unsnarl.text.encoder import Floats


class Targets(NamedTuple):
    """For the labelled messages of a block, [message, candidate]: the choices that are right."""

    #: Which of the block's messages these are.
    messages: Ints
    parents: Bools
    #: The candidates that at least lead into the right conversation.
    conversation: Bools


class Examples(NamedTuple):
    #: For every message, since any may be a candidate.
    profiles: Floats
    words: NDArray[np.int32]
    #: For labelled messages only. `candidates` indexes the two arrays above.
    candidates: Ints
    pairs: NDArray[np.float16]
    allowed: Bools
    parents: Bools
    conversation: Bools
    styles: Ints
    guessed: Bools


def candidate_positions(block: Block) -> Ints:
    return block.positions[:, None] - (block.rows[:, :1] - block.rows) % ROWS


def with_targets(log: Log, blocks: Iterable[Block]) -> Iterator[tuple[Block, Targets]]:
    """Pair each block of a log with its targets. Messages with no right candidate are left out."""
    ids = [message.id for message in log.messages if not message.system]
    labels = log.known_conversations()
    numbers = {label: number for number, label in enumerate(labels.values())}
    conversations = np.array([numbers[labels[id_]] if id_ in labels else -1 for id_ in ids])
    labelled = np.array([id_ in log.labellings[0] for id_ in ids])

    for block in blocks:
        positions = candidate_positions(block)
        conversation = conversations[positions] == conversations[block.positions, None]
        # If its conversation is out of reach, starting anew beats joining a wrong one.
        conversation[:, 0] = ~(conversation & block.allowed)[:, 1:].any(1)
        parents = conversation.copy()
        for at, message in enumerate(block.messages):
            if answered := log.parents.get(message.id):
                parents[at] = [ids[position] in answered for position in positions[at].tolist()]
        parents &= block.allowed
        conversation = conversation & block.allowed | parents
        usable = np.flatnonzero(labelled[block.positions] & parents.any(1) & (block.recorded < 0))
        yield block, Targets(usable, parents[usable], conversation[usable])


def collect(
    logs: Sequence[tuple[Log, list[Item]]], read: Callable[[list[Item]], Iterable[Block]]
) -> Examples:
    """Run each log's items through `read`, and gather what comes out."""
    parts = []
    offset = 0
    for log, items in logs:
        for block, (usable, parents, conversation) in with_targets(log, read(items)):
            parts.append(
                (
                    block.profile,
                    block.words.astype(np.int32),
                    offset + candidate_positions(block)[usable],
                    block.pairs[usable].astype(np.float16),
                    block.allowed[usable],
                    parents,
                    conversation,
                    np.full(len(usable), log.style),
                    np.full(len(usable), log.guessed),
                )
            )
        offset += len(items)
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))
