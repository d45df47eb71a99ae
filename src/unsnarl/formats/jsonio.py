"""JSON and JSON Lines of any size, one record at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Annotated, Any

import msgspec

from unsnarl.errors import InputError
from unsnarl.formats import limits
from unsnarl.formats.base import DamagedError, Reading, Record, truncated
from unsnarl.formats.files import File
from unsnarl.formats.json_text import Depth, is_cut_short, mend

Built = Record | Iterable[Record] | None
#: Mends a block of an exporter's invalid JSON. Blocks end after a line or a comma.
Repair = Callable[[str], str]
Id = Annotated[str, msgspec.Meta(min_length=1)]
Rows = Iterator[tuple[int, Any]]

#: The key under which `arrays` says which array it has come to.
PATH = "."

_BLOCK = 1 << 16
_SCALARS = {"string", "number", "boolean", "null"}
_decode = msgspec.json.Decoder().decode


def loads(text: str, name: str = "A JSON value") -> Any:
    """One JSON value."""
    if len(text) > 2 * limits.DEPTH and text.count("[") + text.count("{") > limits.DEPTH:
        Depth(name).follow(text.encode(errors="replace"))
    try:
        return _decode(text)
    except ValueError:
        # Editors and shells leave these between records.
        mended = mend(text).strip("\ufeff\x1a\x1e\0, \r\n")
    try:
        return _decode(mended)
    except ValueError as error:
        raise DamagedError(
            "not valid JSON", str(error).removeprefix("JSON is malformed: ")
        ) from None


def typed[T](shape: type[T], build: Callable[[T], Built]) -> Callable[[Any], Built]:
    """Have each record checked against `shape` before `build` sees it."""
    return lambda raw: build(shaped(raw, shape))


def shaped[T](raw: Any, shape: type[T]) -> T:
    """A JSON value as `shape`. Null means absent, wherever it stands."""
    try:
        return msgspec.convert(raw, shape, strict=False)
    except msgspec.ValidationError:
        return msgspec.convert(_without_nulls(raw), shape, strict=False)


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_without_nulls(each) for each in value if each is not None]
    return value


def read_values(
    file: File,
    reading: Reading,
    build: Callable[[Any], Built],
    split: Callable[[Any], Iterable[Any]] | None = None,
) -> Iterator[Record]:
    """Build records from a file's `values`. `split` finds the records in one that has several."""
    rows = values(file, reading)
    if split:
        rows = ((number, part) for number, value in rows for part in split(value))
    return reading.each(file.name, rows, build, "line" if file.is_json_lines else "record")


def shaped_like(file: File, keys: str, *places: str) -> bool:
    """Whether the objects at one of some paths (empty for the top) have all of `keys`."""
    return any(
        all(f"{place}.{key}".lstrip(".") in file.outline for key in keys.split())
        for place in places
    )


def values(file: File, reading: Reading) -> Rows:
    """The values of JSON Lines, of a JSON array, or of objects that follow one another."""
    if file.is_json_lines:
        return line_values(file.lines(reading.encoding_of(file)), file.name, reading)
    return items(
        file, "item" if file.head.lstrip().startswith("[") else "", reading.encoding_of(file)
    )


def line_values(lines: Iterable[str], name: str, reading: Reading) -> Rows:
    """The values of JSON Lines. `lines` ends in an empty one if the last line was finished."""
    damaged: tuple[str, DamagedError] | None = None
    line = ""
    for number, line in enumerate(lines, 1):
        if damaged:
            reading.skip(*damaged)
            damaged = None
        if line and not line.isspace() and line != "\x1a":
            try:
                yield number, loads(line, name)
            except DamagedError as error:
                damaged = f"{name}, line {number}", error
    if damaged and line.startswith("{") and (line[-1] != "}" or "truncated" in str(damaged[1])):
        raise truncated(name)
    if damaged:
        reading.skip(*damaged)


def items(file: File, path: str = "item", encoding: str | None = None, start: str = "") -> Rows:
    """The values at one path of a document, numbered. All before the character `start` is cut."""
    import ijson

    with _document(file, encoding, None, start) as data:
        yield from enumerate(ijson.items(data, path, use_float=True, multiple_values=True), 1)


