"""What is never edited in running text, whatever a method proposes."""

import re
from collections.abc import Sequence
from functools import lru_cache

from unsnarl.analyses.normalize.lexicon import Lexicon
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.spelling import folded, is_word, lowered

#: The labelled tweets spell these out. We put no such word into anybody's mouth.
_OFFENSIVE = re.compile(r"nigger|faggot|fuck|shit|bitch|whore|cunt|dick|pussy|\bass|homosexual")
_DRAWN_OUT_OR_CLIPPED = re.compile(r"(.)\1\1|in$")
_SENTENCE_ENDS = (".", "!", "?", ":", ",", '"', "“", "(")


class Guards:
    def __init__(self, lexicon: Lexicon, memory: Memory) -> None:
        self._listed = {word for word, _ in memory.changes} | lexicon.shorthand.keys()
        self._letters = set("".join(self._listed) + "abcdefghijklmnopqrstuvwxyz'")
        self._is_english = bool(lexicon.shorthand)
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
        if token != word and self._is_english and not _DRAWN_OUT_OR_CLIPPED.search(word):
            return True
        return any(map(str.isdigit, word))

    def is_known_noise(self, word: str, form: str) -> bool:
        """Shorthand, a drawn-out word or a dropped mark: no less noise for being used often."""
        stretched = len(word) > len(form) + 1 or "'" in form or not form.isascii()
        return (
            word in self._listed
            or form == f"{word}g"
            or (stretched and folded(word) == folded(form))
        )

    def allow(self, tokens: Sequence[str], at: int, form: str, shouting: bool) -> bool:
        token = tokens[at]
        word = lowered(token)
        if (offence := _OFFENSIVE.search(form)) and offence[0] not in word:
            return False
        if token == word or token.islower():
            return True
        if shouting:
            return self.is_known_noise(word, form)
        # Among lower-case words, capitals mark an acronym, a label such as "plan B", or a name.
        if token.isupper():
            return word in ("u", "ur") or "'" in form
        opens = at == 0 or tokens[at - 1].endswith(_SENTENCE_ENDS) or tokens[at - 1][0] == "@"
        return (opens or "'" in form) and self.is_known_noise(word, form)
