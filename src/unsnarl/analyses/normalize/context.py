"""Finds the places in posts that might change, and describes each candidate in its context."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import log1p
from typing import NamedTuple

import numpy as np

from unsnarl.analyses.normalize import features
from unsnarl.analyses.normalize.candidates import can_change
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Shut
from unsnarl.analyses.normalize.spelling import (
    EDGE,
    MAX_LENGTH,
    as_neighbour,
    is_word,
    lowered,
    number,
)
from unsnarl.analyses.normalize.tables import Reals, pair_keys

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

#: Caches are emptied at this size, which bounds memory and changes no result.
_CACHED_TOKENS, _CACHED_WORDS = 200_000, 20_000
#: Places are ranked this many at a time, however long a post is.
_BLOCK = 512
#: The log of roughly how many tokens a lexicon's counts are from.
_LOG_CORPUS = 16.5
_PARTS = len(features.KEYS) + features.NAMES.index("parts")
_ENDS = frozenset({EDGE, ".", "?", "!", ":"})
_NUMBER = number(as_neighbour("0"))


class Token(NamedTuple):
    """What is known of a token, wherever it stands."""

    word: str
    open: bool
    #: The share of its uses that were changed, and whether it is a word that nobody knows.
    noise: float
    odd: bool
    mark: bool
    #: How much commoner it is in some other language, and whether it is a mention or a hashtag.
    abroad: float
    tag: bool
    #: 0 for lower case, 1 for a capital first, 2 for more.
    capitals: int
    #: The numbers and log counts of the first and last word of its likeliest form.
    first: int
    first_count: float
    last: int
    last_count: float
    written: int


class Place(NamedTuple):
    post: int
    start: int
    end: int
    forms: list[str]


class Block(NamedTuple):
    places: list[Place]
    #: A row of `NAMES` for each form of each place, and where each place's rows begin.
    rows: Reals
    starts: np.ndarray[tuple[int, ...], np.dtype[np.intp]]


_Found = tuple[Place, Reals, tuple[float, ...]]


class Reader:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self.lexicon, self.memory = lexicon, memory
        self._tokens: dict[str, Token] = {}
        self._described: dict[str, tuple[list[str], Reals]] = {}
        self._edge = self.token(EDGE)

    def blocks(self, posts: Sequence[Sequence[str]], shut: Shut = None) -> Iterator[Block]:
        found = (each for at, post in enumerate(posts) for each in self._places(at, post, shut))
        while block := list(islice(found, _BLOCK)):
            yield self._block(block)

    def token(self, text: str) -> Token:
        if known := self._tokens.get(text):
            return known
        word = lowered(text[: MAX_LENGTH + 1])
        seen = self.memory.forms.get(word)
        total, usual, noise = 0, word, 0.0
        if seen:
            total, usual = sum(seen.values()), max(seen, key=seen.__getitem__)
            noise = 1 - seen.get(word, 0) / total
        parts = usual.split(" ")
        first, last, written = as_neighbour(parts[0]), as_neighbour(parts[-1]), as_neighbour(word)
        mark, facts = not is_word(word), self.lexicon.about(word)
        token = Token(
            word=word,
            open=can_change(word, self.lexicon, self.memory),
            noise=noise,
            odd=not (mark or total or self.lexicon.is_target(word)),
            mark=mark,
            abroad=max(facts[-1] - facts[0], 0),
            tag=word.startswith(("@", "#")),
            capitals=0 if mark or text.islower() else 1 + (text[1:] != text[1:].lower()),
            first=number(first),
            first_count=self.lexicon.about(first)[1],
            last=number(last),
            last_count=self.lexicon.about(last)[1],
            written=number(written),
        )
        if len(self._tokens) >= _CACHED_TOKENS:
            self._tokens.clear()
        if len(text) <= 4 * MAX_LENGTH:
            self._tokens[text] = token
        return token

    def _describe(self, word: str) -> tuple[list[str], Reals]:
        if (described := self._described.get(word)) is None:
            if len(self._described) >= _CACHED_WORDS:
                self._described.clear()
            described = self._described[word] = features.describe(word, self.lexicon, self.memory)
        return described

    def _places(self, post: int, texts: Sequence[str], shut: Shut) -> Iterator[_Found]:
        known = self._tokens.get
        tokens = [known(text) or self.token(text) for text in texts]
        spans = [(at, at + 1, token.word) for at, token in enumerate(tokens) if token.open]
        if shut and spans:
            spans = [span for span in spans if not shut(texts[span[0]])]
        if not spans:
            return
        spans += self._merges(tokens, [at for at, _, _ in spans])
        _, _, noises, odds, marks, abroads, tags, capitals, *_ = zip(*tokens, strict=True)
        size, words = len(tokens), len(tokens) - sum(marks) + 1
        noise, odd, capitalised = sum(noises), sum(odds), (size - capitals.count(0)) / words
        whole = (log1p(min(size, 40)), capitalised, sum(abroads) / words, any(tags))
        ended = tokens[-1].word in _ENDS
        tokens.append(self._edge)
        for start, end, word in spans:
            forms, rows = self._describe(word)
            if forms:
                before, own, after = tokens[start - 1], tokens[start], tokens[end]
                around = (
                    *(before.last, after.first, before.written, after.written),
                    *(before.last_count, after.first_count, before.noise, after.noise),
                    *(before.odd, after.odd, before.mark, after.mark, start == 0, end == size),
                    *(own.capitals == 1, own.capitals == 2),
                    *((noise - own.noise) / words, (odd - own.odd) / words),
                    *(*whole, ended, before.tag or before.word in _ENDS, after.tag),
                    _NUMBER in (before.written, after.written),
                )
                yield Place(post, start, end, forms), rows, around

    def _merges(self, tokens: list[Token], open_at: list[int]) -> list[tuple[int, int, str]]:
        """Neighbours that make a word, where one of them is none."""
        merges = {}
        for at in open_at:
            for start in range(max(at - 1, 0), min(at + 1, len(tokens) - 1)):
                first, second = tokens[start].word, tokens[start + 1].word
                if first and second and self.lexicon.is_target(first + second):
                    merges[start] = (start, start + 2, f"{first} {second}")
        return list(merges.values())

    def _block(self, found: list[_Found]) -> Block:
        places, described, surroundings = zip(*found, strict=True)
        sizes = np.array([len(place.forms) for place in places])
        own = np.concatenate(described)
        around = np.array(surroundings, np.float64).repeat(sizes, axis=0)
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
        by_chance = np.exp(own[:, [5, 6, 7, 7]] + around[:, [4, 5, 4, 5]] - _LOG_CORPUS).T
        labelled = self.memory.contexts.logs(np.concatenate([neighbours, choices]))
        columns = [own[:, len(features.KEYS) :], around[:, 4:], bigrams.T]
        columns += [(bigrams - np.log1p(by_chance)).T, labelled.T]
        split = own[:, _PARTS] > 0
        inner = self.lexicon.bigrams.logs(pair_keys(first, last)) * split
        columns += [inner[:, None], ((inner - own[:, 7]) * split)[:, None]]
        return Block(list(places), np.hstack(columns), sizes.cumsum() - sizes)
