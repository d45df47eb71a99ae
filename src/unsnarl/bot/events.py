"""All that passes between the bot and a platform. Here a channel is always named by its id."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

from unsnarl.bot.notes import Note, Place
from unsnarl.errors import PlatformError
from unsnarl.types import Message


class RefusedError(PlatformError):
    """The platform understood a request and said no, so sending it again is of no use."""


@dataclass(frozen=True)
class Joined:
    """Every channel that the bot is in now. Messages in any other are ignored."""

    places: Sequence[Place]


@dataclass(frozen=True)
class Heard:
    """Never the bot's own post, whose quotations would outlast what they quote."""

    message: Message


@dataclass(frozen=True)
class Backfilled:
    """Past messages. They are learned at the next `CaughtUp`, and never nudged.

    They may come in any order, but those with one time are taken to be in the order given.
    """

    messages: Sequence[Message]


@dataclass(frozen=True)
class CaughtUp:
    pass


@dataclass(frozen=True)
class Marked:
    """How far the adapter has read. It is saved after all that came before it."""

    name: str
    value: Any


@dataclass(frozen=True)
class Edited:
    id: str
    text: str
    #: Given where the platform leaves it to us to check that this is the author.
    editor: str | None = None


@dataclass(frozen=True)
class Deleted:
    ids: Sequence[str]


@dataclass(frozen=True)
class ThreadDeleted:
    """Where the platform deletes a thread's messages with it, and names none of them."""

    channel: str
    root: str


@dataclass(frozen=True)
class Asked:
    """A command, or the press of a button."""

    text: str
    person: str
    #: By an account that the platform has authenticated.
    is_admin: bool
    channel: str | None
    #: Answers that person alone.
    reply: Callable[[Note], Awaitable[object]]
    #: Given where the platform may deliver a command long after it was meant.
    time: datetime | None = None


Event = Joined | Heard | Backfilled | CaughtUp | Marked | Edited | Deleted | ThreadDeleted | Asked


class Inbox(Protocol):
    def put(self, event: Event) -> None:
        """It returns at once. Events are handled in order, and repeats are harmless."""

    async def mark(self, name: str) -> Any:
        """The value last `Marked`, or None."""

    @property
    def horizon(self) -> datetime:
        """Nothing older is kept."""


class Platform(Protocol):
    async def open(self) -> str:
        """Sign in, and return a name for the workspace that never changes."""

    async def listen(self, inbox: Inbox) -> None:
        """Run until cancelled, connecting again whenever the connection drops."""

    async def close(self) -> None: ...

    async def visible_to(self, person: str) -> Collection[str]:
        """The channels whose messages someone may read."""

    async def may_repost(self, source: str, target: str) -> bool:
        """Whether everyone who can read `target` can read `source`."""

    async def nudge(self, channel: str, message: Message, note: Note, code: str) -> None:
        """Tell the author alone. The command `show CODE` gives the note again."""

    async def post(self, channel: str, note: Note) -> None: ...