def load(file: File) -> Any:
    """A whole document that is small enough to hold."""
    documents = [value for _, value in items(file, "")]
    return documents[0]


def listed[T](file: File, shape: type[T], rows: Rows) -> list[T]:
    """One of an export's lists, such as its members. Messages cannot be read right without it."""
    try:
        return [shaped(row, shape) for _, row in rows]
    except msgspec.ValidationError as error:
        raise InputError(f"{file.name} is damaged: {error}. Export it again.") from None


def arrays(
    file: File, paths: Iterable[str], needs: str = "", repair: Repair | None = None
) -> Iterator[tuple[dict[str, Any], Rows]]:
    """The arrays at some paths of a document: the plain values beside each, and its items.

    Exporters write a chat's name before its messages. If the value `needs` has not come by then,
    a tool has reordered the keys, and the document is read twice.
    """
    wanted = set(paths)
    complete: list[dict[str, Any]] = []
    for index, (fields, rows) in enumerate(_arrays(file, wanted, repair)):
        if needs and needs not in fields:
            complete = complete or [each for each, _ in _arrays(file, wanted, repair)]
        yield (complete[index] | fields if complete else fields), rows


def _arrays(
    file: File, paths: set[str], repair: Repair | None
) -> Iterator[tuple[dict[str, Any], Rows]]:
    import ijson

    def rows(path: str) -> Rows:
        # The sentinel stops at the array's end without a line of Python for each event.
        with _explained(file):
            yield from enumerate(ijson.items(inside, f"{path}.item"), 1)

    owners = {path.rpartition(".")[0] for path in paths}
    owner = ""
    fields: dict[str, Any] = {}
    with _document(file, None, repair) as data:
        events = ijson.parse(data, use_float=True, multiple_values=True)
        for path, event, value in events:
            if event == "start_map" and path in owners:
                owner, fields = f"{path}." if path else "", {}
            elif event in _SCALARS and path.startswith(owner):
                fields[path.removeprefix(owner)] = value
            elif event == "start_array" and path in paths:
                inside = iter(events.__next__, (path, "end_array", None))
                fields[PATH] = path
                yield fields, rows(path)
                for _ in inside:
                    pass


@contextmanager
def _document(
    file: File, encoding: str | None, repair: Repair | None, start: str = ""
) -> Iterator[_Checked]:
    with file.text(encoding) as text, _explained(file):
        while start and text.read(1) not in (start, ""):
            pass
        yield _Checked(text, file.name, repair)


@contextmanager
def _explained(file: File) -> Iterator[None]:
    import ijson

    try:
        yield
    except ijson.JSONError as error:
        if is_cut_short(error):
            raise truncated(file.name) from None
        said = error.args[0]
        said = said.decode(errors="replace") if isinstance(said, bytes) else str(said)
        cause, *near = said.split("\n")
        where = f" near {near[0].strip()!r}" if near else ""
        raise InputError(
            f"{file.name} is not valid JSON{where} ({cause.rstrip('.')}). "
            "Mend it or export it again."
        ) from None


class _Checked:
    """Text as the parser reads it: mended, within the limits, in UTF-8."""

    def __init__(self, text: IO[str], name: str, repair: Repair | None) -> None:
        self._text, self._name, self._repair = text, name, repair
        self._depth = Depth(name)
        self._rest = ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        block = self._next_block()
        if self._repair:
            block = self._repair(block)
        data = mend(block).encode(errors="replace")
        self._depth.follow(data)
        return data

    def _next_block(self) -> str:
        block, self._rest = self._rest, ""
        while more := self._text.read(max(_BLOCK, len(block))):
            block += more
            if end := block.rfind("\n") + 1 or block.rfind(",") + 1:
                block, self._rest = block[:end], block[end:]
                break
            if len(block) > limits.LINE:
                raise limits.exceeded(self._name, f"a value has over {limits.LINE:,} characters")
        return block.removeprefix("\ufeff")
