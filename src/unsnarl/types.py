"""Messages, and the annotations that analyses add to them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, Literal, TypedDict

import msgspec
from msgspec.structs import asdict

from unsnarl.notebook import Shown, grid, table


class Message(
    msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, repr_omit_defaults=True
):
    """One message, as the platform recorded it. Nothing that is inferred is stored here."""

    id: str
    channel: str | None = None
    #: In UTC, with its zone set.
    time: datetime | None = None
    author: str | None = None
    text: str
    #: The message that this one answers. It may be absent from the export.
    reply_to: str | None = None
    #: The thread or topic it was posted in: the opening message's id, or any label.
    root: str | None = None
    #: A join, a pin or the like.
    system: bool = False
    author_id: str | None = None
    bot: bool = False
    url: str | None = None
    #: Emoji, or its short name, to the number of people who reacted with it.
    reactions: dict[str, int] = {}
    #: File names only.
    attachments: tuple[str, ...] = ()
    meta: dict[str, Any] = {}

    @property
    def person(self) -> str | None:
        """What tells people apart: the platform's id where there is one, or else the name."""
        return self.author_id or self.author

    def _cells_(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("id", "channel", "time", "author", "text")}

    def _repr_html_(self) -> str:
        return table([self])


class Annotation(msgspec.Struct, frozen=True):
    """What one analysis says about one message. Its fields are the keys added to the output."""


def annotation_types() -> dict[str, type[Annotation]]:
    """Those that are defined so far, by name. Of two namesakes, the earlier counts."""
    return {kind.__name__: kind for kind in reversed(Annotation.__subclasses__())}


class Link(Annotation, frozen=True):
    """Where a message stands in its conversation."""

    #: The message it answers; its own id when it starts a conversation.
    parent: str
    #: The conversation, normally named by the id of its first message.
    thread: str
    #: The probability that `parent` is right.
    parent_score: float
    #: The probability that it is in the right conversation, even if it answers another message.
    thread_score: float
    parent_source: Literal["recorded", "inferred", "corrected"]


class Edit(TypedDict):
    """Replaces `text[start:end]` of a message, counted in characters."""

    start: int
    end: int
    text: str
    #: The probability that the replacement is right.
    score: float


class Normalized(Annotation, frozen=True):
    """A message in standard spelling."""

    normalized: str
    #: In order, and never overlapping. Applied to the text, they give `normalized`.
    edits: list[Edit]


class Precedent(msgspec.Struct, frozen=True):
    """An earlier message that resembles a later one."""

    id: str
    channel: str
    #: Its start.
    text: str


class Reason(msgspec.Struct, frozen=True):
    """What points to a channel: the message's own words, and earlier messages there."""

    words: tuple[str, ...]
    messages: tuple[Precedent, ...]


LeftAlone = Literal[
    "reply",
    "too little history",
    "new channel",
    "too many channels",
    "fits",
    "catch-all",
    "unsure",
    "generic",
]


class Route(Annotation, frozen=True):
    """Which channel a message belongs in."""

    #: The probability of every known channel, from the text, the time and the history alone.
    channel_scores: dict[str, float]
    #: A better channel, if the author should be told of one.
    suggest: str | None = None
    suggest_reason: Reason | None = None
    #: Why nothing is suggested.
    left_alone: LeftAlone | None = None


class Stance(Annotation, frozen=True):
    """The side that a reply takes on its parent. Both fields are None for deleted text."""

    stance: Literal["attack", "support", "neutral", "unsure"] | None
    #: The probabilities of attack, support and neutral.
    stance_scores: dict[str, float] | None


class Topic(Annotation, frozen=True):
    """Which stretch of its conversation a message is in."""

    #: The segment, named by the id of its first message.
    segment: str
    #: The strength of the case that a new segment begins here, from 0 to 1.
    segment_score: float


class Segment(Shown, msgspec.Struct, frozen=True):
    """A stretch of a text: `text` is all of it from `start` to `end`."""

    start: int
    end: int
    title: str
    #: The strength of the case for cutting at `start`, from 0 to 1.
    score: float
    text: str

    def _cells_(self) -> dict[str, Any]:
        return asdict(self)


