"""Chat repeats its words, so what is worked out about a word is remembered."""

from collections.abc import Callable
from typing import TypeVar

REMEMBERED = 100_000

_Fact = TypeVar("_Fact")


class WordMemo(dict[str, _Fact]):
    """Filled on demand, and emptied when full. A hit costs about half of `lru_cache`'s."""

    def __init__(self, work_out: Callable[[str], _Fact]) -> None:
        self._work_out = work_out

    def __missing__(self, word: str) -> _Fact:
        if len(self) >= REMEMBERED:
            self.clear()
        self[word] = fact = self._work_out(word)
        return fact
