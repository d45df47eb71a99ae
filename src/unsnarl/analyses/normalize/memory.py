"""What labelled posts have shown: each word's forms, the company they kept, and kinds of change."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from unsnarl.analyses.normalize.index import Index
from unsnarl.analyses.normalize.posts import Post
from unsnarl.analyses.normalize.respelling import Rules, rules_of
from unsnarl.analyses.normalize.spelling import (
    EDGE,
    as_neighbour,
    core,
    difference,
    is_word,
    lowered,
    number,
)
from unsnarl.analyses.normalize.tables import NO_PAIRS, Arrays, PairCounts, pack, pair_keys, unpack

#: Suffix rules see this many of a word's last letters, at most.
LONGEST_ENDING = 5


def choice(word: str, form: str) -> int:
    """Names the decision to write a word in some form, so that its contexts can be counted."""
    return number(f"{word}>{form}")


def letter_changes(word: str, form: str) -> list[str]:
    """Each letter put in, taken out or replaced, as `old>new`."""
    return [
        f"{'' if op.tag == 'insert' else word[op.src_pos]}>"
        f"{'' if op.tag == 'delete' else form[op.dest_pos]}"
        for op in Levenshtein.editops(word, form)
    ]


@dataclass(frozen=True)
class Memory:
    #: Word to form to count. A word that was left alone is its own form.
    forms: dict[str, dict[str, int]] = field(default_factory=dict)
    #: Neighbouring forms, and each choice with the word before it and the word after it.
    contexts: PairCounts = NO_PAIRS

    def plus(self, posts: Sequence[Post]) -> Memory:
        forms = {word: dict(counts) for word, counts in self.forms.items()}
        for post in posts:
            for word, form in post.pairs():
                # Names and links are nothing to learn from, and are nobody else's business.
                if is_word(word) or (len(word) < 12 and word[:1] not in "@#"):
                    counts = forms.setdefault(word, {})
                    counts[form] = counts.get(form, 0) + 1
        varying = {word for word, counts in forms.items() if counts.keys() != {word}}
        company = [pair for post in posts for pair in _company(post, varying)]
        numbers = np.array(company, np.uint32).reshape(-1, 2)
        return Memory(forms, self.contexts.plus(pair_keys(numbers[:, 0], numbers[:, 1])))

    @cached_property
    def written(self) -> Counter[str]:
        """How often each word was the right one."""
        written = Counter[str]()
        for counts in self.forms.values():
            for form, count in counts.items():
                for part in form.split():
                    written[part] += count
        return written

    @cached_property
    def changes(self) -> list[tuple[str, str]]:
        return [(word, form) for word in self.forms for form in self.forms[word] if form != word]

    @cached_property
    def index(self) -> Index:
        return Index([word for word, _ in self.written.most_common() if is_word(word)])

    @cached_property
    def by_core(self) -> dict[str, list[str]]:
        """Lets "plsss" borrow the forms of "pls"."""
        found: dict[str, list[str]] = {}
        for word, form in self.changes:
            found.setdefault(core(word), []).append(form)
        return found

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.changes, self.forms)

    @cached_property
    def rewrites(self) -> Counter[str]:
        """How many different words had each change of a stretch, or of one letter."""
        counts = Counter[str]()
        for word, form in self.changes:
            start, old, new = difference(word, form)
            counts.update({f"{old}|{new}", f"{word[start - 1 : start]}|{old}|{new}"})
            counts.update(set(letter_changes(word, form)))
        return counts

    @cached_property
    def endings(self) -> dict[str, dict[str, float]]:
        """Ending to new ending to the share of words with that ending that took it."""
        taken = Counter(
            (word[start:], form[start:])
            for word, form in self.changes
            for start in range(max(len(word) - LONGEST_ENDING, 1), len(word))
            if word[:start] == form[:start]
        )
        sizes = range(1, LONGEST_ENDING + 1)
        met = Counter(word[-size:] for word in self.forms for size in sizes if size < len(word))
        rules: dict[str, dict[str, float]] = {}
        for (old, new), count in taken.items():
            if count > 1:
                rules.setdefault(old, {})[new] = count / (met[old] + 2)
        return rules

    def arrays(self) -> Arrays:
        return {"forms": pack(self.forms)} | self.contexts.arrays()

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Memory:
        forms = unpack(arrays["forms"], dict[str, dict[str, int]])
        return cls(forms, PairCounts.from_arrays(arrays))


def _company(post: Post, varying: Container[str]) -> Iterator[tuple[int, int]]:
    words = [lowered(token) for token in post.tokens]
    forms = [lowered(form or "") for form in post.forms]
    written = [EDGE, *map(as_neighbour, " ".join(forms).split()), EDGE]
    yield from pairwise(map(number, written))
    around = [number(word) for word in (EDGE, *map(as_neighbour, words), EDGE)]
    for at, (word, form) in enumerate(zip(words, forms, strict=True)):
        if word in varying and form:
            yield around[at], choice(word, form)
            yield choice(word, form), around[at + 2]
