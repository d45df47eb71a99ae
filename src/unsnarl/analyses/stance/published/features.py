"""The eleven groups of features. A feature's name is its group, a colon and a detail."""

from collections.abc import Iterable, Iterator, Sequence
from math import log1p

import numpy as np
from numpy.typing import NDArray

from unsnarl.analyses.stance.published import lexicon
from unsnarl.analyses.stance.published.cleaning import clean
from unsnarl.text.encoder import Encoder
from unsnarl.text.tagger import english_tagger
from unsnarl.text.tokens import tokenize

GROUPS = (
    *("modals", "markers", "verbs", "reply edges", "parent edges", "support phrases"),
    *("attack phrases", "support then contrast", "overlap", "similarity", "length"),
)
_EDGE = 3
#: How many characters after a support phrase a "but" still takes it back.
_CONTRAST_REACH = 80

Features = dict[str, float]


def describe(parent: str, reply: str, encoder: Encoder, remove_giveaways: bool = False) -> Features:
    parent, reply = clean(parent), clean(reply)
    if remove_giveaways:
        parent, reply = lexicon.GIVEAWAY.sub("", parent), lexicon.GIVEAWAY.sub("", reply)
    supports = list(lexicon.SUPPORT.finditer(reply))
    present = [
        *_wording("parent", parent),
        *_wording("reply", reply),
        *(f"markers:{marker}" for marker in lexicon.MARKER.findall(reply)),
        *(f"support phrases:{found[0]}" for found in supports),
        *(f"attack phrases:{phrase}" for phrase in lexicon.ATTACK.findall(reply)),
    ]
    vectors = encoder.encode([tokenize(parent), tokenize(reply)])
    ends = (found.end() for found in supports)
    return dict.fromkeys(present, 1.0) | {
        "support phrases:count": len(supports),
        "attack phrases:count": len(lexicon.ATTACK.findall(reply)),
        "support then contrast:found": any(
            lexicon.CONTRAST.search(reply, end, end + _CONTRAST_REACH) for end in ends
        ),
        **{f"overlap:{size}": _overlap(parent, reply, size) for size in (1, 2, 3)},
        "similarity:cosine": float(vectors[0] @ vectors[1]),
        "length:words": log1p(len(_words(reply))),
    }


def group_of(name: str) -> str:
    return name.partition(":")[0]


def matrix(rows: Iterable[Features], names: Sequence[str]) -> NDArray[np.float64]:
    return np.array([[row.get(name, 0.0) for name in names] for row in rows], np.float64)


def _wording(side: str, text: str) -> Iterator[str]:
    for spelling in lexicon.MODAL.findall(text):
        yield f"modals:{side} {lexicon.MODALS[spelling]}"
    tokens = text.split()
    for token, tag in zip(tokens, english_tagger().tag(tokens), strict=True):
        if tag.name == "VERB" and token not in lexicon.MODALS:
            yield f"verbs:{side} {lexicon.lemma(token)}"
    words = _words(text)
    for size in range(1, _EDGE + 1):
        yield f"{side} edges:first {' '.join(words[:size])}"
        yield f"{side} edges:last {' '.join(words[-size:])}"


def _overlap(parent: str, reply: str, size: int) -> float:
    """The share of the reply's runs of so many words that the parent has too."""
    theirs, ours = (
        set(zip(*(words[at:] for at in range(size)), strict=False))
        for words in map(_words, (parent, reply))
    )
    return len(theirs & ours) / max(len(ours), 1)


def _words(text: str) -> list[str]:
    return text.replace(".", " ").split()
