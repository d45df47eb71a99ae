"""Saving messages and results."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from unsnarl import output
from unsnarl.text.sizes import Limits
from unsnarl.types import Analyzed, Message, Receipt


def write(
    results: Iterable[Analyzed | Message],
    path: str | Path,
    *,
    per: output.Per = "message",
    receipt: Receipt | None = None,
    **sizes: Any,
) -> None:
    """Save in the format that the extension names; `.html` is the report.

    `max_size`, `min_size`, `size_unit` and `tokenizer` cut conversations into chunks.
    A failure leaves whatever was at `path` as it was.
    """
    wrapped = (Analyzed(entry) if isinstance(entry, Message) else entry for entry in results)
    output.write(wrapped, path, per=per, receipt=receipt, limits=Limits(**sizes))
