"""Bytes to text."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from unsnarl.errors import InputError
from unsnarl.formats import limits

UTF8 = "utf-8-sig"
_BLOCK = 1 << 16
_FEW_ACCENTS = 12
_CLEAN = 0.1


def name_encoding(sample: bytes) -> str:
    """The encoding of a file that a person typed or saved."""
    from charset_normalizer import from_bytes

    # Chat is noisy and talks about charsets, so neither noise nor a declaration is evidence.
    matches = from_bytes(sample, threshold=100, preemptive_behaviour=False)
    fitting = {name: match for match in matches for name in match.could_be_from_charset}
    if not matches or "utf_8" in fitting or "ascii" in fitting:
        return UTF8
    best, western = matches[0], fitting.get("cp1252")
    # A few accents fit several Latin code pages about as well, and this one is the commonest.
    few = sum(byte > 127 for byte in sample) < _FEW_ACCENTS and not best.multi_byte_usage
    return "cp1252" if few and western and western.chaos < _CLEAN else best.encoding


@contextmanager
def as_text(data: IO[bytes], name: str, encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
    """Decode a stream, leaving its line ends as they are."""
    try:
        with io.TextIOWrapper(data, encoding, errors, newline="") as text:
            yield text
    except UnicodeError:
        raise undecodable(name, encoding) from None


def undecodable(name: str, encoding: str) -> InputError:
    return InputError(
        f"{name} is not valid {encoding.removesuffix('-sig')} text, or is cut off inside a "
        "character. Name its encoding with --encoding, such as --encoding cp1252."
    )


def split_lines(text: IO[str], name: str) -> Iterator[str]:
    r"""Lines without their ends. As with `str.split`, the last is empty if the text ends in one.

    Only `\n` ends a line: messages hold the other characters that `str.splitlines` breaks on.
    """
    block, rest = text.read(_BLOCK), ""
    end = "\r" if "\r" in block and "\n" not in block else "\n"
    while block:
        *lines, rest = (rest + block).replace("\r\n", "\n").split(end)
        if len(rest) > limits.LINE:
            raise limits.exceeded(name, f"a line has more than {limits.LINE:,} characters")
        yield from lines
        block = text.read(max(_BLOCK, len(rest)))
    yield rest
