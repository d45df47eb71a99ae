"""Posts that are already in tokens: JSON records with a list of strings under `input`."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from unsnarl.errors import InputError
from unsnarl.formats import jsonio
from unsnarl.formats.base import Reading
from unsnarl.formats.files import list_files

_SHAPE = 'Write each line as {"input": ["c", "u"]}.'


class _Strict(Reading):
    """No record is ever skipped, since the answers are matched to them by their place."""

    def skip(self, position: str, error: Exception) -> None:
        raise InputError(f"{position}: {error}. {_SHAPE}")


def read_token_lists(source: str | Path, reading: Reading) -> Iterator[dict[str, Any]]:
    with ExitStack() as stack:
        files, is_folder = list_files(source, reading.options.encoding, stack)
        if is_folder:
            raise InputError(f"{source} is a folder or an archive. Give one file. {_SHAPE}")
        (file,) = files
        reading.receipt.sources[file.name] = "tokens"
        strict = _Strict(reading.options, reading.receipt)
        for number, record in jsonio.values(file, strict) if file.head.strip() else ():
            tokens = record.get("input") if isinstance(record, dict) else None
            if not isinstance(tokens, list) or not all(isinstance(each, str) for each in tokens):
                raise InputError(f"{file.name}, record {number}: no list of tokens. {_SHAPE}")
            reading.receipt.messages += 1
            yield record
