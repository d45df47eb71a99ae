"""What is never edited in running text, whatever a method proposes."""

from collections.abc import Sequence
from functools import lru_cache

from unsnarl.analyses.normalize import english
from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Proposal
from unsnarl.analyses.normalize.spelling import EDGE, folded, is_word, looks_spoken, lowered

#: A change that the labels made this often is a convention, and no labeller's slip.
ESTABLISHED = 3
#: Any other change may hit a term that we do not know, so it must be this likely.
SURE = 0.7
#: The counts hold chat with its slips, which makes a slip look this much likelier than it is.
_DOUBT = 1.5
#: In letters, and as a Zipf frequency. Shorter and rarer words turn up inside a slip by chance.
_SHORTEST_PART, _RAREST_PART = 4, 2.8

_SENTENCE_ENDS = (EDGE, ".", "!", "?", ":", ",", '"', "“", "(")


class Guards:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self._lexicon, self._memory = lexicon, memory
        self._listed = {word for word, _ in memory.changes} | lexicon.shorthand.keys()
        self._letters = set("".join(self._listed) + "abcdefghijklmnopqrstuvwxyz'")
        self.shuts = lru_cache(maxsize=100_000)(self._shuts)

    def _shuts(self, token: str) -> bool:
        """Numbers, links, identifiers such as `x11` and `readFile`, and other scripts."""
        word = lowered(token)
        if not is_word(word) or not self._letters.issuperset(word):
            return True
        if not (token[1:] == token[1:].lower() or token.isupper()):
            return True
        if word in self._listed:
            return False
        # With capitals, only known noise is ever edited. Most names stop here, unranked.
        if token != word and self._lexicon.has_dictionary and not looks_spoken(word):
            return True
        return any(map(str.isdigit, word))

    def is_known_noise(self, word: str, form: str) -> bool:
        """Shorthand, a drawn-out word or a dropped mark: no less noise for being used often."""
        stretched = len(word) > len(form) + 1 or "'" in form or not form.isascii()
        return (
            form in self._lexicon.shorthand.get(word, ())
            or self._memory.forms.get(word, {}).get(form, 0) >= ESTABLISHED
            or form == f"{word}g"
            or (stretched and folded(word) == folded(form))
        )

    def _is_coined(self, word: str, form: str) -> bool:
        """A stray key seldom leaves two whole words, so "conftest" is no slip for "contest"."""
        about = self._lexicon.about
        if len(form) >= len(word) or about(word)[0] or folded(word) == folded(form):
            return False
        seams = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1)
        return any(min(about(word[:at])[0], about(word[at:])[0]) >= _RAREST_PART for at in seams)

    def _reads_well(self, before: str, word: str, form: str, after: str) -> bool:
        """Tweets nearly always mean "i'll" by "ill", so for real words the prose has a veto."""
        lexicon = self._lexicon
        is_double = len(word) > 1 and word in lexicon.shorthand and lexicon.is_standard(word)
        if not is_double or " " in form:
            return False
        return lexicon.fluency(before, word, after) > lexicon.fluency(before, form, after) + _DOUBT

    def allow(self, tokens: Sequence[str], proposal: Proposal, shouting: bool) -> bool:
        start, end, form, score = proposal
        token = tokens[start]
        word = lowered(token)
        known = self.is_known_noise(word, form)
        if not known and all(self._lexicon.is_standard(lowered(t)) for t in tokens[start:end]):
            return False
        if not known and self._is_coined(word, form):
            return False
        # A lone letter is as often a variable, a grade or a language.
        if score < SURE and (not known or (len(word) == 1 and word != "u")):
            return False
        before = lowered(tokens[start - 1]) if start else EDGE
        after = lowered(tokens[end]) if end < len(tokens) else EDGE
        opens = before.endswith(_SENTENCE_ENDS) or before[0] == "@"
        if self._lexicon.has_dictionary and (
            english.only_in_tweets(word, form, opens, after)
            or self._reads_well(before, word, form, after)
        ):
            return False
        if token == word or token.islower():
            return True
        if shouting:
            return known
        # Among lower-case words, capitals mark an acronym, a label such as "plan B", or a name.
        if token.isupper():
            is_pronoun = word in ("u", "ur") and before not in ("a", "the")
            return is_pronoun or ("'" in form and len(word) > 3)
        return (opens or "'" in form) and known
