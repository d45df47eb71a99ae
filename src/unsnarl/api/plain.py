"""Inputs that may be plain text, and not an export."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from unsnarl import formats, registry
from unsnarl.api.reading import Options, read_options
from unsnarl.errors import InputError, UsageError
from unsnarl.formats import plain
from unsnarl.formats.files import expanded
from unsnarl.types import Receipt

# To ignore one of these would give more than was asked for. The rest do no harm.
_FOR_MESSAGES = ("channels", "since", "until", "columns", "pseudonymize", "key")
# Neither a path with folders, a pattern nor standard input.
_WORDS = re.compile(r"\w[^/\\*]*")


def options_for_text(why: str, options: Options) -> formats.ReadOptions:
    for name in _FOR_MESSAGES:
        if options.get(name):
            flag = "channel" if name == "channels" else name
            raise UsageError(f"{why}, and --{flag} applies only to messages. Leave it out.")
    return read_options(options)


def text_lines(
    sources: Sequence[str], options: Any, receipt: Receipt | None, stack: ExitStack
) -> Iterator[list[str]] | None:
    """The lines of one file of plain text, in batches as they arrive. None for exports."""
    if len(sources) != 1:
        return None
    reading = formats.Reading(read_options(options), receipt)
    lines = plain.open_lines(sources[0], [*registry.formats(), *formats.BUILT_IN], reading, stack)
    if lines is not None:
        options_for_text("This input is plain text", options)
    return lines


def rereadable(sources: Sequence[str], stack: ExitStack) -> list[str]:
    """The files that `sources` name, each of which can be opened twice."""
    first, *others = sources
    if not os.path.lexists(first) and (" " in first or others) and _WORDS.fullmatch(first):
        raise InputError(f"There is no file {first!r}. To give the text itself, pipe it in.")
    return [_rereadable(str(path), stack) for source in sources for path in expanded(source)]


def _rereadable(source: str, stack: ExitStack) -> str:
    """A named pipe would be spent by finding out what it holds."""
    if source == "-" or not Path(source).is_fifo():
        return source
    copy = Path(stack.enter_context(TemporaryDirectory(prefix="unsnarl-")), Path(source).name)
    with Path(source).open("rb") as pipe, copy.open("wb") as file:
        shutil.copyfileobj(pipe, file)
    return str(copy)
