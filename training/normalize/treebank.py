"""English treebanks as posts: each token with the form that its annotators marked as correct."""

import gzip
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from training import DATA
from unsnarl.analyses.normalize.posts import Post

_CORRECT = re.compile(r"CorrectForm=([^|]+)")


class Word(NamedTuple):
    text: str
    correct: str
    #: Marked as a typo, and not merely as an abbreviation.
    typo: bool
    spaced: bool

    @property
    def misspelt(self) -> bool:
        """A typo whose correction is given, and is more than a matter of capitals."""
        return self.typo and self.correct.lower() not in (self.text.lower(), "_")


def sentences(name: str, *, contracted: bool = True) -> Iterator[list[Word]]:
    """Contractions are kept whole, as people write them, unless `contracted` is false."""
    path = DATA / f"normalize/ud_english/en_{name}.conllu.gz"
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        words: list[Word] = []
        joined, spaced = range(0), True
        for line in block.split("\n"):
            if line.startswith("#"):
                continue
            number, text, _, _, _, features, *_, misc = line.split("\t")
            if "-" in number and contracted:
                first, last = map(int, number.split("-"))
                joined, spaced = range(first + 1, last + 1), "SpaceAfter=No" not in misc
            elif number.isdigit():
                marked = _CORRECT.search(misc)
                correct = marked[1] if marked else text
                word = Word(text, correct, "Typo=Yes" in features, "SpaceAfter=No" not in misc)
                if int(number) in joined:
                    head = words.pop()
                    word = Word(
                        head.text + text, head.correct + correct, head.typo or word.typo, spaced
                    )
                words.append(word)
        yield words


def posts(name: str, doubtful: Container[str]) -> Iterator[Post]:
    """Conventions differ on shorthand, so `doubtful` words are unlabelled unless they are typos."""

    def form(word: Word) -> str | None:
        if word.typo:
            return word.correct if word.correct not in (word.text, "_") else None
        return None if word.text.lower() in doubtful or word.correct != word.text else word.text

    for words in sentences(name):
        yield Post([word.text for word in words], list(map(form, words)))
