"""What one stream of chat has shown to be its own: its people's names, and its vocabulary."""

import re
from collections import Counter
from collections.abc import Container
from functools import lru_cache

from unsnarl.text.tokens import MAX_CHARACTERS
from unsnarl.types import Message

#: A word in this many messages is no slip, unless what it resembles is far commoner still.
OFTEN, FAR_COMMONER = 4, 50
#: Counts are halved this often, so memory is flat and "often" means a rate.
HALF_LIFE = 20_000
#: At least this many of the latest names are remembered.
NAMES = 20_000

_WORD = re.compile(r"[^\W_]{2,32}")
_MENTION = re.compile(r"(?<!\w)@(\w{2,32})")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Workspace:
    def __init__(self, shorthand: Container[str]) -> None:
        self._shorthand = shorthand
        self._uses = Counter[str]()
        self._names, self._older_names = set[str](), set[str]()
        self._messages = 0

    def meet(self, message: Message) -> None:
        text = message.text[:MAX_CHARACTERS].lower()
        self._uses.update(set(_WORD.findall(text)))
        if message.author:
            whole, pieces = _names_in(message.author)
            # Somebody called dont_panic has no claim on "dont".
            self._names.update(whole, (p for p in pieces if p not in self._shorthand))
        if "@" in text:
            self._names.update(_MENTION.findall(text))
        if len(self._names) > NAMES:
            self._names, self._older_names = set(), self._names
        self._messages += 1
        if self._messages % HALF_LIFE == 0:
            self._uses = Counter({word: n // 2 for word, n in self._uses.items() if n > 1})

    def is_name(self, word: str) -> bool:
        """With an "s", it may be a possessive that lost its apostrophe, which is still theirs."""
        forms = {word, word.removesuffix("s").removesuffix("'")}
        return not (forms.isdisjoint(self._names) and forms.isdisjoint(self._older_names))

    def is_own(self, word: str, resembles: str) -> bool:
        return self._uses[word] >= max(OFTEN, self._uses[resembles] / FAR_COMMONER)


@lru_cache(maxsize=4096)
def _names_in(author: str) -> tuple[list[str], list[str]]:
    """The words of a name, and the pieces of a handle: "ada_l99" is called "ada"."""
    name = author[:100].lower()
    words = (word.strip("_^`|.,()[]") for word in name.split())
    return [word for word in words if len(word) > 1], _LETTERS.findall(name)
