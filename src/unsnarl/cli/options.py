"""Options that several commands share, so that they are spelled and explained alike."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter
from cyclopts.validators import Number

from unsnarl.cli import completers
from unsnarl.errors import UsageError

# In the order in which every command's help shows them.
WRITING, READING, MODELS, SPELLING, ROUTING, STORE, RUNNING = map(
    Group.create_ordered,
    ("Writing", "Reading", "Models", "Spelling", "Routing", "Store", "Running"),
)

#: A path that stays a string, since it may be a URL. `Path` makes the shell offer files for it.
if TYPE_CHECKING:
    Location = str
else:
    Location = str | Path


def option(metavar: str | None, help: str, **details: Any) -> Parameter:
    """A flag has no `metavar`."""
    return Parameter(metavar=metavar, help=help, **details)


def inputs_of(help: str, name: str = "INPUT", **details: Any) -> Parameter:
    return Parameter(name=name, help=f"{help} - is standard input.", allow_config=False, **details)


def output_of(help: str, metavar: str = "PATH", **details: Any) -> Parameter:
    names = ["--output", "-o"]
    return option(metavar, help, name=names, group=WRITING, allow_config=False, **details)


def _task(_: type, tokens: Any) -> str:
    """A task answers to the name of its command too."""
    name: str = tokens[0].value
    return {"segment": "segments", "route": "routing"}.get(name, name)


EXPORTS = "Exports: files, folders or zips."
TASK_NAME = Parameter(converter=_task, completer=completers.tasks)

Inputs = Annotated[list[Location], inputs_of(EXPORTS, required=True)]
Task = Annotated[str, TASK_NAME, option(None, "normalize, threads, segments, stance or routing.")]
Output = Annotated[
    Location,
    output_of(
        "The extension picks the format: .html, .jsonl, .csv, .tsv, .parquet, .md or .convokit. "
        "- is JSON Lines on standard output.",
        show_default=lambda path: "standard output" if path == "-" else path,
    ),
]
Per = Annotated[
    Literal["message", "conversation"],
    option("WHAT", "What each record is.", group=WRITING, show_default=True),
]
Db = Annotated[
    Location | None,
    option(
        "URL",
        "The store: a SQLite file, or postgresql://USER@HOST/DATABASE. By default, a file in "
        "your data folder.",
        group=STORE,
    ),
]
Unit = Annotated[
    Literal["paragraph", "section", "topic"] | None,
    option(
        "UNIT",
        "What a segment is: by default a paragraph in text, and a topic in talk.",
        group=MODELS,
    ),
]
Granularity = Annotated[
    Literal["coarse", "medium", "fine"] | float | None,
    option(
        "LEVEL",
        "How many segments: coarse, medium, fine, or a number, where above 1 gives more.",
        show_choices=False,
    ),
]
Confidence = Annotated[
    float | None,
    option(
        "SCORE",
        "Give the stance as unsure when its best score is below this. By default, 0.8.",
        validator=Number(gt=0, lte=1),
    ),
]
Model = Annotated[
    list[Location] | None,
    option(
        "NAME|DIR",
        "A bundled model, or a folder written by train. May be repeated, once for each task.",
        group=MODELS,
    ),
]
Live = Annotated[
    bool, option(None, "Decide each message as it arrives, with no look-ahead.", group=MODELS)
]
Lang = Annotated[
    str | None,
    option("CODE", "The language of the text, such as de, in place of a guess.", group=READING),
]
Timezone = Annotated[
    str | None,
    option(
        "ZONE",
        "The zone of times that name none, such as Europe/Berlin.",
        completer=completers.zones,
        group=READING,
    ),
]
DayFirst = Annotated[
    bool | None,
    option(None, "How to read a date such as 03/04/2024.", negative="--month-first", group=READING),
]
History = Annotated[
    list[Location] | None,
    option("EXPORT", "An earlier export to learn the channels from. May be repeated."),
]
Descriptions = Annotated[
    Path | None,
    option(
        "FILE", "Channels' descriptions and keywords in YAML or JSON, or Slack's channels.json."
    ),
]
Workers = Annotated[
    int | None,
    option(
        "N",
        "At most this many worker processes. By default, as many as help.",
        validator=Number(gte=1),
        group=RUNNING,
    ),
]


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options. `keywords` are those that were given, under their names in Python."""

    def keywords(self) -> dict[str, Any]:
        defaults = asdict(type(self)())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}


def keywords(*groups: Options, **others: Any) -> dict[str, Any]:
    merged = {name: value for group in groups for name, value in group.keywords().items()}
    return merged | {name: value for name, value in others.items() if value is not None}


