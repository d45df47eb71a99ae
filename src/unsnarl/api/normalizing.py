"""Normalising noisy text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee
from os import PathLike
from typing import Any, Self, TypeVar, Unpack, overload

from unsnarl.analyses.normalize.posts import Tokenized
from unsnarl.api import tables
from unsnarl.api.analysis import AnalysisOptions, analyze
from unsnarl.types import Analyzed, Edit, Message, Normalized

_Table = TypeVar("_Table", bound=tables.Table)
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
def normalize(text: _Table, **options: Unpack[AnalysisOptions]) -> _Table: ...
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
