"""Cutting text, captions and chat into paragraphs, sections and topics."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import accumulate, batched
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast, overload

from unsnarl.analyses.segments.labeller import Cutting, Granularity
from unsnarl.analyses.segments.passage import Sentence, Unit
from unsnarl.analyses.segments.prose import stretches
from unsnarl.analyses.segments.topics import TopicFinder
from unsnarl.api import tables
from unsnarl.api.plain import text_lines
from unsnarl.api.reading import Chat, Options, PathLike, read
from unsnarl.errors import UsageError
from unsnarl.formats import plain
from unsnarl.insights.titles import passage_title
from unsnarl.loading import Plan
from unsnarl.notebook import Listing, previewed
from unsnarl.text.sizes import Limits, SizeUnit
from unsnarl.types import Analyzed, Chapter, Message, Receipt, Segment

_MARKDOWN = (".md", ".markdown")
_SHOWN = ("unit", "granularity", "threshold", "max_size", "min_size", "size_unit")
_DOCUMENTS_AT_ONCE = 32


class SegmentOptions(TypedDict, total=False):
    """Each is the command line's option of the same name."""

    #: By default, a paragraph in text and a topic in captions and chat.
    unit: Unit | None
    threshold: float | None
    granularity: Granularity | None
    min_size: int | None
    max_size: int | None
    size_unit: SizeUnit | None
    tokenizer: str | None
    lang: str | None
    model: str | Path | None
    method: str | None
    encoder: str | None
    workers: int | None
    scheduler: str | None
    checkpoints: str | Path | None


class Segmenter:
    """A model with its options, loaded once for any number of inputs."""

    def __init__(self, **options: Unpack[SegmentOptions]) -> None:
        if unknown := options.keys() - SegmentOptions.__annotations__.keys():
            raise TypeError(f"there is no option {min(unknown)!r}")
        limits = Limits(
            options.get("min_size"),
            options.get("max_size"),
            options.get("size_unit"),
            options.get("tokenizer"),
        )
        self._prose = Cutting(
            options.get("unit") or "paragraph",
            options.get("threshold"),
            options.get("granularity"),
            limits,
        )
        self._talk = replace(self._prose, unit=options.get("unit") or "topic")
        self._language = options.get("lang")
        self._flags = [
            f"--{k.replace('_', '-')} {v}" for k, v in options.items() if v and k in _SHOWN
        ]
        self._plan = Plan(
            ["segments"],
            model=options.get("model"),
            method=options.get("method"),
            encoder=options.get("encoder"),
            alone=True,
            workers=options.get("workers"),
            scheduler=options.get("scheduler"),
            checkpoints=options.get("checkpoints"),
        )
        method, setup = self._plan.steps["segments"]
        self._labeller = cast(TopicFinder, method.start(setup)).labeller

    def describe(self) -> dict[str, str]:
        """The model and its options, for a receipt."""
        return {"segments": " ".join([self._plan.describe()["segments"], *self._flags])}

    def segments(self, text: str) -> Iterator[Segment]:
        """Stretches of a text that rejoin to it exactly. A blank text has none."""
        return self._segments(text, self._prose)

    def split_text(self, text: str) -> list[str]:
        """Only the segments' texts, which saves finding their titles."""
        found = stretches(text, self._labeller, self._prose, self._language)
        return [text[pieces[0].start : pieces[-1].stop] for pieces, _ in found]

    def labels(self, sentences: Iterable[str]) -> list[int]:
        """For sentences or turns that are already split: 1 for each that opens a segment."""
        return next(self.label_all([sentences]))

    def label_all(self, documents: Iterable[Iterable[str]]) -> Iterator[list[int]]:
        """The `labels` of each document. Many short ones go faster this way."""
        stream = ([Sentence(text) for text in sentences] for sentences in documents)
        for some in batched(stream, _DOCUMENTS_AT_ONCE):
            yield from self._labeller.labels(some, self._prose)

    def messages(self, messages: Iterable[Message]) -> Iterator[Analyzed]:
        """Read each channel, and each recorded thread, as one transcript."""
        self._labeller.rule(self._talk.unit)
        if self._talk.limits:
            # Where a cap falls depends on every cut before it, so there is no starting midway.
            return self._plan.pipeline(cutting=self._talk).run(messages)
        return self._plan.run(messages, cutting=self._talk)

    def chapters(self, captions: Iterable[Message]) -> Iterator[Chapter]:
        """From captions as `read` gives them. Each chapter ends where the next begins."""
        recordings = defaultdict[str | None, list[Message]](list)
        for cue in captions:
            if "start" not in cue.meta or "end" not in cue.meta:
                raise UsageError("Chapters are made from captions. Give a .vtt or .srt file.")
            recordings[cue.channel].append(cue)
        for name, cues in recordings.items():
            # Nameless cues are fragments of sentences, so they run on.
            lines = [f"{c.author}: {c.text}\n" if c.author else f"{c.text} " for c in cues]
            offsets = [0, *accumulate(map(len, lines))]
            for found in self._segments("".join(lines), self._talk):
                start, end = (_time(cues, offsets, at) for at in (found.start, found.end))
                yield Chapter(
                    start, max(start, end), found.title, found.score, found.text.strip(), name
                )

    def _segments(self, text: str, cutting: Cutting) -> Iterator[Segment]:
        for pieces, score in stretches(text, self._labeller, cutting, self._language):
            start, end = pieces[0].start, pieces[-1].stop
            yield Segment(start, end, passage_title(text, pieces), score, text[start:end])


def _time(cues: Sequence[Message], offsets: Sequence[int], offset: int) -> float:
    """Inside a cue, time is taken to pass evenly."""
    at = min(bisect_right(offsets, offset), len(cues)) - 1
    start, end = float(cues[at].meta["start"]), float(cues[at].meta["end"])
    return round(
        start + (end - start) * (offset - offsets[at]) / (offsets[at + 1] - offsets[at]), 3
    )


def read_text(path: PathLike, options: Options, receipt: Receipt | None = None) -> str | None:
    """A file of plain text or Markdown, with its line ends as they are. None for an export."""
    if Path(path).suffix.lower() in _MARKDOWN and not options.get("format"):
        options = options | {"format": plain.NAME}
    with ExitStack() as stack:
        lines = text_lines([os.fspath(path)], options, receipt, stack)
        return None if lines is None else "".join(line for batch in lines for line in batch)


@overload
def segment(source: PathLike, **options: Unpack[SegmentOptions]) -> list[Segment]: ...  # type: ignore[overload-overlap]
@overload
def segment[Table: tables.Table](source: Table, **options: Unpack[SegmentOptions]) -> Table: ...
@overload
def segment(source: Chat, **options: Unpack[SegmentOptions]) -> Iterator[Analyzed]: ...
@previewed
def segment(source: Any, **options: Unpack[SegmentOptions]) -> Any:
    """Cut a text, or the text file at a `Path`, into segments; or give each message its `segment`.

    >>> [each.text for each in segment("Boil the water. Add the tea.", max_size=20)]
    ['Boil the water. ', 'Add the tea.']
    """
    segmenter = Segmenter(**options)
    if tables.is_table(source):
        return tables.annotate(source, segmenter.messages, {}, None)
    text = read_text(source, {}) if isinstance(source, os.PathLike) else source
    if isinstance(text, str):
        return Listing(segmenter.segments(text))
    return segmenter.messages(read(source))


def chapters(captions: Chat, **options: Unpack[SegmentOptions]) -> list[Chapter]:
    """Titled chapters, with their times, from a .vtt or .srt file."""
    return Listing(Segmenter(**options).chapters(read(captions)))
