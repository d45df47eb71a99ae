"""Analysing chat."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Unpack, cast, overload

from unsnarl import formats, output
from unsnarl.api import tables
from unsnarl.api.reading import Chat, Options, PathLike, read, read_options
from unsnarl.errors import UsageError
from unsnarl.formats.reading import why_outside
from unsnarl.loading import ModelNames, Plan
from unsnarl.notebook import previewed
from unsnarl.types import Analyzed, Receipt

REPORT = "unsnarl-report.html"
SAMPLE = Path(__file__).parent.parent / "demo" / "sample.jsonl"


class AnalysisOptions(Options, total=False):
    #: A bundled model's name, or a folder written by `train`.
    model: ModelNames
    #: A published method to use in place of the default.
    method: str | None
    #: The transformer, on the hub or in a folder, that the model was trained with.
    encoder: str | None
    #: Decide each message as it arrives, with no look-ahead.
    live: bool
    #: Worker processes; 1 keeps to one core. By default, as many as help.
    workers: int | None
    #: The address of a Dask scheduler, whose workers then do the work.
    scheduler: str | None
    #: A folder or fsspec URL for a cluster's finished partitions. By default, the user's cache.
    checkpoints: PathLike | None
    #: The language of the text, as an ISO 639-1 code, in place of a guess for each message.
    lang: str | None
    #: Words that normalize must never edit.
    keep: str | Sequence[str]
    #: Files of words and their forms, or a mapping. They overrule the model.
    dictionary: PathLike | Sequence[PathLike] | Mapping[str, str]
    #: With the method `jin`: use no outside pairs.
    constrained: bool
    #: Above 1, long conversations are cut into more topics; below it, into fewer.
    granularity: float | str | None
    #: Give the stance as `unsure` when its best score is below this.
    threshold: float | None
    #: Chat that routing learns from first. It all counts as past, and no filter applies to it.
    history: Chat | tables.Table | None
    #: Learn from the input too, each message after it is scored. With no history, it always does.
    learn: bool
    #: The share of rightly placed openers that may get a suggestion. By default, 0.01.
    budget: float | None
    #: What each channel is for: a dictionary, or a YAML or JSON file.
    descriptions: PathLike | Mapping[str, Any] | None
    #: Filled in with the account of the run.
    receipt: Receipt | None


@overload
def analyze[Table: tables.Table](
    chat: Table, tasks: Sequence[str] | None = None, **options: Unpack[AnalysisOptions]
) -> Table: ...
@overload
def analyze(
    chat: Chat, tasks: Sequence[str] | None = None, **options: Unpack[AnalysisOptions]
) -> Iterator[Analyzed]: ...
@previewed
def analyze(chat: Any, tasks: Sequence[str] | None = None, **options: Any) -> Any:
    """Run every analysis, or the named ones, and yield each message with its results.

    `chat` is a path, several paths, messages or dictionaries. A pandas or Arrow table comes back
    as a table. `since` and `until` select whole conversations, so no answer loses its question;
    or messages, if none of the tasks finds conversations.
    """
    receipt: Receipt = options.pop("receipt", None) or Receipt()
    reading = cast(Options, {k: options.pop(k) for k in Options.__annotations__ if k in options})
    if any(options.get(name) is not None for name in ("history", "descriptions", "budget")):
        from unsnarl.api.history import take_history

        chat, reading = take_history(chat, reading, options, receipt)
    plan = Plan(tasks, **options)
    receipt.models.update(plan.describe())
    if tables.is_table(chat):
        return tables.annotate(chat, plan.run, reading, receipt)

    dates, undated = read_options(reading), reading | {"since": None, "until": None}
    live = options.get("live")
    if live and chat in ("-", ["-"]) and formats.can_stream(dates):
        if reading.get("pseudonymize") or dates.until:
            raise UsageError(
                "--pseudonymize and --until need the whole input, so they cannot follow a live "
                "feed. Save it to a file first."
            )
        from unsnarl.runners.live import follow

        return follow(plan.pipeline(), formats.stream(dates, receipt))
    messages = read(chat, receipt=receipt, **undated)
    # A caller's iterator may be a feed, where filling a batch would mean waiting.
    is_feed = live and isinstance(chat, Iterator)
    results = plan.pipeline().run(messages, batch_size=1) if is_feed else plan.run(messages)
    if not (dates.since or dates.until):
        return results
    if "threads" not in plan.steps:
        # What was said before the period has still been learned from.
        return _between(results, dates.since, dates.until, receipt)
    from unsnarl.insights import select

    return select(results, dates.since, dates.until, receipt)


def _between(
    results: Iterable[Analyzed], since: datetime | None, until: datetime | None, receipt: Receipt
) -> Iterator[Analyzed]:
    for result in results:
        if not (reason := why_outside(result.message, since, until)):
            yield result
            continue
        receipt.left_out[reason] = receipt.left_out.get(reason, 0) + 1
        # Messages that were given as objects were never counted as found.
        if result.message.system:
            receipt.system = max(receipt.system - 1, 0)
        else:
            receipt.messages = max(receipt.messages - 1, 0)


@overload
def threads[Table: tables.Table](chat: Table, **options: Unpack[AnalysisOptions]) -> Table: ...
@overload
def threads(chat: Chat, **options: Unpack[AnalysisOptions]) -> Iterator[Analyzed]: ...
def threads(chat: Any, **options: Unpack[AnalysisOptions]) -> Any:
    """Find the message that each one answers, and the conversation that it is part of.

    >>> chat = [
    ...     {"id": "1", "author": "ada", "text": "how do I reset my password?"},
    ...     {"id": "2", "author": "bo", "text": "does anyone know why my wifi drops?"},
    ...     {"id": "3", "author": "cy", "text": "@ada run passwd"},
    ... ]
    >>> [message.parent for message in threads(chat)]
    ['1', '2', '1']
    """
    return analyze(chat, ["threads"], **options)


def demo(path: str | Path = REPORT, receipt: Receipt | None = None) -> Path:
    """Write a report on the bundled sample of an invented community's chat."""
    receipt = receipt or Receipt()
    output.write(analyze([SAMPLE], receipt=receipt), path, receipt=receipt)
    return Path(path)
