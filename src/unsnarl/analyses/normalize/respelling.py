"""Respells a word letter by letter, so as to reach forms that no list has.

A language of long words has far more forms than a lexicon can hold. But "suruculere" can still
become "sürücülere": the labels show which letters get swapped, and the lexicon which sequences of
letters are likely.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from math import log
from operator import itemgetter

from rapidfuzz.distance import Levenshtein

#: Letters, to the cost of the last after the others. A cost is minus the log of a probability.
Letters = dict[str, float]
#: A stretch of a word, to what else it may stand for, with the cost of that.
Rules = dict[str, list[tuple[str, float]]]

_ORDER = 5
_MIN_COUNT = 8
_BACK_OFF, _NEVER_SEEN = 0.9, 9.0
_LONGEST_RULE, _RULES_EACH, _DEAREST_RULE = 4, 3, 4.5
_BEAM, _BEAM_WIDTH = 5, 7.0


def letters_of(words: Iterable[str]) -> Letters:
    text = f" {' '.join(words)} "
    counts = Counter({"": len(text)})
    for size in range(1, _ORDER + 1):
        counts.update(text[at : at + size] for at in range(len(text) - size + 1))
    return {
        gram: round(log(counts[gram[:-1]] / count), 1)
        for gram, count in sorted(counts.items())
        if gram and count >= _MIN_COUNT and " " not in gram[1:-1]
    }


def cost_of(letters: Letters, text: str, start: int = 1) -> float:
    """Of the letters from `start` on. A word is written with a space on either side."""
    total = 0.0
    for end in range(start + 1, len(text) + 1):
        gram = text[end - _ORDER if end > _ORDER else 0 : end]
        while (cost := letters.get(gram)) is None and gram:
            # Letters before a space belong to another word, so nothing is lost with them.
            total += 0 if " " in gram[1:-1] else _BACK_OFF
            gram = gram[1:]
        total += _NEVER_SEEN if cost is None else cost
    return total


def rules_of(changes: Iterable[tuple[str, str]], words: Collection[str]) -> Rules:
    """A rule's cost comes from the share of the `words` with its letters that took it."""
    taken = Counter(rule for word, form in changes for rule in _rewrites(f" {word} ", f" {form} "))
    text = f" {'  '.join(words)} "
    rules: Rules = {}
    for (old, new), count in taken.most_common():
        if count > 1 and len(rules.get(old, ())) < _RULES_EACH:
            cost = log((text.count(old) + 3) / count)
            if cost < _DEAREST_RULE:
                rules.setdefault(old, []).append((new, max(cost, 0.0)))
    return rules


def respellings(word: str, rules: Rules, letters: Letters) -> dict[str, float]:
    """The cheapest few, by beam search, each with its cost over that of the word as it is."""
    text = f" {word} "
    beams: list[dict[str, float]] = [{"": 0.0}, *({} for _ in text)]
    for at, letter in enumerate(text):
        steps = [(at + 1, letter, 0.0)]
        for end in range(at + 1, min(at + _LONGEST_RULE, len(text)) + 1):
            steps += [(end, new, cost) for new, cost in rules.get(text[at:end], ())]
        best = sorted(beams[at].items(), key=itemgetter(1))[:_BEAM]
        for head, so_far in best:
            for end, new, cost in steps:
                if so_far + cost - best[0][1] < _BEAM_WIDTH:
                    longer = head + new
                    total = so_far + cost + cost_of(letters, longer, len(head) or 1)
                    if total < beams[end].get(longer, 1e9):
                        beams[end][longer] = total
    own = cost_of(letters, text)
    forms = ((" ".join(path.split()), total - own) for path, total in beams[-1].items())
    return {form: cost for form, cost in forms if form and form != word}


def _rewrites(word: str, form: str) -> Iterator[tuple[str, str]]:
    """Each change, alone and with a letter or two of context."""
    if Levenshtein.distance(word, form) > len(word) // 2:
        return
    changes = [op for op in Levenshtein.opcodes(word, form).as_list() if op[0] != "equal"]
    for _, start, end, first, last in changes:
        for before, after in ((0, 0), (1, 0), (0, 1), (1, 1), (2, 1)):
            old = word[start - before : end + after]
            if 0 < len(old) <= _LONGEST_RULE and start >= before and old.strip():
                yield old, word[start - before : start] + form[first:last] + word[end : end + after]
