"""Finds the places in posts that might change, and describes each candidate in its context."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import batched
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.normalize import features
from unsnarl.analyses.normalize.lexicon import LOG_CORPUS, Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Shut
from unsnarl.analyses.normalize.spelling import EDGE, as_neighbour, lowered, number
from unsnarl.analyses.normalize.tables import Reals, pair_keys
from unsnarl.analyses.normalize.traits import Traits

_SIDES = ("before_form", "after_form", "before_word", "after_word")
NAMES = (
    *features.NAMES,
    *("before_count", "after_count", "before_noise", "after_noise", "before_odd", "after_odd"),
    *("before_mark", "after_mark", "first", "last", "title", "capitals"),
    *("post_noise", "post_odd", "post_length", "post_capitals"),
    *("post_abroad", "post_tagged", "post_ended", "opening", "after_tag", "beside_number"),
    *(f"{table}_{side}" for table in ("bigram", "fit", "labelled", "chosen") for side in _SIDES),
    *("split_bigram", "split_fit"),
)

_CACHED_WORDS = 10_000
#: Places are ranked this many at a time, however long a post is.
_BLOCK = 512
_PARTS = len(features.KEYS) + features.NAMES.index("parts")
_NUMBER = number(as_neighbour("0"))

_Indexes = NDArray[np.intp]


class Place(NamedTuple):
    post: int
    start: int
    end: int
    forms: list[str]


class Block(NamedTuple):
    places: list[Place]
    #: A row of `NAMES` for each form of each place, and where each place's rows begin.
    rows: Reals
    starts: _Indexes


class _Stream:
    """The tokens of some posts end to end, with an edge before and after each post."""

    def __init__(self, posts: Sequence[Sequence[str]], traits: Traits) -> None:
        self.tokens = [EDGE]
        for post in posts:
            self.tokens += post
            self.tokens.append(EDGE)
        self.traits = traits.of(self.tokens)
        self.sizes = np.fromiter(map(len, posts), np.intp, len(posts))
        self.offsets: _Indexes = (self.sizes + 1).cumsum() - self.sizes
        own = self.traits
        summed = (
            ~own["mark"],
            own["noise"],
            own["odd"],
            own["capitals"] > 0,
            own["abroad"],
            own["tag"],
        )
        self._sums = [np.add.reduceat(each, self.offsets, dtype=np.float64) for each in summed]

    def surroundings(self, places: Sequence[Place]) -> Reals:
        """For each place, its neighbours' four numbers and then its part of `NAMES`."""
        post, start, end = np.array([place[:3] for place in places]).T
        offset, size = self.offsets[post], self.sizes[post]
        before, own, after = (self.traits[offset + at] for at in (start - 1, start, end))
        words, noise, odd, capitals, abroad, tags = (each[post] for each in self._sums)
        words += 1
        columns: list[NDArray[Any]] = [
            *(before["last"], after["first"], before["written"], after["written"]),
            *(before["last_count"], after["first_count"]),
            *(side[name] for name in ("noise", "odd", "mark") for side in (before, after)),
            *(start == 0, end == size, own["capitals"] == 1, own["capitals"] == 2),
            *((noise - own["noise"]) / words, (odd - own["odd"]) / words),
            *(np.log1p(size.clip(max=40)), capitals / words, abroad / words, tags > 0),
            *(self.traits["ends"][offset + size - 1], before["tag"] | before["ends"], after["tag"]),
            (before["written"] == _NUMBER) | (after["written"] == _NUMBER),
        ]
        return np.array(columns, np.float64).T


class Reader:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self.lexicon, self.memory = lexicon, memory
        self._traits = Traits(lexicon, memory)
        describe = partial(features.describe, lexicon=lexicon, memory=memory)
        self._describe = lru_cache(_CACHED_WORDS)(describe)

    def blocks(self, posts: Sequence[Sequence[str]], shut: Shut = None) -> Iterator[Block]:
        if posts:
            stream = _Stream(posts, self._traits)
            found = self._places(stream, posts, shut)
            for block in batched(found, _BLOCK):
                places, described = zip(*block, strict=True)
                yield self._block(places, described, stream.surroundings(places))

    def _places(
        self, stream: _Stream, posts: Sequence[Sequence[str]], shut: Shut
    ) -> Iterator[tuple[Place, Reals]]:
        is_target = self.lexicon.is_target
        open_at = np.flatnonzero(stream.traits["open"])
        owners = stream.offsets.searchsorted(open_at, "right") - 1
        merged = None
        for post, at in zip(
            owners.tolist(), (open_at - stream.offsets[owners]).tolist(), strict=True
        ):
            tokens = posts[post]
            if not 0 <= at < len(tokens) or (shut and shut(tokens[at])):
                continue
            spans = [(at, at + 1, lowered(tokens[at]))]
            # Two neighbours may make one word, where either is none.
            for start in range(max(at - 1, 0), min(at + 1, len(tokens) - 1)):
                first, second = tokens[start : start + 2]
                if (
                    first
                    and second
                    and is_target(lowered(first + second))
                    and merged != (post, start)
                ):
                    merged = post, start
                    spans.append((start, start + 2, lowered(f"{first} {second}")))
            for start, end, word in spans:
                forms, rows = self._describe(word)
                if forms:
                    yield Place(post, start, end, forms), rows

    def _block(self, places: Sequence[Place], described: Sequence[Reals], around: Reals) -> Block:
        sizes = np.fromiter(map(len, described), np.intp)
        own, around = np.concatenate(described), around.repeat(sizes, axis=0)
        first, last, chosen, word, kept = own[:, :5].T.astype(np.uint32)
        before, after, written_before, written_after = around[:, :4].T.astype(np.uint32)
        neighbours = pair_keys(
            np.stack([before, last, before, word]), np.stack([first, after, word, after])
        )
        choices = pair_keys(
            np.stack([written_before, chosen, written_before, kept]),
            np.stack([chosen, written_after, kept, written_after]),
        )
        bigrams = self.lexicon.bigrams.logs(neighbours)
        by_chance = np.exp(own[:, [5, 6, 7, 7]] + around[:, [4, 5, 4, 5]] - LOG_CORPUS).T
        labelled = self.memory.contexts.logs(np.concatenate([neighbours, choices]))
        columns = [own[:, len(features.KEYS) :], around[:, 4:], bigrams.T]
        columns += [(bigrams - np.log1p(by_chance)).T, labelled.T]
        split = own[:, _PARTS] > 0
        inner = self.lexicon.bigrams.logs(pair_keys(first, last)) * split
        columns += [inner[:, None], ((inner - own[:, 7]) * split)[:, None]]
        return Block(list(places), np.hstack(columns), sizes.cumsum() - sizes)
