"""JSON and JSON Lines of any size, one record at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate
from typing import IO, Any, TypeVar

import msgspec

from unsnarl.errors import InputError
from unsnarl.formats import limits
from unsnarl.formats.base import DamagedError, Reading, Record, truncated
from unsnarl.formats.files import File

_T = TypeVar("_T")
Built = Record | Iterable[Record] | None
#: Mends a block of an exporter's invalid JSON. Blocks end after a line or a comma.
Repair = Callable[[str], str]
Rows = Iterator[tuple[int, Any]]

#: The key under which `arrays` says which array it has come to.
PATH = "."

_BLOCK = 1 << 16
_SCALARS = {"string", "number", "boolean", "null"}
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# Platforms cut previews in the middle of an emoji, and Python writes NaN. Parsers refuse both.
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][\da-f]{2}", re.IGNORECASE)
_NOT_A_NUMBER = re.compile(r'("(?:[^"\\]|\\.)*+"?)|-?Infinity|NaN')
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_decode = msgspec.json.Decoder().decode


def loads(text: str, name: str = "A JSON value") -> Any:
    """One JSON value."""
    if len(text) > 2 * limits.DEPTH and text.count("[") + text.count("{") > limits.DEPTH:
        _Depth(name).follow(text.encode(errors="replace"))
    try:
        return _decode(text)
    except ValueError:
        mended = _NOT_A_NUMBER.sub(lambda found: found[1] or "null", _mend_emoji(text))
    try:
        return _decode(mended.strip("\ufeff\x1a\x1e\0"))
    except (ValueError, RecursionError) as error:
        raise DamagedError(
            "not valid JSON", str(error).removeprefix("JSON is malformed: ")
        ) from None


def typed(shape: type[_T], build: Callable[[_T], Built]) -> Callable[[Any], Built]:
    """Have each record checked against `shape` before `build` sees it."""
    return lambda raw: build(msgspec.convert(raw, shape, strict=False))


def is_lines(file: File) -> bool:
    """Whether a file has one JSON object a line."""
    lines = [line.strip() for line in file.head.lstrip().split("\n", 20)[:20]]
    if lines[0].startswith("[") or lines[0] == "{":
        return False
    return any(line.startswith("{") and line.endswith("}") for line in lines) or (
        lines[0].startswith("{") and not any(lines[1:])
    )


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
    return reading.each(file.name, rows, build, "line" if is_lines(file) else "record")


def shaped_like(file: File, keys: str, *places: str) -> bool:
    """Whether the objects at one of some paths (empty for the top) have all of `keys`."""
    return any(
        all(f"{place}.{key}".lstrip(".") in file.outline for key in keys.split())
        for place in places
    )


def values(file: File, reading: Reading) -> Rows:
    """The values of JSON Lines, of a JSON array, or of objects that follow one another."""
    if is_lines(file):
        return line_values(file.lines(reading.encoding_of(file)), file.name, reading)
    return items(
        file, "item" if file.head.lstrip().startswith("[") else "", reading.encoding_of(file)
    )


def line_values(lines: Iterable[str], name: str, reading: Reading) -> Rows:
    """The values of JSON Lines. `lines` ends in an empty one if the last line was finished."""
    damaged: tuple[str, DamagedError] | None = None
    for number, line in enumerate(lines, 1):
        if damaged:
            reading.skip(*damaged)
            damaged = None
        if line and not line.isspace() and line != "\x1a":
            try:
                yield number, loads(line, name)
            except DamagedError as error:
                damaged = f"{name}, line {number}", error
    if damaged:
        raise truncated(name)


def items(file: File, path: str = "item", encoding: str | None = None, start: str = "") -> Rows:
    """The values at one path of a document, numbered. All before the character `start` is cut."""
    import ijson

    with _document(file, encoding, None, start) as data:
        yield from enumerate(ijson.items(data, path, use_float=True, multiple_values=True), 1)


def load(file: File) -> Any:
    """A whole document that is small enough to hold."""
    documents = [value for _, value in items(file, "")]
    return documents[0]


def listed(file: File, shape: type[_T], rows: Rows) -> list[_T]:
    """One of an export's lists, such as its members. Messages cannot be read right without it."""
    try:
        return [msgspec.convert(row, shape, strict=False) for _, row in rows]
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
) -> Iterator["_Checked"]:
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
        said = error.args[0]
        cause, *near = (said.decode(errors="replace") if isinstance(said, bytes) else said).split(
            "\n"
        )
        if "EOF" in cause or "Incomplete" in cause:
            raise truncated(file.name) from None
        where = f" near {near[0].strip()!r}" if near else ""
        raise InputError(
            f"{file.name} is not valid JSON{where} ({cause.rstrip('.')}). "
            "Mend it or export it again."
        ) from None


class _Checked:
    """Text as the parser reads it: mended, within the limits, in UTF-8."""

    def __init__(self, text: IO[str], name: str, repair: Repair | None) -> None:
        self._text, self._name, self._repair = text, name, repair
        self._depth = _Depth(name)
        self._rest = ""

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        block = self._next_block()
        if self._repair:
            block = self._repair(block)
        data = _mend_emoji(block).encode(errors="replace")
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


class _Depth:
    """Follows how deeply JSON is nested, before a parser spends memory on it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._depth = 0
        self._in_string = 0

    def follow(self, data: bytes) -> None:
        unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
        parts = unescaped.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        steps = memoryview(b"".join(parts[self._in_string :: 2])).cast("b")
        depths = list(accumulate(steps, initial=self._depth))
        if max(depths) > limits.DEPTH:
            raise limits.exceeded(self._name, f"JSON is nested more than {limits.DEPTH} deep")
        self._depth, self._in_string = depths[-1], (self._in_string + len(parts) - 1) % 2


def _mend_emoji(text: str) -> str:
    if not _SURROGATE.search(text):
        return text
    return _HALF_EMOJI.sub(lambda found: found[1] or "\ufffd", text)
