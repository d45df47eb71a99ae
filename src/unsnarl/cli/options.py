"""Options that several commands share, so that they are spelled and explained alike."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter, validators

from unsnarl.errors import UsageError

_READING, _MODELS, _SPELLING, _WRITING = map(
    Group.create_ordered, ("Reading", "Models", "Spelling", "Writing")
)

Inputs = Annotated[
    list[str],
    Parameter(
        name="INPUT",
        help="Exports: files, folders or zips. - is standard input.",
        required=True,
    ),
]
Output = Annotated[
    str,
    Parameter(
        name=["--output", "-o"],
        help="The extension picks the format: .html, .jsonl, .csv, .tsv, .parquet, .md or "
        ".convokit. - is JSON Lines on standard output.",
        show_default=True,
        group=_WRITING,
    ),
]
Per = Annotated[
    Literal["message", "conversation"],
    Parameter(help="Write one record for each message or conversation.", group=_WRITING),
]
Unit = Annotated[
    Literal["paragraph", "section", "topic"] | None,
    Parameter(help="What a segment is. By default, a paragraph in text and a topic in talk."),
]
Live = Annotated[
    bool, Parameter(help="Decide each message as it arrives, with no look-ahead.", group=_MODELS)
]
Lang = Annotated[
    str | None,
    Parameter(help="The language of the text, such as de, in place of a guess.", group=_MODELS),
]
Workers = Annotated[
    int | None,
    Parameter(
        help="Use at most this many cores. By default all, if the input is large enough.",
        validator=validators.Number(gte=1),
        group=_MODELS,
    ),
]
Scheduler = Annotated[
    str | None,
    Parameter(help="The address of a Dask scheduler, whose workers do the work.", group=_MODELS),
]


@Parameter(name="*", group=_READING)
@dataclass(frozen=True, kw_only=True)
class Reading:
    format: str | None = None
    """The input's format, if the guess is wrong."""
    encoding: str | None = None
    """The text encoding, such as cp1251."""
    timezone: str | None = None
    """The zone of times that name none, such as Europe/Berlin."""
    day_first: Annotated[bool | None, Parameter(negative="--month-first")] = None
    """How to read a date such as 03/04/2024."""
    columns: str | None = None
    """A table's columns, such as text=body,author=user."""
    channel: list[str] = field(default_factory=list)
    """Keep this channel only. May be repeated."""
    since: str | None = None
    """Keep what was said from this date or time on."""
    until: str | None = None
    """Keep what was said before this date or time."""
    include_system: bool = False
    """Keep joins, pins and the like."""
    include_private: bool = False
    """Keep a workspace's private channels and direct messages."""
    strict: bool = False
    """Stop at a damaged record instead of skipping it."""

    def options(self) -> dict[str, Any]:
        options = asdict(self)
        pairs = [pair.partition("=") for pair in self.columns.split(",")] if self.columns else []
        if not all(ours.strip() and theirs.strip() for ours, _, theirs in pairs):
            raise UsageError("--columns takes pairs such as text=body,author=user.")
        options["columns"] = {ours.strip(): theirs.strip() for ours, _, theirs in pairs}
        options["channels"] = options.pop("channel")
        return options


@Parameter(name="*", group=_MODELS)
@dataclass(frozen=True, kw_only=True)
class Models:
    model: str | None = None
    """A bundled model's name, or a folder written by train."""
    method: str | None = None
    """A published method in place of the default, such as elsner or wmd."""
    encoder: str | None = None
    """A transformer, on the Hugging Face hub or in a folder, in place of the bundled encoder."""

    def options(self) -> dict[str, Any]:
        return asdict(self)


@Parameter(name="*", group=_SPELLING)
@dataclass(frozen=True, kw_only=True)
class Spelling:
    keep: list[str] = field(default_factory=list)
    """Words that normalize must never edit, with commas between them. May be repeated."""
    dictionary: list[str] = field(default_factory=list)
    """A file with a word to keep, or a word, a tab and its form, on each line. May be repeated."""
    constrained: bool = False
    """With --method jin: use no outside pairs."""

    def options(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


@Parameter(name="*", group=_WRITING)
@dataclass(frozen=True, kw_only=True)
class Sizes:
    max_size: int | None = None
    """No segment or chunk is larger than this."""
    min_size: int | None = None
    """Nor smaller than this, where that is possible."""
    size_unit: Literal["characters", "sentences", "tokens"] | None = None
    """What sizes count; by default, characters."""
    tokenizer: str | None = None
    """Count this tokenizer's tokens: a name on the Hugging Face hub, or a tokenizer.json."""


@Parameter(name="*", group=_WRITING)
@dataclass(frozen=True, kw_only=True)
class Privacy:
    pseudonymize: bool = False
    """Replace names, ids, e-mail addresses and phone numbers."""
    key: Path | None = None
    """A key file, to get the same pseudonyms in every run."""

    def options(self) -> dict[str, Any]:
        return asdict(self)
