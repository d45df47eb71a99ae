"""How results show themselves in a notebook and at a prompt."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import wraps
from html import escape
from typing import Any, cast

_FIRST_ROWS, _MOST_ROWS = 10, 100
_CELL_LENGTH, _REPR_LENGTH = 400, 60
# Without these classes, Jupyter typesets whatever stands between two dollar signs.
_OPENING = '<table class="tex2jax_ignore mathjax_ignore">'
_STYLE = "text-align:left;vertical-align:top"


class Shown:
    """Gives a result a short `repr` and a table, both made from its `_cells_`."""

    __slots__ = ()

    def _cells_(self) -> dict[str, Any]:
        """What a reader wants to see first. A cell that is None is left out."""
        raise NotImplementedError

    def __repr__(self) -> str:
        shown = (
            f"{name}={_text(value, _REPR_LENGTH)!r}"
            if isinstance(value, str | datetime | timedelta)
            else f"{name}={round(value, 2) if isinstance(value, float) else value!r}"
            for name, value in self._cells_().items()
            if value is not None
        )
        return f"<{type(self).__name__} {' '.join(shown)}>"

    def _repr_html_(self) -> str:
        return table([self])


class Listing[T](list[T]):
    """A list that a notebook shows as a table."""

    def _repr_html_(self) -> str:
        return table(self)


class Results[T](Iterator[T]):
    """An iterator whose start a notebook shows as a table. Showing it uses nothing up."""

    def __init__(self, results: Iterator[T]) -> None:
        self._rest, self._seen = results, deque[T]()
        self._failure: BaseException | None = None

    def __next__(self) -> T:
        if self._seen:
            return self._seen.popleft()
        if self._failure:
            raise self._failure
        return next(self._rest)

    def close(self) -> None:
        """Stop early, and release files and processes at once."""
        self._seen.clear()
        self._rest = iter(())

    def __repr__(self) -> str:
        return "<Results: loop over them once, or keep them with list()>"

    def _repr_html_(self) -> str:
        try:
            while len(self._seen) <= _FIRST_ROWS and not self._failure:
                self._seen.append(next(self._rest))
        except StopIteration:
            return table(list(self._seen))
        except BaseException as failure:
            # A generator that has failed looks finished, and a later loop would end too soon.
            self._failure = failure
        if self._failure:
            raise self._failure
        caption = f"The first {_FIRST_ROWS}. Loop over these results for all of them."
        return table(list(self._seen)[:_FIRST_ROWS], caption)


def previewed[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Wraps the iterator that a function returns in `Results`."""

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        results = function(*args, **kwargs)
        # To look ahead in a live feed would be to wait for it.
        if isinstance(results, Iterator) and not kwargs.get("live"):
            return cast(T, Results(results))
        return results

    return wrapper


def table(results: Sequence[Any], caption: str = "") -> str:
    """A row for each result or dictionary, and a column for each cell that any of them fills."""
    rows = [each if isinstance(each, Mapping) else each._cells_() for each in results[:_MOST_ROWS]]
    every = dict.fromkeys(name for row in rows for name in row)
    names = [name for name in every if any(row.get(name) is not None for row in rows)]
    if len(results) > len(rows):
        caption = f"{caption} The first {len(rows)} of {len(results):,}.".strip()
    cells = ([row.get(name) for name in names] for row in rows)
    return grid(names, cells, caption or ("" if rows else "No results."))


def grid(headings: Sequence[str], rows: Iterable[Sequence[Any]], caption: str = "") -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        return f"<tr>{''.join(_element(tag, cell) for cell in cells)}</tr>"

    title = _element("caption", caption) if caption else ""
    head = f"<thead>{line('th', headings)}</thead>" if headings else ""
    return (
        f"{_OPENING}{title}{head}<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )


def _element(tag: str, value: Any) -> str:
    style = f"{_STYLE};white-space:{'nowrap' if isinstance(value, datetime) else 'pre-wrap'}"
    return f'<{tag} style="{style}">{escape(_text(value, _CELL_LENGTH))}</{tag}>'


def _text(value: Any, length: int) -> str:
    match value:
        case None:
            text = ""
        case float():
            text = f"{value:.2f}"
        case datetime():
            text = f"{value:%Y-%m-%d %H:%M %Z}"
        case list() | tuple():
            text = ", ".join(_text(each, length) for each in value)
        case dict():
            text = ", ".join(f"{key} {_text(each, length)}" for key, each in value.items())
        case _:
            # A notebook is saved as UTF-8, which has no place for half of a surrogate pair.
            text = str(value).encode(errors="replace").decode()
    return text if len(text) <= length else f"{text[: length - 1]}…"
