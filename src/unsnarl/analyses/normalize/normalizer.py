"""The analysis: turns a method's proposals into edits of each message."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from unsnarl.analyses.contract import Item
from unsnarl.analyses.normalize import spans
from unsnarl.analyses.normalize.capitals import written_like
from unsnarl.analyses.normalize.posts import Proposal, Tokenized, apart
from unsnarl.analyses.normalize.speller import Speller
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.normalize.workspace import Workspace
from unsnarl.text.language import same_language
from unsnarl.types import Edit, Normalized

#: A message waits for this many more, so that a name or a term is known from its first use.
LOOK_AHEAD = 1000


class _Draft(NamedTuple):
    item: Item
    tokens: Sequence[str]
    proposals: list[Proposal]


class Normalizer:
    def __init__(
        self,
        speller: Speller,
        dictionary: Mapping[str, str],
        *,
        lang: str | None = None,
        live: bool = False,
    ) -> None:
        """`dictionary` overrules the model. A word to keep is its own form."""
        self._speller, self._dictionary = speller, dictionary
        self._workspace = Workspace(speller.proposer.lexicon.shorthand, speller.languages)
        #: Whether the text is in a language of the model's, or None to judge each message.
        self._declared = None if speller.languages else True
        if lang and speller.languages:
            self._declared = any(same_language(lang, each) for each in speller.languages)
        self._waiting = deque[_Draft]()
        self._look_ahead = 0 if live else LOOK_AHEAD

    def feed(self, items: Sequence[Item]) -> list[Normalized]:
        results = []
        for draft in self._drafts(items):
            self._workspace.meet(draft.item)
            self._waiting.append(draft)
            if len(self._waiting) > self._look_ahead:
                results.append(self._decide(self._waiting.popleft()))
        return results

    def finish(self) -> list[Normalized]:
        return [self._decide(self._waiting.popleft()) for _ in range(len(self._waiting))]

    def _drafts(self, items: Sequence[Item]) -> Iterator[_Draft]:
        speller, messages = self._speller, [item.message for item in items]
        given = [m.tokens for m in messages if isinstance(m, Tokenized)]
        running = [
            spans.split(spans.without_code(m.text))
            for m in messages
            if not isinstance(m, Tokenized)
        ]
        of_given = zip(given, speller.propose(given), strict=True)
        of_running = zip(running, speller.propose(running, speller.guards.shuts), strict=True)
        for item in items:
            found = of_given if isinstance(item.message, Tokenized) else of_running
            yield _Draft(item, *next(found))

    def _decide(self, draft: _Draft) -> Normalized:
        item, tokens, proposals = draft
        message = item.message
        if isinstance(message, Tokenized):
            edits = self._token_edits(message, proposals)
        elif message.system or not (proposals or self._dictionary):
            edits = []
        else:
            edits = self._text_edits(item, tokens, proposals)
        return Normalized(apply(message.text, edits) if edits else message.text, edits)

    def _text_edits(
        self, item: Item, tokens: Sequence[str], proposals: list[Proposal]
    ) -> list[Edit]:
        text = spans.without_code(item.message.text)
        shouting = len(tokens) > 2 and text.isupper()
        proposals = [each for each in proposals if self._may_edit(tokens, each, shouting)]
        if proposals and not self._knows(item):
            proposals = []
        if not (proposals := self._overruled(tokens, proposals)):
            return []
        protected, starts = spans.protected(text), list(spans.starts(text, tokens))
        edits = _edits(tokens, starts, proposals, shouting)
        return [
            edit
            for edit in edits
            if protected.find(1, edit["start"], edit["end"]) < 0
            # A merge must not swallow a line break.
            and text[edit["start"] : edit["end"]].isprintable()
        ]

    def _may_edit(self, tokens: Sequence[str], proposal: Proposal, shouting: bool) -> bool:
        start, end, form, _ = proposal
        guards, workspace = self._speller.guards, self._workspace
        words = [lowered(token) for token in tokens[start:end]]
        return (
            guards.allow(tokens, proposal, shouting)
            and not any(map(guards.shuts, tokens[start:end]))
            and not any(map(workspace.is_name, words))
            and (guards.is_known_noise(words[0], form) or not workspace.is_own(words[0], form))
        )

    def _token_edits(self, message: Tokenized, proposals: list[Proposal]) -> list[Edit]:
        tokens, starts = message.tokens, message.starts()
        if self._declared is False:
            return _edits(tokens, starts, self._overruled(tokens, []))
        edits = _edits(tokens, starts, self._overruled(tokens, proposals))
        if not (capitals := self._speller.capitals):
            return edits
        by_start = {edit["start"]: edit for edit in edits}
        recased = capitals.correct(tokens, message.output(edits), self._speller.proposer.lexicon)
        for at, (form, score) in recased.items():
            start, token = starts[at], tokens[at]
            if lowered(token) not in self._dictionary:
                untouched = Edit(start=start, end=start + len(token), text=token, score=score)
                by_start.setdefault(start, untouched)["text"] = form
        return [by_start[start] for start in sorted(by_start)]

    def _knows(self, item: Item) -> bool:
        return self._workspace.in_language(item) if self._declared is None else self._declared

    def _overruled(self, tokens: Sequence[str], proposals: list[Proposal]) -> list[Proposal]:
        if not self._dictionary:
            return proposals
        words = enumerate(map(lowered, tokens))
        ruled = {
            at: (word, self._dictionary[word]) for at, word in words if word in self._dictionary
        }
        return apart(
            [each for each in proposals if ruled.keys().isdisjoint(range(each.start, each.end))]
            + [
                Proposal(at, at + 1, form, 1.0)
                for at, (word, form) in ruled.items()
                if form != word
            ]
        )


def apply(text: str, edits: Sequence[Edit]) -> str:
    pieces, done = list[str](), 0
    for edit in edits:
        pieces += (text[done : edit["start"]], edit["text"])
        done = edit["end"]
    return "".join(pieces) + text[done:]


def _edits(
    tokens: Sequence[str], starts: Sequence[int], proposals: list[Proposal], shouting: bool = False
) -> list[Edit]:
    return [
        Edit(
            start=starts[start],
            end=starts[end - 1] + len(tokens[end - 1]),
            text=written_like(tokens[start], form, shouting),
            score=score,
        )
        for start, end, form, score in proposals
    ]
