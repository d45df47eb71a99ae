"""What the bot says, before a platform's markup. A string is only ever text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

_BROADCAST = re.compile(r"@(?=(?:channel|here|everyone|room|all)\b)", re.IGNORECASE)
_UNSENDABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Place(NamedTuple):
    """A channel that the bot is in."""

    #: The platform's own id, which survives renaming.
    id: str
    #: With no # and no spaces.
    name: str
    description: str = ""
    #: Ordinary members cannot post here, so nobody is sent here.
    read_only: bool = False


class WebLink(NamedTuple):
    label: str
    url: str


class Button(NamedTuple):
    label: str
    #: Pressing it is the same as giving this command.
    command: str


Part = str | Place | WebLink
Line = Sequence[Part]


@dataclass(frozen=True)
class Note:
    lines: Sequence[Line]
    buttons: Sequence[Button] = ()

    def rendered(
        self,
        text: Callable[[str], str] = str,
        place: Callable[[Place], str] = lambda place: f"#{inert(place.name)}",
        link: Callable[[WebLink], str] = lambda link: f"{link.label}: {link.url}",
    ) -> list[str]:
        """Each line in some markup, by default none."""

        def render(part: Part) -> str:
            if isinstance(part, str):
                return text(inert(part))
            return place(part) if isinstance(part, Place) else link(part)

        return ["".join(map(render, line)) for line in self.lines]


def saying(*parts: Part) -> Note:
    return Note([parts])


def inert(text: str) -> str:
    r"""Text that can call nobody, and has no control characters but tabs and line feeds.

    >>> inert("@everyone see @cache\r")
    '@\u200beveryone see @cache '
    """
    return _BROADCAST.sub("@\u200b", _UNSENDABLE.sub(" ", text))


def slug(name: str) -> str:
    """A channel's name as commands take it.

    >>> slug("#Linux Help")
    'linux-help'
    """
    return "-".join(name.lstrip("#").lower().split()) or name
