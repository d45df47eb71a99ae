"""What one stream of chat has shown to be its own: its names, its vocabulary and its language."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import lru_cache

from unsnarl.analyses.contract import Item
from unsnarl.text.language import MARGIN, lead_of
from unsnarl.text.tokens import MAX_CHARACTERS

#: A word in this many messages is no slip, unless what it resembles is far commoner still.
OFTEN, FAR_COMMONER = 3, 50
#: Counts are halved this often, so memory is flat and "often" means a rate.
HALF_LIFE = 20_000
#: At least this many of the latest names are remembered.
NAMES = 20_000
#: After its first few messages, a channel's language is judged from one in this many.
SAMPLE_EVERY = 16
CHANNELS = 10_000

_MENTION = re.compile(r"(?<!\w)@(\w{2,32})")
_LETTERS = re.compile(r"[^\W\d_]{2,}")


class Workspace:
    def __init__(self, shorthand: Container[str], languages: Sequence[str]) -> None:
        self._shorthand, self._languages = shorthand, languages
        #: Each channel's count of messages, and the recent share that were in other languages.
        self._channels: dict[str | None, tuple[int, float]] = {}
        self._uses = Counter[str]()
        self._names, self._older_names = set[str](), set[str]()
        self._messages = 0

    def meet(self, item: Item) -> None:
        message = item.message
        self._uses.update(set(item.text.tokens))
        self._listen(message.channel, item.text.tokens)
        if message.author:
            whole, pieces = _names_in(message.author)
            # Somebody called dont_panic has no claim on "dont".
            self._names.update(whole, (p for p in pieces if p not in self._shorthand))
        if "@" in message.text:
            self._names.update(_MENTION.findall(message.text[:MAX_CHARACTERS].lower()))
        if len(self._names) > NAMES:
            self._names, self._older_names = set(), self._names
        self._messages += 1
        if self._messages % HALF_LIFE == 0:
            self._uses = Counter({word: n // 2 for word, n in self._uses.items() if n > 1})

    def in_language(self, item: Item) -> bool:
        """Much of chat is too short to tell. It is then taken to be like its channel."""
        _, abroad = self._channels.get(item.message.channel, (0, 0.0))
        return (lead_of(item.text.tokens, self._languages) or 0) > (0 if abroad > 0.5 else -MARGIN)

    def _listen(self, channel: str | None, tokens: list[str]) -> None:
        count, abroad = self._channels.get(channel, (0, 0.0))
        if count < SAMPLE_EVERY or count % SAMPLE_EVERY == 0:
            if lead := lead_of(tokens, self._languages):
                abroad += ((lead < 0) - abroad) / 4
            if len(self._channels) > CHANNELS:
                self._channels.clear()
        self._channels[channel] = count + 1, abroad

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
