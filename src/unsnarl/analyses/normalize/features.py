"""What the ranker knows of a word and each of its candidates, whatever the context."""

import re
from functools import cache
from itertools import repeat
from math import log, log1p

import numpy as np
from rapidfuzz.distance import OSA, JaroWinkler, LCSseq

from unsnarl.analyses.normalize.candidates import SPLIT, WAYS, candidates, ending_share
from unsnarl.analyses.normalize.lexicon import FACTS, Lexicon
from unsnarl.analyses.normalize.memory import Memory, choice, letter_changes
from unsnarl.analyses.normalize.respelling import respellings
from unsnarl.analyses.normalize.spelling import TRIPLE, as_neighbour, difference, folded, number
from unsnarl.analyses.normalize.tables import Reals

#: The first columns of a row are not features: they are what the context is looked up by.
KEYS = ("first", "last", "choice", "word", "kept", "first_count", "last_count", "word_count")
NAMES = (
    *(f"word_{fact}" for fact in FACTS),
    *("word_length", "digits", "triple", "vowels", "seen", "kept_share", "word_written"),
    *("rivals", "has_mined", "has_shorthand", "inflected", "best_zipf", "compound"),
    *(f"form_{fact}" for fact in FACTS),
    *(f"by_{way}" for way in WAYS),
    *("form_length", "parts", "taken", "taken_share", "form_written", "zipf_gain", "zipf_lag"),
    *("taken_odds", "initials", "respelling_gain", "respelling_lag"),
    *("distance", "folded_distance", "jaro", "dropped", "added", "same_start", "same_end"),
    *("rewrite", "rewrite_here", "rarest_change", "ending_share", "apostrophe", "swap"),
    *("doubling", "next_key", "only_vowels", "affix"),
)

#: The cost of a form that respelling did not reach.
_DEAR = 8.0
_INFLECTION = re.compile(r"(?:'s|e?s|e?d|ing|ers?|able|ly)$")
_AFFIXES = frozenset({"s", "es", "'s", "d", "ed", "r", "er", "y", "ly", "un", "re", "de", "ing"})
_VOWELS = "aeiouy"
_KEYBOARD = {
    key: (row, column + row / 2)
    for row, keys in enumerate(["qwertyuiop", "asdfghjkl", "zxcvbnm"])
    for column, key in enumerate(keys)
}
NEXT_KEYS = {
    key: "".join(
        other
        for other, (down, across) in _KEYBOARD.items()
        if other != key and abs(down - row) <= 1 and abs(across - column) <= 1
    )
    for key, (row, column) in _KEYBOARD.items()
}


@cache
def _bits(ways: int) -> tuple[int, ...]:
    return tuple(ways >> bit & 1 for bit in range(len(WAYS)))


def describe(word: str, lexicon: Lexicon, memory: Memory) -> tuple[list[str], Reals]:
    """A word's candidates, and a row of `KEYS` and `NAMES` for each."""
    respelled = respellings(word, memory.rules, lexicon.letters) if lexicon.letters else {}
    found = candidates(word, lexicon, memory, respelled)
    if not found:
        return [], np.zeros((0, len(KEYS) + len(NAMES)))
    seen = memory.forms.get(word, {})
    total, plain, facts = sum(seen.values()), folded(word), lexicon.about(word)
    about = [_about_form(form, lexicon) for form in found]
    best_zipf = max(form_facts[0] for form_facts, _, _ in about)
    cheapest = min(respelled.values(), default=0)
    stem = _INFLECTION.sub("", word)
    own = (
        *facts,
        log1p(len(word)),
        not word.replace("'", "").isalpha(),
        bool(TRIPLE.search(word)),
        sum(map(word.count, _VOWELS)) / len(word),
        log1p(total),
        seen.get(word, 0) / (total + 0.5),
        log1p(memory.written.get(word, 0)),
        log1p(len(found)),
        word in lexicon.mined,
        word in lexicon.shorthand,
        max(lexicon.about(each)[0] for each in (stem, f"{stem}e")) if stem != word else 0,
        best_zipf,
        any(ways & SPLIT for ways in found.values()),
    )
    as_written, kept = number(as_neighbour(word)), choice(word, word)
    values: list[float] = []
    for (form, ways), (form_facts, first, last) in zip(found.items(), about, strict=True):
        taken = seen.get(form, 0)
        values += (first[0], last[0], choice(word, form), as_written, kept)
        values += (first[1], last[1], facts[1], *own, *form_facts, *_bits(ways))
        values += (
            log1p(len(form)),
            form.count(" "),
            log1p(taken),
            taken / (total + 0.5),
            log1p(memory.written.get(form, 0)),
            form_facts[0] - facts[0],
            best_zipf - form_facts[0],
            log((taken + 0.3) / (total - taken + 0.3)),
            form.count(" ") + 1 == len(word),
            -min(max(respelled.get(form, _DEAR), -2 * _DEAR), _DEAR),
            min(respelled.get(form, 2 * _DEAR) - cheapest, _DEAR) if respelled else _DEAR,
        )
        values += _likeness(word, plain, form, memory)
    return list(found), np.array(values, np.float64).reshape(len(found), -1)


def _about_form(
    form: str, lexicon: Lexicon
) -> tuple[tuple[float, ...], tuple[int, float], tuple[int, float]]:
    """The facts of its rarest word, and the number and log count of its first and last."""
    if " " not in form:
        known = lexicon.about(form)
        return known, (only := (number(form), known[1])), only
    parts = form.split(" ")
    facts = [lexicon.about(part) for part in parts]
    return min(facts), (number(parts[0]), facts[0][1]), (number(parts[-1]), facts[-1][1])


def _likeness(word: str, plain: str, form: str, memory: Memory) -> tuple[float, ...]:
    start, old, new = difference(word, form)
    distance = OSA.distance(word, form)
    common, count = LCSseq.similarity(word, form), memory.rewrites.get
    before, after = word[start - 1 : start], word[start + len(old) :][:1]
    either = old + new
    changes = [f"{old}>{new}"] if len(old) <= 1 >= len(new) else letter_changes(word, form)
    return (
        min(distance, 5),
        min(OSA.distance(plain, folded(form)), 5),
        JaroWinkler.similarity(word, form),
        min(len(word) - common, 4),
        min(len(form) - common, 6),
        min(start, 3),
        min(len(word) - start - len(old), 3),
        log1p(count(f"{old}|{new}", 0)),
        log1p(count(f"{before}|{old}|{new}", 0)),
        log1p(min(map(count, changes, repeat(0)))),
        ending_share(word, form, start, memory),
        either == "'",
        len(old) == 2 and old[::-1] == new,
        len(either) == 1 and either == before,
        len(old) == 1 and any(key in NEXT_KEYS.get(old, "") for key in new or before + after),
        not either.strip(_VOWELS),
        not (before and after) and (old in _AFFIXES or new in _AFFIXES),
    )