class Chapter(Shown, msgspec.Struct, frozen=True):
    """A stretch of a recording, from `start` to `end` in seconds."""

    start: float
    end: float
    title: str
    score: float
    text: str
    #: The name of its file of captions.
    recording: str | None

    def _cells_(self) -> dict[str, Any]:
        start, end = (timedelta(seconds=round(time)) for time in (self.start, self.end))
        return asdict(self) | {"start": start, "end": end}


_DECISIONS = ("normalized", "parent", "thread", "segment", "stance", "suggest")


def first_of[A: Annotation](kind: type[A], annotations: Iterable[Annotation]) -> A | None:
    for annotation in annotations:
        if isinstance(annotation, kind):
            return annotation
    return None


class Analyzed(Shown, msgspec.Struct, frozen=True):
    """A message with its annotations. The fields of both can be read from it directly.

    >>> result = Analyzed(Message(id="2", text="yes"), (Link("1", "1", 0.8, 0.9, "inferred"),))
    >>> result.text, result.parent, result.get(Link).thread
    ('yes', '1', '1')
    """

    message: Message
    annotations: tuple[Annotation, ...] = ()

    def get[A: Annotation](self, kind: type[A]) -> A:
        """The annotation of one type. Raises `KeyError` if its analysis was not run."""
        if (annotation := first_of(kind, self.annotations)) is None:
            raise KeyError(kind.__name__)
        return annotation

    def to_dict(self) -> dict[str, Any]:
        """One line of JSON Lines output: absent fields are left out, and the time is a string."""
        record: dict[str, Any] = msgspec.to_builtins(self.message)
        for annotation in self.annotations:
            record.update(asdict(annotation))
        return record

    def _cells_(self) -> dict[str, Any]:
        """The decisions, without their scores."""
        cells = self.message._cells_() | {name: getattr(self, name, None) for name in _DECISIONS}
        return cells | {"normalized": None} if cells["normalized"] == cells["text"] else cells

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):
            for part in (self.message, *self.annotations):
                if hasattr(part, name):
                    return getattr(part, name)
        raise AttributeError(f"this message has no {name!r}; was its analysis run?")


class Receipt(msgspec.Struct, repr_omit_defaults=True):
    """The account of a run: where every record went, what was guessed, which models were used."""

    #: File, folder or zip name to the format it was read as.
    sources: dict[str, str] = {}
    messages: int = 0
    #: System rows found, whether or not they were included.
    system: int = 0
    repeats: int = 0
    #: How many rows there are to go through, set before the first one where that is known.
    total: int = 0
    #: Reason to count, for records that an option or a default left out: private, filtered.
    left_out: dict[str, int] = {}
    #: Reason to count, for damaged records.
    skipped: dict[str, int] = {}
    #: The positions of the first few damaged records, each with its reason.
    skipped_at: list[str] = []
    #: Each guess, with the option that overrides it.
    guesses: list[str] = []
    #: Anything else worth knowing, such as threads that were not exported.
    notes: list[str] = []
    #: Task to the model used for it, with the options that change its results.
    models: dict[str, str] = {}

    def lines(self) -> list[tuple[str, str]]:
        """The account as a person reads it: each line with its heading."""
        counts = {
            "message": self.messages,
            "system row": self.system,
            "repeat": self.repeats,
            "skipped row": sum(self.skipped.values()),
        }
        found = ", ".join(f"{n:,} {what}{'s' * (n != 1)}" for what, n in counts.items())
        sections = {
            "Read": [f"{source} as {kind}" for source, kind in self.sources.items()],
            "Found": [found] if any(counts.values()) else [],
            "Left out": [f"{count:,}: {reason}" for reason, count in self.left_out.items()],
            "Skipped": [f"{count:,}: {reason}" for reason, count in self.skipped.items()],
            "  at": self.skipped_at,
            "Guessed": self.guesses,
            "Note": self.notes,
            "Model": [f"{task}: {model}" for task, model in self.models.items()],
        }
        return [(heading, line) for heading, lines in sections.items() for line in lines]

    def __str__(self) -> str:
        return "\n".join(f"{heading:8} {line}" for heading, line in self.lines())

    def _repr_html_(self) -> str:
        return grid((), self.lines(), "" if self.lines() else "Nothing has been read yet.")
