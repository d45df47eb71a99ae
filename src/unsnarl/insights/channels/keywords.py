"""The words that set some conversations apart from others."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from math import log

from unsnarl.insights.lexicon import COMMON, look_up
from unsnarl.insights.prose import prose

_WORD = re.compile(r"(?<![^\W_])[^\W\d_](?:[\w'.-]*\w)?[+#]*")
_LEAST_RATIO = 2


def topic_words(text: str, names: Container[str]) -> dict[str, str]:
    """The stem of each word that says something, with the word itself."""
    words = (word.removesuffix("'s") for word in _WORD.findall(prose(text).lower()))
    return {
        found.stem: word
        for word in words
        if (found := look_up(word)).weight > COMMON and word not in names
    }


class Usage:
    """In how many conversations each stem is used. One long conversation cannot make a keyword."""

    def __init__(self, conversations: Iterable[dict[str, str]]) -> None:
        self._size, self._stems, self._spellings = 0, Counter[str](), Counter[tuple[str, str]]()
        for words in conversations:
            self._size += 1
            self._stems.update(words.keys())
            self._spellings.update(words.items())

    def keywords(self, whole: Usage, most: int) -> list[str]:
        """The commonest words here that are much rarer in the rest of `whole`."""
        scores, others = {}, whole._size - self._size
        for stem, count in self._stems.items():
            elsewhere = (whole._stems[stem] - count + 0.5) / (others + 1) if others else 1e-9
            if count > 1 and (ratio := count / self._size / elsewhere) >= _LEAST_RATIO:
                scores[stem] = count * log(ratio)
        stems = sorted(scores, key=lambda stem: -scores[stem])[:most]
        spelling = {stem: word for (stem, word), _ in reversed(self._spellings.most_common())}
        return [spelling[stem] for stem in stems]