@Parameter(name="*", group=READING)
@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    format: Annotated[
        str | None,
        option("NAME", "The input's format, if the guess is wrong.", completer=completers.formats),
    ] = None
    encoding: Annotated[str | None, option("NAME", "The text encoding, such as cp1251.")] = None
    timezone: Timezone = None
    day_first: DayFirst = None
    columns: Annotated[
        str | None, option("PAIRS", "A table's columns, such as text=body,author=user.")
    ] = None
    channels: Annotated[
        list[str], option("NAME", "Keep this channel only. May be repeated.", name="--channel")
    ] = field(default_factory=list)
    since: Annotated[
        str | None,
        option("WHEN", "Keep what was said from then on: a date, a time, or such as last-month."),
    ] = None
    until: Annotated[str | None, option("WHEN", "Keep what was said before then.")] = None
    include_system: Annotated[bool, option(None, "Keep joins, pins and the like.")] = False
    include_private: Annotated[
        bool, option(None, "Keep a workspace's private channels and direct messages.")
    ] = False
    strict: Annotated[bool, option(None, "Stop at a damaged record, and skip none.")] = False

    def keywords(self) -> dict[str, Any]:
        if not self.columns:
            return super().keywords()
        pairs = [pair.partition("=") for pair in self.columns.split(",")]
        if not all(ours.strip() and theirs.strip() for ours, _, theirs in pairs):
            raise UsageError("--columns takes pairs such as text=body,author=user.")
        columns = {ours.strip(): theirs.strip() for ours, _, theirs in pairs}
        return super().keywords() | {"columns": columns}


@Parameter(name="*", group=MODELS)
@dataclass(frozen=True, kw_only=True)
class Models(Options):
    model: Model = None
    method: Annotated[
        str | None,
        option(
            "NAME",
            "A published method in place of the default, such as elsner or wmd.",
            completer=completers.methods,
        ),
    ] = None
    encoder: Annotated[
        Location | None,
        option(
            "NAME|DIR",
            "A transformer, on the Hugging Face hub or in a folder, in place of the bundled one.",
        ),
    ] = None


@Parameter(name="*", group=SPELLING)
@dataclass(frozen=True, kw_only=True)
class Pairs(Options):
    dictionary: Annotated[
        list[Path],
        option(
            "FILE", "Each line is a word to keep, or a word, a tab and its form. May be repeated."
        ),
    ] = field(default_factory=list)
    constrained: Annotated[bool, option(None, "With --method jin: use no outside pairs.")] = False


@Parameter(name="*", group=SPELLING)
@dataclass(frozen=True, kw_only=True)
class Spelling(Pairs):
    keep: Annotated[
        list[str],
        option("WORDS", "Words never to edit, with commas between them. May be repeated."),
    ] = field(default_factory=list)


@Parameter(name="*", group=ROUTING)
@dataclass(frozen=True, kw_only=True)
class Routing(Options):
    history: History = None
    learn: Annotated[
        bool,
        option(
            None,
            "Learn from each message of the input after it is scored. With no --history, it "
            "always does.",
        ),
    ] = False
    budget: Annotated[
        float | None,
        option(
            "SHARE",
            "The share of rightly placed openers that may get a suggestion. By default, 0.01.",
        ),
    ] = None
    descriptions: Descriptions = None


@Parameter(name="*", group=WRITING)
@dataclass(frozen=True, kw_only=True)
class Sizes(Options):
    max_size: Annotated[int | None, option("N", "No segment or chunk is larger than this.")] = None
    min_size: Annotated[int | None, option("N", "Nor smaller than this, where possible.")] = None
    size_unit: Annotated[
        Literal["characters", "sentences", "tokens"] | None,
        option(
            "UNIT",
            "What sizes count: characters by default, sentences, or tokens.",
            show_choices=False,
        ),
    ] = None
    tokenizer: Annotated[
        Location | None,
        option(
            "NAME|FILE",
            "Count this tokenizer's tokens: a name on the Hugging Face hub, or a tokenizer.json.",
        ),
    ] = None


@Parameter(name="*", group=WRITING)
@dataclass(frozen=True, kw_only=True)
class Privacy(Options):
    pseudonymize: Annotated[
        bool, option(None, "Replace names, ids, e-mail addresses and phone numbers.")
    ] = False
    key: Annotated[
        Path | None, option("FILE", "A key file, to get the same pseudonyms in every run.")
    ] = None


@Parameter(name="*", group=RUNNING)
@dataclass(frozen=True, kw_only=True)
class Cluster(Options):
    scheduler: Annotated[
        str | None, option("ADDRESS", "A Dask scheduler, whose workers then do the work.")
    ] = None
    checkpoints: Annotated[
        Location | None,
        option(
            "DIR",
            "With --scheduler: a folder or URL for finished partitions, from which a run resumes. "
            "By default, in your cache folder.",
        ),
    ] = None
