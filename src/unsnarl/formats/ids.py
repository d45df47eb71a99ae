"""Ids for messages whose export gives them none."""

from hashlib import blake2b

_REMEMBERED = 100_000


def digest(*parts: object) -> str:
    """A short id that depends on nothing but `parts`."""
    content = "\0".join(map(str, parts)).encode(errors="replace")
    return blake2b(content, digest_size=8).hexdigest()


class ContentIds:
    """Ids made from what a message says, so that it has the same one in every export.

    Equal messages in one file are told apart by how many came before. They share a time stamp
    and so lie close together, which is why only recent ones need remembering.

    >>> ids = ContentIds()
    >>> ids("09:00", "ada", "hi") == ContentIds()("09:00", "ada", "hi") != ids("09:00", "ada", "hi")
    True
    """

    def __init__(self) -> None:
        self._recent: dict[str, int] = {}
        self._older: dict[str, int] = {}

    def __call__(self, *parts: object) -> str:
        first = digest(*parts)
        earlier = self._recent.get(first) or self._older.get(first, 0)
        self._recent[first] = earlier + 1
        if len(self._recent) > _REMEMBERED:
            self._older, self._recent = self._recent, {}
        return digest(first, earlier) if earlier else first
