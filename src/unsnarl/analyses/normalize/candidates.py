"""The forms that a word might stand for."""

from rapidfuzz.distance import OSA

from unsnarl.analyses.normalize.index import FOLDED, search_keys
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import LONGEST_ENDING, Memory
from unsnarl.analyses.normalize.spelling import core, folded, is_word, looks_spoken

#: More ways of finding a form, beside those of an `Index`.
LEARNED, BORROWED, MINED, SHORTHAND, ENDING, SPLIT, MERGE, RESPELLED = (
    16 << bit for bit in range(8)
)
WAYS = (
    *("near", "folded", "skeleton", "sound"),
    *("learned", "borrowed", "mined", "shorthand", "ending", "split", "merge", "respelled"),
)

#: Of the forms that merely look or sound like the word, only the best few are ranked.
MAX_GUESSES = 4
_LEAST_PROMISE = 3.2
#: A word that the labels changed more rarely than both of these is never worth the risk.
MIN_CHANGED_SHARE, OFTEN_CHANGED = 0.04, 12
#: A word left alone this often has shown what it is.
SETTLED_COUNT = 4
#: A suffix rule this reliable may make a word that no list has.
_SURE_ENDING = 0.25
#: No slip is this common, nor a tenth as common if it is also a name.
_ESTABLISHED_ZIPF = 3.3
#: Both halves of a split must be among this many of the commonest words.
_SPLIT_RANK = 12_000


def can_change(word: str, lexicon: Lexicon, memory: Memory) -> bool:
    """Most tokens cannot, and never reach the ranker."""
    seen = memory.forms.get(word, {})
    total, kept = sum(seen.values()), seen.get(word, 0)
    if total > kept or word in lexicon.shorthand:
        changed = total - kept + (word in lexicon.shorthand)
        return changed >= min(MIN_CHANGED_SHARE * total, OFTEN_CHANGED)
    if kept >= SETTLED_COUNT or not is_word(word):
        return False
    zipf, _, standard, name, *_ = lexicon.about(word)
    if standard:
        return False
    established = lexicon.has_dictionary and zipf >= _ESTABLISHED_ZIPF - name
    return not established or word in lexicon.mined or looks_spoken(word)


def candidates(
    word: str, lexicon: Lexicon, memory: Memory, respelled: dict[str, float]
) -> dict[str, int]:
    """Each form, with the ways in which it was found. A word with a space in it is a merge."""
    if " " in word:
        return {word.replace(" ", ""): MERGE}
    listed = [
        (LEARNED, list(memory.forms.get(word, ()))),
        (SHORTHAND, lexicon.shorthand.get(word, [])),
        (MINED, [lexicon.mined[word]] if word in lexicon.mined else []),
    ]
    found: dict[str, int] = {}
    if is_word(word) and len(word) > 1 and not lexicon.is_standard(word):
        found = _guesses(word, lexicon, memory)
        borrowed = [
            *memory.by_core.get(core(word), ())[:3],
            *lexicon.shorthand.get(folded(word), ()),
        ]
        listed += [
            (BORROWED, borrowed),
            (ENDING, _with_other_endings(word, lexicon, memory)),
            (SPLIT, _splits(word, lexicon)),
            (RESPELLED, _best_respellings(respelled, lexicon)),
        ]
    for way, forms in listed:
        for form in forms:
            found[form] = found.get(form, 0) | way
    found.pop(word, None)
    return found


def ending_share(word: str, form: str, start: int, memory: Memory) -> float:
    """How reliable the best suffix rule is that gives a form, which differs from `start` on."""
    best = 0.0
    for at in range(max(len(word) - LONGEST_ENDING, 1), min(start + 1, len(word))):
        if rules := memory.endings.get(word[at:]):
            best = max(best, rules.get(form[at:], 0.0))
    return best


def _guesses(word: str, lexicon: Lexicon, memory: Memory) -> dict[str, int]:
    found: dict[str, int] = {}
    keys = search_keys(word)
    lexicon.index.find(keys, found)
    # A language with a dictionary has no need of the few, often faulty, words in the labels.
    if not lexicon.has_dictionary:
        memory.index.find(keys, found)
    found.pop(word, None)
    promising = []
    for form, ways in found.items():
        closeness = 3 * bool(ways & FOLDED) - 1.5 * OSA.distance(word, form) + ways.bit_count() / 2
        # Two slips in a short word make a different word.
        promise = lexicon.about(form)[0] + closeness + min(len(word), 10) / 4
        if promise >= _LEAST_PROMISE * lexicon.has_dictionary:
            promising.append((promise, form))
    return {form: found[form] for _, form in sorted(promising, reverse=True)[:MAX_GUESSES]}


def _with_other_endings(word: str, lexicon: Lexicon, memory: Memory) -> list[str]:
    shares: dict[str, float] = {}
    for at in range(max(len(word) - LONGEST_ENDING, 1), len(word)):
        for ending, share in memory.endings.get(word[at:], {}).items():
            form = word[:at] + ending
            if share >= _SURE_ENDING or lexicon.is_target(form) or form in memory.written:
                shares[form] = max(share, shares.get(form, 0))
    return sorted(shares, key=shares.__getitem__, reverse=True)[:3]


def _best_respellings(costs: dict[str, float], lexicon: Lexicon) -> list[str]:
    costs = {form: cost - 2 * lexicon.about(form)[0] for form, cost in costs.items()}
    return [form for form in sorted(costs, key=costs.__getitem__)[:3] if costs[form] < 3]


def _splits(word: str, lexicon: Lexicon) -> list[str]:
    rank, splits = lexicon.ranks.get, []
    for at in range(1, len(word)):
        if (first := rank(word[:at], _SPLIT_RANK)) < _SPLIT_RANK:
            second = rank(word[at:], _SPLIT_RANK)
            if second < _SPLIT_RANK and len(word) - at > 1:
                splits.append((max(first, second), f"{word[:at]} {word[at:]}"))
    return [form for _, form in sorted(splits)[:2]]
