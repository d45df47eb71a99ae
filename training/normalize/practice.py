"""Examples made from spare unlabelled text, for what a few thousand tweets cannot teach.

Edited text and technical terms show what to leave alone. Slips and shorthand, put into ordinary
sentences, show what to mend outside tweets. Only the tokens concerned carry a label.
"""

import random
from collections.abc import Iterator, Sequence

from training.normalize import treebank
from training.normalize.corpus import Corpus
from unsnarl.analyses.normalize.features import NEXT_KEYS
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Post
from unsnarl.analyses.normalize.spelling import lowered

EDITED, WITH_TERMS, WITH_SLIPS, WITH_SHORTHAND = 9000, 3000, 1200, 1000
#: A term teaches no more after this many uses.
USES_OF_A_TERM = 3


def practice(
    spare: Corpus, lexicon: Lexicon, memory: Memory, terms: set[str], share: float
) -> list[Post]:
    """`share` is how much of it to use: it costs a little on the labelled tweets."""
    rng = random.Random(0)

    def shuffled(texts: list[list[str]]) -> list[list[str]]:
        return rng.sample(fitting := [t for t in texts if 2 <= len(t) <= 50], len(fitting))

    chat = shuffled(spare.posts + spare.technical)
    short = [text[: rng.randint(2, 12)] for text in chat[WITH_SLIPS:][:WITH_SHORTHAND]]
    posts = [
        *treebank.posts("ewt-ud-dev", doubtful=lexicon.shorthand),
        *(_edited(text, rng) for text in shuffled(spare.edited)[:EDITED]),
        *list(_with_terms(shuffled(spare.technical), terms))[:WITH_TERMS],
        *_right_as_written(chat, lexicon),
        *(_with_slip(text, lexicon, rng) for text in chat[:WITH_SLIPS]),
        *_with_shorthand(short, lexicon, memory, rng),
    ]
    return [post for post in posts if rng.random() < share]


def _edited(text: list[str], rng: random.Random) -> Post:
    """Some in lower case, since names in chat seldom have their capitals."""
    if rng.random() < 0.15:
        text = [token.lower() for token in text]
    return Post(text, text)


def _with_terms(texts: list[list[str]], terms: set[str]) -> Iterator[Post]:
    left = dict.fromkeys(terms, USES_OF_A_TERM)
    for text in texts:
        if used := {word for word in map(lowered, text) if left.get(word)}:
            for word in used:
                left[word] -= 1
            yield Post(text, [token if lowered(token) in used else None for token in text])


def _right_as_written(texts: list[list[str]], lexicon: Lexicon) -> Iterator[Post]:
    """Letters, digits and real words that double as shorthand, from writers who use no other.

    Somebody who writes "you", "the" and "and" in full means the letter by "c", and 2 by "2".
    """
    for text in texts[:30_000]:
        words = [lowered(token) for token in text]
        doubles = {w for w in words if w in _PLAIN_DOUBLES or (len(w) == 1 and w in _LETTERS)}
        careful = not any(word in lexicon.shorthand for word in set(words) - doubles)
        if doubles and careful and len(words) > 8:
            pairs = zip(text, words, strict=True)
            yield Post(text, [token if word in doubles else None for token, word in pairs])


_LETTERS = "bcdefghjklmopqstvxz24"
_PLAIN_DOUBLES = frozenset({"sum", "den", "rite", "ma", "sis", "fam", "acc", "esp", "fwd", "txt"})


def _with_slip(text: list[str], lexicon: Lexicon, rng: random.Random) -> Post:
    tokens: list[str] = list(text)
    forms: list[str | None] = [None] * len(text)
    places = [
        at for at, t in enumerate(text) if len(t) > 3 and t.isalpha() and lexicon.is_standard(t)
    ]
    if places:
        at = rng.choices(places, [len(text[at]) ** 2 for at in places])[0]
        word = text[at]
        if rng.random() < 0.06 and at and text[at - 1].isalpha() and text[at - 1].islower():
            if not lexicon.is_standard(joined := text[at - 1] + word):
                tokens[at - 1 : at + 1], forms[at - 1 : at + 1] = (
                    [joined],
                    [f"{text[at - 1]} {word}"],
                )
        elif (parts := _slip(word, rng).split()) and not all(map(lexicon.is_standard, parts)):
            tokens[at : at + 1], forms[at : at + 1] = parts, [word, ""][: len(parts)]
    return Post(tokens, forms)


def _slip(word: str, rng: random.Random) -> str:
    at = rng.randrange(1, len(word) - 1) + (rng.random() < 0.2)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    next_key = rng.choice(NEXT_KEYS.get(letter, letter))
    slips = {
        head + tail: 5,
        head[:-1] + letter + head[-1] + tail: 5,
        head + letter * 2 + tail: 2,
        head + next_key + tail: 2,
        head + letter + next_key + tail: 1,
        head + rng.choice("aeio") + tail: 6 * (letter in "aeiou"),
        f"{head} {letter}{tail}": 0.6,
    }
    return rng.choices(list(slips), list(slips.values()))[0]


def _with_shorthand(
    texts: Sequence[list[str]], lexicon: Lexicon, memory: Memory, rng: random.Random
) -> Iterator[Post]:
    """Only shorthand that the labelled posts also expand, so that the convention is theirs."""
    variants: dict[str, list[str]] = {}
    for word, form in memory.changes:
        if form in lexicon.shorthand.get(word, ()) and memory.forms[word][form] >= 3:
            variants.setdefault(form, []).append(word)
    for text in texts:
        words = [lowered(token) for token in text]
        forms = [word if word in variants and rng.random() < 0.7 else None for word in words]
        yield Post(
            [rng.choice(variants[f]) if f else w for w, f in zip(words, forms, strict=True)], forms
        )
