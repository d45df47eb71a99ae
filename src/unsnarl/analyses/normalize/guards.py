"""What is never edited in running text, whatever a method proposes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Proposal
from unsnarl.analyses.normalize.spelling import difference, folded, is_word, looks_spoken, lowered

#: A change that the labels made this often is a convention, and no labeller's slip.
ESTABLISHED = 3
#: Any other change may hit a term that we do not know, so it must be this likely.
SURE = 0.7

#: The labelled tweets spell these out. We put no such word into anybody's mouth.
_OFFENSIVE = re.compile(r"nigger|faggot|fuck|shit|bitch|whore|cunt|dick|pussy|\bass|homosexual")
#: The tweets were also made American, but "colour" is no mistake.
_BRITISH = {("u", ""), ("s", "z"), ("re", "er"), ("l", "")}
#: Where they open a sentence, these are "yes", "hey" and "thanks", and not "you" or "to".
_GREETINGS = frozenset({"ya", "yah", "ye", "yo", "ta"})
_SENTENCE_ENDS = (".", "!", "?", ":", ",", '"', "“", "(")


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

    def allow(self, tokens: Sequence[str], proposal: Proposal, shouting: bool) -> bool:
        start, end, form, score = proposal
        token = tokens[start]
        word = lowered(token)
        if (offence := _OFFENSIVE.search(form)) and offence[0] not in word:
            return False
        known = self.is_known_noise(word, form)
        # A lone letter is as often a variable, a grade or a language.
        if len(word) == 1 and word != "u" and score < SURE:
            return False
        if all(self._lexicon.is_standard(lowered(each)) for each in tokens[start:end]):
            if not known or (len(word) > 4 and difference(word, form)[1:] in _BRITISH):
                return False
        elif not known and score < SURE:
            return False
        before = tokens[start - 1] if start else "."
        opens = before.endswith(_SENTENCE_ENDS) or before[0] == "@"
        if opens and word in _GREETINGS and self._lexicon.has_dictionary:
            return False
        if token == word or token.islower():
            return True
        if shouting:
            return known
        # Among lower-case words, capitals mark an acronym, a label such as "plan B", or a name.
        if token.isupper():
            return (word in ("u", "ur") and before not in ("a", "the")) or "'" in form
        return (opens or "'" in form) and known
