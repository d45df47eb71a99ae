"""JSON Lines: one message a line, with the fields of its annotations beside its own."""

import json
from typing import Any

import msgspec

from unsnarl.types import Analyzed


def _simplify(value: Any) -> Any:
    """A NumPy number or array as Python's own, and any other stranger in `meta` as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


_encode = msgspec.json.Encoder(enc_hook=_simplify).encode
# JSON allows these inside a string, but many programs take them for the end of a line.
_LINE_BREAKS = [(char.encode(), b"\\u%04x" % ord(char)) for char in "\x85\u2028\u2029"]


def to_json(value: Any) -> bytes:
    """Valid JSON on one line, in UTF-8."""
    try:
        return _one_line(_encode(value))
    except UnicodeEncodeError:
        return to_ascii_json(value).encode()


def to_plain(value: Any) -> Any:
    """A value in the types that JSON has."""
    return msgspec.to_builtins(value, enc_hook=_simplify, str_keys=True)


def to_ascii_json(value: Any) -> str:
    """Valid JSON in ASCII. It is slower, but its escapes can spell a lone surrogate."""
    plain = to_plain(value)
    try:
        return json.dumps(plain, separators=(",", ":"), allow_nan=False)
    except ValueError:
        return to_ascii_json(json.loads(json.dumps(plain), parse_constant=lambda _: None))


def line(result: Analyzed) -> bytes:
    """The fields of a message and of its annotations, without building a dictionary for them."""
    parts = result.message, *result.annotations
    try:
        fields = [_encode(part)[1:-1] for part in parts]
    except UnicodeEncodeError:
        fields = [to_json(part)[1:-1] for part in parts]
    return _one_line(b"{%b}\n" % b",".join(filter(None, fields)))


def _one_line(encoded: bytes) -> bytes:
    if not encoded.isascii():
        for raw, escaped in _LINE_BREAKS:
            encoded = encoded.replace(raw, escaped)
    return encoded
