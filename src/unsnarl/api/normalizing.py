"""Normalising noisy text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count, tee
from os import PathLike
from typing import Any, Self, Unpack, overload

from unsnarl import formats
from unsnarl.analyses.normalize.posts import Tokenized
from unsnarl.api import tables
from unsnarl.api.analysis import AnalysisOptions, analyze
from unsnarl.api.reading import read
from unsnarl.formats.token_lists import read_token_lists
from unsnarl.loading import Plan
from unsnarl.models import BUNDLED
from unsnarl.text.language import language_code
from unsnarl.types import Analyzed, Edit, Message, Normalized, Receipt

_Export = PathLike[str] | Iterable[PathLike[str]] | Iterable[Message] | Iterable[Mapping[str, Any]]


class NormalizedText(str):
    """A text in standard spelling, with the edits that made it from the original."""

    edits: list[Edit]

    @classmethod
    def of(cls, result: Analyzed) -> Self:
        found = result.get(Normalized)
        text = cls(found.normalized)
        text.edits = found.edits
        return text


@overload
def normalize(text: str, **options: Unpack[AnalysisOptions]) -> NormalizedText: ...
@overload
def normalize[Table: tables.Table](text: Table, **options: Unpack[AnalysisOptions]) -> Table: ...
@overload
def normalize(text: list[str], **options: Unpack[AnalysisOptions]) -> list[NormalizedText]: ...
@overload
def normalize(text: _Export, **options: Unpack[AnalysisOptions]) -> Iterator[Analyzed]: ...
def normalize(text: Any, **options: Unpack[AnalysisOptions]) -> Any:
    """Put a text, a list of texts or whole chat into standard spelling.

    A string is always text here, so give an export's path as a `Path`.

    >>> normalize("c u tmrw")
    'see you tomorrow'
    >>> [(edit["start"], edit["text"]) for edit in normalize("Thats gr8").edits]
    [(0, "That's"), (6, 'great')]
    """
    if isinstance(text, str):
        return normalize([text], **options)[0]
    # A column of a table has `tolist`.
    texts = text.tolist() if hasattr(text, "tolist") else text
    if isinstance(texts, Sequence) and all(isinstance(each, str) for each in texts):
        messages = [Message(id=str(number), text=each) for number, each in enumerate(texts, 1)]
        return list(map(NormalizedText.of, analyze(messages, ["normalize"], **options)))
    return analyze(texts, ["normalize"], **options)


def normalize_tokens(
    posts: Iterable[Sequence[str]], **options: Unpack[AnalysisOptions]
) -> Iterator[list[str]]:
    """One form for each token of each post, in the convention of the model's data set.

    >>> list(normalize_tokens([["im", "gonna", "sleep", "lol"]]))
    [["i'm", 'going to', 'sleep', 'lol']]
    """
    given, fed = tee(map(Tokenized.of, posts))
    for message, result in zip(given, analyze(fed, ["normalize"], **options), strict=True):
        yield message.output(result.get(Normalized).edits)


def normalize_token_file(
    source: str, reading: formats.ReadOptions, receipt: Receipt, **options: Any
) -> Iterator[dict[str, Any]]:
    """Each line of `{"input": [tokens]}`, with its `output`."""
    records, again = tee(read_token_lists(source, formats.Reading(reading, receipt)))
    forms = normalize_tokens((each["input"] for each in again), receipt=receipt, **options)
    return (record | {"output": form} for record, form in zip(records, forms, strict=True))


def normalize_lines(
    batches: Iterable[list[str]], *, keep_ends: bool, receipt: Receipt, **options: Any
) -> Iterator[list[Analyzed]]:
    """Each line is a message. Nothing looks ahead, so a file gives the same result as a pipe."""
    privacy = {name: options.pop(name) for name in ("pseudonymize", "key") if name in options}
    plan, numbers = Plan(["normalize"], live=True, **options), map(str, count(1))
    receipt.models.update(plan.describe())

    def as_messages(lines: list[str]) -> list[Message]:
        receipt.messages += len(lines)
        texts = lines if keep_ends else (t.removesuffix("\n").removesuffix("\r") for t in lines)
        return [Message(id=next(numbers), text=text) for text in texts]

    messages: Iterator[list[Message]] = map(as_messages, batches)
    if privacy:
        masked = read(chain.from_iterable(messages), receipt=receipt, **privacy)
        messages = ([message] for message in masked)
    return map(plan.pipeline().feed, messages)


def has_model(lang: str) -> bool:
    return (BUNDLED / language_code(lang)).is_dir()
