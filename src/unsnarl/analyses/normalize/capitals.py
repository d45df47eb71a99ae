"""Capitals: the writer's are kept, unless a data set's convention is to correct them."""

from collections.abc import Iterable, Iterator, Sequence
from math import log1p

import numpy as np

from unsnarl.analyses.normalize.lexicon import FACTS, Lexicon
from unsnarl.analyses.normalize.network import Network
from unsnarl.analyses.normalize.posts import Post
from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.analyses.normalize.tables import Arrays, pack, unpack

LOWER, TITLE, UPPER = range(3)
_ENDS = (".", "?", "!")
_TURKISH = frozenset("ığşİ")
_TELLING = (FACTS.index("zipf"), FACTS.index("capitalised"))

#: A cue, such as a word or an ending, to how often it went with each style.
Habits = dict[str, list[int]]


def style_of(token: str) -> int:
    if len(token) > 1 and token.isupper():
        return UPPER
    return TITLE if token[:1].isupper() else LOWER


def written_like(token: str, form: str, shouting: bool = False) -> str:
    """A lone capital could be either style, so `shouting` says whether the rest is in capitals.

    >>> written_like("Im", "i'm"), written_like("U", "you"), written_like("U", "you", True)
    ("I'm", 'You', 'YOU')
    """
    style = style_of(token)
    if style == UPPER or (style == TITLE and shouting):
        return form.upper()
    if style == LOWER:
        return form
    # The writer's own first letter, where it will do: Turkish has two capitals for "i".
    return (token[0] if lowered(token[0]) == form[:1] else form[:1].upper()) + form[1:]


def corrects_capitals(posts: Sequence[Post]) -> bool:
    pairs = [pair for post in posts for pair in zip(post.tokens, post.forms, strict=True)]
    recased = sum(form != token and lowered(form or "") == lowered(token) for token, form in pairs)
    return recased > len(pairs) / 200


def habits_of(posts: Iterable[Post]) -> Habits:
    habits: Habits = {}
    for post in posts:
        forms = [form or "" for form in post.forms]
        for at, form in enumerate(forms):
            if form.lower() != form.upper():
                for cue in _cues(post.tokens, forms, at):
                    habits.setdefault(cue, [0, 0, 0])[style_of(form)] += 1
    return habits


def choices(
    tokens: Sequence[str], forms: Sequence[str], habits: Habits, lexicon: Lexicon
) -> Iterator[tuple[int, list[str], list[list[float]]]]:
    """For each form with letters: its place, the other ways to write it, and a row for each."""
    styles = [style_of(token) for token in tokens]
    shares = [styles.count(style) / len(styles) for style in (TITLE, UPPER) if styles]
    facts = [lexicon.about(lowered(form)) for form in [*forms, ""]]
    turkish = not _TURKISH.isdisjoint("".join(forms))
    for at, form in enumerate(forms):
        word = lowered(form)
        ways = {word: LOWER, _titled(word, turkish): TITLE}
        ways.setdefault(word.upper(), UPPER)
        ways.pop(form, None)
        if form.lower() == form.upper() or not ways:
            continue
        near = [
            styles[other] if 0 <= other < len(styles) else -1 for other in range(at - 2, at + 3)
        ]
        counts = [habits.get(cue, [0, 0, 0]) for cue in _cues(tokens, forms, at)]
        shared = [
            *(style == each for style in near for each in (LOWER, TITLE, UPPER)),
            *(*shares, at == 0, _opens(tokens, at), word != lowered(tokens[at]), word.isalpha()),
            *(word[0] in "@#", log1p(len(word)), not facts[at][0], at == len(forms) - 1),
            *(facts[other][fact] for other in (at - 1, at, at + 1) for fact in _TELLING),
            *(log1p(each[style_of(form)]) for each in counts),
        ]
        rows = [
            [
                *(style == each for each in (LOWER, TITLE, UPPER)),
                *(log1p(each[style]) for each in counts),
                *((each[style] + 0.1) / (sum(each) + 0.5) for each in counts),
                *shared,
                # Whether the words' usual capitals speak for this way.
                *(facts[at][_TELLING[1]] * (style == each) for each in (LOWER, TITLE)),
            ]
            for style in ways.values()
        ]
        yield at, list(ways), rows


class Capitals:
    """Chooses between lower case, a first capital and all capitals, as a data set's labels do."""

    def __init__(self, habits: Habits, network: Network) -> None:
        self._habits, self._network = habits, network

    def correct(
        self, tokens: Sequence[str], forms: list[str], lexicon: Lexicon
    ) -> dict[int, tuple[str, float]]:
        """The places whose form should be written otherwise, with that way and its probability."""
        found = list(choices(tokens, forms, self._habits, lexicon))
        if not found:
            return {}
        sizes = np.array([len(ways) for _, ways, _ in found])
        rows = np.array([row for _, _, own in found for row in own], np.float64)
        scores = self._network.probabilities(rows, sizes.cumsum() - sizes).tolist()
        options = zip(((at, way) for at, ways, _ in found for way in ways), scores, strict=True)
        return {at: (way, score) for (at, way), score in options if score > 0.5}

    def arrays(self) -> Arrays:
        return self._network.arrays | {"habits": pack(self._habits)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Capitals:
        return cls(unpack(arrays["habits"], Habits), Network(arrays))


def _titled(word: str, turkish: bool) -> str:
    return ("İ" if turkish and word[:1] == "i" else word[:1].upper()) + word[1:]


def _opens(tokens: Sequence[str], at: int) -> bool:
    return at == 0 or tokens[at - 1].endswith(_ENDS) or tokens[at - 1].startswith("@")


def _cues(tokens: Sequence[str], forms: Sequence[str], at: int) -> list[str]:
    # How a word opens a sentence says nothing of how it is written elsewhere.
    word = "^" * _opens(tokens, at) + lowered(forms[at]) if forms[at][0] not in "@#" else "@"
    before = "^" if at == 0 else "@" if tokens[at - 1].startswith("@") else lowered(forms[at - 1])
    return [f"w {word[:20]}", f"e {word[-3:]}", f"b {before[:12]}", f"s {word[:1]}"]
