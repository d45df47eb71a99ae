"""JSON as text, before it is parsed: its outline, its depth, and what parsers would refuse."""

import re
from itertools import accumulate, islice
from typing import NamedTuple

from unsnarl.formats import limits

_OUTLINE_EVENTS = 3000
_LINES_TRIED = 20
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_HALF_EMOJI = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][\da-f]{2}", re.IGNORECASE)
# A quote after a letter closes a key, so this never matches inside a string.
_NOT_A_NUMBER = re.compile(r'(\w": ?)(?:NaN|-?Infinity)')
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))


class Sketch(NamedTuple):
    """What the start of a file shows."""

    #: The paths in its first values, such as `messages.item.id`.
    paths: frozenset[str]
    #: Whether it has one object a line.
    is_lines: bool


def sketch(head: str) -> Sketch:
    r"""Look at the start of a file, which may end anywhere or not be JSON at all.

    >>> sketch('damaged\n{"a": [1]}') == Sketch(frozenset({"a", "a.item"}), is_lines=True)
    True
    """
    lines = re.split("[\r\n]+", head.lstrip(), maxsplit=_LINES_TRIED)[:_LINES_TRIED]
    objects = [line for line in lines if line.startswith("{") and line.rstrip().endswith("}")]
    paths, state = _paths(head)
    if state != "invalid":
        return Sketch(paths, lines[0] in objects and _paths(lines[0])[1] == "whole")
    # One damaged line must not hide what the others are.
    sound = [found for found, state in map(_paths, objects) if state == "whole"]
    if not sound or lines[0].rstrip().endswith(("[", "{")):
        return Sketch(paths, lines[0] in objects)
    return Sketch(paths.union(*sound), is_lines=True)


def _paths(text: str) -> tuple[frozenset[str], str]:
    """The paths in the first values, and whether those are `whole`, `cut` short or `invalid`."""
    if not text.lstrip().startswith(("{", "[")):
        return frozenset(), "invalid"
    import ijson

    paths, state = set(), "whole"
    events = ijson.parse(mend(text).encode(errors="replace"), multiple_values=True, buf_size=256)
    try:
        for path, event, key in islice(events, _OUTLINE_EVENTS):
            paths.add(f"{path}.{key}".removeprefix(".") if event == "map_key" else path)
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        state = "cut" if is_cut_short(error) else "invalid"
    return frozenset(paths - {""}), state


def is_cut_short(error: Exception) -> bool:
    return "premature EOF" in str(error) or "Incomplete" in str(error)


def mend(text: str) -> str:
    """Replace what is not JSON but is often written: half an emoji in a preview, and NaN."""
    if _SURROGATE.search(text):
        text = _HALF_EMOJI.sub(lambda found: found[1] or "\ufffd", text)
    return _NOT_A_NUMBER.sub(r"\1null", text) if "NaN" in text or "Infinity" in text else text


class Depth:
    """Follows how deeply JSON is nested, before a parser spends memory on it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._depth = 0
        self._in_string = 0

    def follow(self, data: bytes) -> None:
        unescaped = data.replace(b"\\\\", b"").replace(b'\\"', b"") if b"\\" in data else data
        parts = unescaped.translate(_STEPS, _NOT_STRUCTURE).replace(b'""', b"").split(b'"')
        steps = memoryview(b"".join(parts[self._in_string :: 2])).cast("b")
        if max(accumulate(steps, initial=self._depth)) > limits.DEPTH:
            raise limits.exceeded(self._name, f"JSON is nested more than {limits.DEPTH} deep")
        self._depth += sum(steps)
        self._in_string = (self._in_string + len(parts) - 1) % 2
