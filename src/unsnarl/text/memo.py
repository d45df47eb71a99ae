"""Chat repeats its words, so what is worked out about a word is remembered."""

from collections.abc import Callable

REMEMBERED = 100_000


class WordMemo[Fact](dict[str, Fact]):
    """Filled on demand, and emptied when full. A hit costs about half of `lru_cache`'s."""

    def __init__(self, work_out: Callable[[str], Fact]) -> None:
        self._work_out = work_out

    def __missing__(self, word: str) -> Fact:
        if len(self) >= REMEMBERED:
            self.clear()
        self[word] = fact = self._work_out(word)
        return fact
