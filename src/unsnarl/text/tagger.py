"""A small part-of-speech tagger for English chat, which says how sure it is of each tag."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from unsnarl.models import Model, open_model

#: As in Universal Dependencies, except that auxiliaries are verbs, "to" and subordinators are
#: ADP, and a contraction takes the tag of its first word. X is links, mentions and emoticons.
TAGS = (
    *("NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADV", "DET", "ADP", "CCONJ", "PART"),
    *("INTJ", "NUM", "PUNCT", "X"),
)


class Tag(NamedTuple):
    name: str
    confidence: float


def cues(tokens: Sequence[str]) -> list[list[str]]:
    """For each token, the same number of facts about it and its neighbours."""
    words = ["^", "^", *(token.lower() for token in tokens), "$", "$"]
    shapes = ["^", *map(_shape, tokens), "$"]
    rows = []
    for at in range(len(tokens)):
        far_before, before, word, after, far_after = words[at : at + 5]
        rows.append(
            [
                *("bias", f"w {word}", f"-1 {before}", f"+1 {after}"),
                *(f"-2 {far_before}", f"+2 {far_after}"),
                *(f"-1w {before} {word}", f"w+1 {word} {after}"),
                *(f"end{size} {word[-size:]}" for size in (1, 2, 3, 4)),
                *(f"start{size} {word[:size]}" for size in (1, 3)),
                *(f"-1end {before[-2:]}", f"+1end {after[-2:]}"),
                *(f"shape {shapes[at + 1]}", f"shapes {' '.join(shapes[at : at + 3])}"),
            ]
        )
    return rows


def _shape(token: str) -> str:
    if token.isalpha():
        return "a" if token.islower() else "A" if token.isupper() else "Aa"
    if any(map(str.isdigit, token)):
        return "0"
    return "a." if any(map(str.isalpha, token)) else "."


class Tagger:
    """Logistic regression over a window of five tokens."""

    def __init__(self, model: Model) -> None:
        model.check_features(TAGS)
        names = msgspec.json.decode(model.read("cues.json"), type=list[str])
        self._rows = {name: row for row, name in enumerate(names)}
        # The last row is zeros, for cues that training never met.
        self._weights = model.arrays("weights.safetensors")["weights"].astype(np.float32)

    def tag(self, tokens: Sequence[str]) -> list[Tag]:
        """Tokens may keep their capitals, which helps with names, or be all in lower case.

        >>> [tag.name for tag in english_tagger().tag("i really love this new phone".split())]
        ['PRON', 'ADV', 'VERB', 'DET', 'ADJ', 'NOUN']
        """
        if not tokens:
            return []
        rows = [[self._rows.get(cue, -1) for cue in own] for own in cues(tokens)]
        logits = self._weights[np.array(rows)].sum(axis=1)
        confidences = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
        names = [TAGS[best] for best in logits.argmax(axis=1).tolist()]
        return list(map(Tag, names, confidences.tolist()))


@cache
def english_tagger() -> Tagger:
    return Tagger(open_model("tagger", "tagger"))
