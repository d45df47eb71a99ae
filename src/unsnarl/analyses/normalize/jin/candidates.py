"""Each token's candidates, and the features that the forest judges them by."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from unsnarl.analyses.normalize.jin.similarity import Neighbours, similarity
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Shut
from unsnarl.analyses.normalize.spelling import TRIPLE, is_word, lowered
from unsnarl.text.tagger import TAGS, english_tagger

NAMES = (
    *("support", "confidence", "similarity", "token_length", "candidate_length"),
    *("length_difference", "token_tagging_gain", "post_tagging_gain", "previous_tag", "tag"),
)
#: The whole post is tagged again for each candidate, so a long one is taken in pieces.
LONGEST_POST = 40


class Candidates:
    def __init__(
        self, memory: Memory, outside: Mapping[str, Sequence[str]], constrained: bool
    ) -> None:
        self._memory, self._constrained = memory, constrained
        self._outside = {} if constrained else outside
        written = {form for forms in memory.forms.values() for form in forms if is_word(form)}
        self._neighbours = Neighbours(written.union(*self._outside.values()))
        self.of = lru_cache(maxsize=50_000)(self._of)

    def _of(self, word: str) -> list[str]:
        """The word itself comes first."""
        found = [word, *self._memory.forms.get(word, ()), *self._outside.get(word, ())]
        if is_word(word):
            known = self._memory.written
            if word not in known:
                halves = ((word[:at], word[at:]) for at in range(2, len(word) - 1))
                found += [
                    f"{left} {right}" for left, right in halves if known[left] and known[right]
                ]
            if not self._constrained:
                found += self._neighbours.nearest(word, 3)
            elif TRIPLE.search(word):
                found += self._neighbours.nearest(word, 1)
        return list(dict.fromkeys(found))

    def described(
        self, tokens: Sequence[str], shut: Shut = None
    ) -> Iterator[tuple[int, str, list[float]]]:
        """The place, form and features of each candidate, for the tokens that have a choice."""
        tag = english_tagger().tag
        for offset in range(0, len(tokens), LONGEST_POST):
            words = [lowered(token) for token in tokens[offset : offset + LONGEST_POST]]
            before = tag(words)
            overall = fmean(each.confidence for each in before)
            for at, word in enumerate(words):
                if (shut and shut(tokens[offset + at])) or len(forms := self.of(word)) == 1:
                    continue
                # An outside pair extends the mapping, as if it had been seen once.
                seen = dict.fromkeys(self._outside.get(word, ()), 1)
                seen |= self._memory.forms.get(word, {})
                support = sum(seen.values())
                for form in forms:
                    parts = form.split(" ")
                    after = before if form == word else tag([*words[:at], *parts, *words[at + 1 :]])
                    own = fmean(each.confidence for each in after[at : at + len(parts)])
                    row = [
                        *(support, seen.get(form, 0) / support if support else 1),
                        *(similarity(word, form), len(word), len(form), len(form) - len(word)),
                        own - before[at].confidence,
                        fmean(each.confidence for each in after) - overall,
                        TAGS.index(after[at - 1].name) if at else -1,
                        TAGS.index(after[at].name),
                    ]
                    yield offset + at, form, row
