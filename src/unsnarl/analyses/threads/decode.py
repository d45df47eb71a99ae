"""From probabilities to links. What the platform recorded always wins."""

from collections.abc import Sequence

from msgspec.structs import replace

from unsnarl.analyses.recall import Recall
from unsnarl.types import Link, Message


def choose(ids: Sequence[str], threads: Sequence[str], chances: Sequence[float]) -> Link:
    """Take the likeliest conversation, and then the likeliest parent in it.

    The possible parents come likeliest first; for a new conversation, it is the message itself.
    Three parents at 0.2 each in one conversation outweigh a single one at 0.4 in another.
    """
    totals = dict.fromkeys(threads, 0.0)
    for thread, chance in zip(threads, chances, strict=True):
        totals[thread] += chance
    thread = max(totals, key=totals.__getitem__)
    best = threads.index(thread)
    return Link(ids[best], thread, chances[best], min(totals[thread], 1.0), "inferred")


class Ledger:
    """Settles each link against the platform's record, and remembers it for later replies."""

    def __init__(self) -> None:
        self._threads = Recall[str]()

    def settle(self, message: Message, guess: Link | None) -> Link:
        """The final link of a message. Without a guess, as for a system row, it stands alone."""
        link = self._link(message, guess or _recorded(message.id, message.id))
        self._threads[message.channel, message.id] = link.thread
        return link

    def thread_of(self, channel: str | None, message_id: str) -> str:
        return self._threads.get((channel, message_id)) or message_id

    def _link(self, message: Message, guess: Link) -> Link:
        channel, parent, root = message.channel, message.reply_to, message.root
        if root is None:
            if parent is None:
                return guess
            # Replies to a message that is not in the export still belong together.
            return _recorded(parent, self.thread_of(channel, parent))

        opener = self._threads.get((channel, root))
        thread = self._threads.get((channel, "root", root))
        if thread is None:
            # A root may be a label, or name a message that is absent: then this is the first.
            answered = self._threads.get((channel, parent)) if root == message.id else None
            thread = opener or answered or message.id
            self._threads[channel, "root", root] = thread
        if parent is not None:
            return _recorded(parent, thread)
        if root == message.id:
            return _recorded(root, thread)
        if guess.parent == message.id:
            # Nothing else of the thread is in reach.
            return _recorded(root if opener else thread, thread)
        return Link(guess.parent, thread, guess.parent_score, 1.0, "inferred")


class LinkStitch:
    """A partition may see only the end of a conversation, but its links lead to the rest."""

    def __init__(self) -> None:
        self._ledger = Ledger()

    def __call__(self, message: Message, found: Link, earlier: object) -> Link:
        if found.parent_source == "recorded":
            return self._ledger.settle(message, None)
        if found.parent != message.id:
            found = replace(found, thread=self._ledger.thread_of(message.channel, found.parent))
        return self._ledger.settle(message, found)


def _recorded(parent: str, thread: str) -> Link:
    return Link(parent, thread, 1.0, 1.0, "recorded")
