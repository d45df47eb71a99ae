"""From a file of any kind to a file of its segments."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from unsnarl.api import plain
from unsnarl.api.reading import Options, read
from unsnarl.api.segmenting import Segmenter, read_text
from unsnarl.errors import InputError, UsageError
from unsnarl.formats import UnrecognizedError
from unsnarl.formats.sentences import read_sentences, to_line
from unsnarl.formats.writers import chapters
from unsnarl.output import is_json_lines, write, write_lines, write_records, write_text
from unsnarl.types import Message, Receipt

_RECORDS = (".jsonl", ".ndjson", ".csv", ".tsv")
_CAPTIONS = {"vtt", "srt"}
_CHAPTERS = {".txt": chapters.listing, ".md": chapters.transcript, ".vtt": chapters.track}


@dataclass(frozen=True)
class Job:
    segmenter: Segmenter
    #: A path, or `-` for JSON Lines on standard output. None prints what a person would read.
    output: str | None
    receipt: Receipt
    #: Results pass through this, so that their progress can be shown.
    watch: Callable[[Iterable[Any]], Iterable[Any]]

    def cut(self, sources: Sequence[str], options: Options, *, titled: bool) -> None:
        """Text, captions or chat. In Markdown, `titled` gives each segment a heading."""
        with ExitStack() as stack:
            sources = plain.rereadable(sources, stack)
            text = read_text(sources[0], options, self.receipt) if len(sources) == 1 else None
            if text is None:
                self._cut_talk(read(sources, receipt=self.receipt, **options))
            else:
                self._cut_text(text, titled)

    def label(self, source: str, options: Options) -> None:
        """Lines of sentences that are already split."""
        how = plain.options_for_text("--sentences takes each line as it is", options)
        if not is_json_lines(self._target):
            raise UsageError("--sentences writes JSON Lines. Name a .jsonl file, or give -o -.")
        documents = ([text for text, _ in rows] for _, rows in read_sentences(source, how.encoding))
        written, labelled = tee(documents)
        lines = map(to_line, written, self.segmenter.label_all(labelled))
        write_lines(self.watch(lines), self._target)

    @property
    def _target(self) -> str:
        return self.output or "-"

    def _cut_text(self, text: str, titled: bool) -> None:
        kind, segments = self._kind(".txt", ".md"), self.watch(self.segmenter.segments(text))
        if kind == ".md" and titled:
            write_text(chapters.titled(list(segments)), self._target)
        elif kind:
            write_text(chapters.paragraphs(self.segmenter.split_text(text)), self._target)
        else:
            write_records(map(asdict, segments), self._target)

    def _cut_talk(self, messages: Iterable[Message]) -> None:
        # The formats are known once the first message has come.
        try:
            messages = chain(list(islice(messages, 1)), messages)
        except UnrecognizedError as error:
            raise InputError(f"{error} Plain text is cut one file at a time.") from None
        if not _CAPTIONS.issuperset(", ".join(self.receipt.sources.values()).split(", ")):
            write(self.watch(self.segmenter.messages(messages)), self._target, receipt=self.receipt)
        elif kind := self._kind(*_CHAPTERS):
            write_text(_CHAPTERS[kind](self.segmenter.chapters(messages)), self._target)
        else:
            write_records(map(asdict, self.segmenter.chapters(messages)), self._target)

    def _kind(self, *for_people: str) -> str | None:
        """Which kind of text to write, or None for records."""
        suffix = for_people[0] if self.output is None else Path(self.output).suffix.lower()
        if self.output != "-" and suffix not in (*_RECORDS, *for_people):
            raise UsageError(
                f"These segments cannot be written to {self.output}. "
                f"End it in one of {', '.join([*for_people, *_RECORDS])}."
            )
        return suffix if suffix in for_people else None
