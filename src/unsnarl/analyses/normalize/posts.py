"""Text that is already in tokens, as the public data sets have it."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.types import Edit, Message


class Post(NamedTuple):
    """A split is a form with spaces. A merge is the whole word, and then empty forms."""

    tokens: Sequence[str]
    #: The right form of each token, or None where nobody has said.
    forms: Sequence[str | None]

    def lowered(self) -> Post:
        forms = [form and lowered(form) for form in self.forms]
        return Post(list(map(lowered, self.tokens)), forms)

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each labelled token with its form, in lower case. Both halves of a merge are left out."""
        for token, form, following in zip(self.tokens, self.forms, [*self.forms[1:], None]):  # noqa: B905
            if form and following != "":
                yield lowered(token), lowered(form)


class Collection(NamedTuple):
    """Posts to train on."""

    #: As the bundled models are named.
    language: str
    posts: Sequence[Post]


#: Says which tokens are to be left alone without a look.
Shut = Callable[[str], bool] | None


class Proposal(NamedTuple):
    """A lower-case form for the tokens from `start` up to `end`."""

    start: int
    end: int
    form: str
    score: float


def apart(proposals: list[Proposal]) -> list[Proposal]:
    """Where proposals overlap, the surest wins."""
    chosen, taken = [], set[int]()
    for proposal in sorted(proposals, key=lambda proposal: -proposal.score):
        if taken.isdisjoint(tokens := range(proposal.start, proposal.end)):
            taken.update(tokens)
            chosen.append(proposal)
    return sorted(chosen)


class Tokenized(Message, frozen=True, kw_only=True):
    """A message whose tokens are given. It is judged alone, in its model's own convention."""

    tokens: tuple[str, ...]

    @classmethod
    def of(cls, tokens: Sequence[str]) -> Tokenized:
        return cls(id="", text=" ".join(tokens), tokens=tuple(tokens))

    def starts(self) -> list[int]:
        starts = [0]
        for token in self.tokens:
            starts.append(starts[-1] + len(token) + 1)
        return starts[:-1]

    def output(self, edits: Sequence[Edit]) -> list[str]:
        """One form for each token."""
        forms, by_start, covered = [], {edit["start"]: edit for edit in edits}, 0
        for token, start in zip(self.tokens, self.starts(), strict=True):
            if edit := by_start.get(start):
                covered = edit["end"]
            forms.append(edit["text"] if edit else "" if start < covered else token)
        return forms
