"""What the student reads of a pair: the reply's words in order, and a sketch of the parent."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from unsnarl.analyses.stance.batches import padded
from unsnarl.analyses.stance.voice import Exchange, own_words
from unsnarl.text.tokens import tokenize

#: The first entries of every vocabulary. No token can be spelled like them.
MARKERS = ("<none>", "<unknown>", "<start>", "<end>")
NONE, UNKNOWN, START, END = range(len(MARKERS))

REPLY_WORDS = 70
#: A parent shows that it asks in its first words or its last.
PARENT_OPENING, PARENT_CLOSE = 3, 9
_OPENING_CHARACTERS, _CLOSE_CHARACTERS = 24, 56

FACTS = (
    "no parent",
    "parent ends in a question",
    "parent holds a question",
    "parent opens like a question",
    "parent negates",
    "parent length",
    "reply length",
)
FEATURES = ("reply words", "parent's first words", "parent's last words", *FACTS)

ASKS = re.compile(
    r"(?:(?:so|and|but|ok|hi|hey|hello)\W+)?(?:is|are|was|were|do|does|did|can|could|will|would"
    r"|should|have|has|any(?:one|body)?|who|what|when|where|which|why|how)\b",
    re.IGNORECASE,
)
_NEGATIONS = frozenset(
    {"no", "not", "never", "nothing", "cannot", "can't", "won't", "don't", "doesn't", "didn't"}
    | {"isn't", "aren't", "shouldn't", "cant", "wont", "dont", "doesnt", "didnt", "isnt"}
)


class Batch(NamedTuple):
    """NumPy arrays or torch tensors, with a row for each pair."""

    reply: Any
    parent: Any
    facts: Any


class Inputs:
    """Some pairs, in numbers. Indexing by rows of one padded length gives a batch."""

    def __init__(self, exchanges: Sequence[Exchange], vocabulary: dict[str, int]) -> None:
        number, unknown = vocabulary.get, repeat(UNKNOWN)
        self.replies = []
        parents, facts = list[int](), list[int]()
        for parent, _, words in exchanges:
            reply = [START, *map(number, words.tokens[:REPLY_WORDS], unknown), END]
            # A word that nobody else uses, before a comma, is the name of who is spoken to.
            if reply[1] == UNKNOWN and words.tokens[1:2] == [","]:
                del reply[1:3]
            self.replies.append(reply)
            said = own_words(parent)
            sketch = _sketch(said)
            parents += map(number, sketch, unknown)
            negates = not _NEGATIONS.isdisjoint(sketch)
            asks = "?" in said[-4:], "?" in said, ASKS.match(said) is not None
            facts += (not said, *asks, negates, len(said), len(words.raw))
        self.lengths = list(map(len, self.replies))
        self.parents = np.array(parents, np.intp).reshape(-1, PARENT_OPENING + PARENT_CLOSE)
        self.facts = np.array(facts, np.float32).reshape(-1, len(FACTS))
        self.facts[:, -2:] = np.log1p(self.facts[:, -2:]) / 2 - 2

    def __getitem__(self, rows: np.ndarray) -> Batch:
        replies = [self.replies[row] for row in rows.tolist()]
        lengths = np.array(list(map(len, replies)))
        reply = np.zeros((len(rows), padded(len(replies[0]))), np.intp)
        reply[np.arange(reply.shape[1]) < lengths[:, None]] = list(chain.from_iterable(replies))
        return Batch(reply, self.parents[rows], self.facts[rows])


def _sketch(parent: str) -> list[str]:
    """The first and the last words, each in a place of its own."""
    if len(parent) > _OPENING_CHARACTERS + _CLOSE_CHARACTERS:
        parent = f"{parent[:_OPENING_CHARACTERS]} {parent[-_CLOSE_CHARACTERS:]}"
    tokens = tokenize(parent).tokens
    gap = [MARKERS[NONE]] * max(PARENT_CLOSE - len(tokens), 0)
    return (tokens + gap)[:PARENT_OPENING] + gap + tokens[-PARENT_CLOSE:]
