"""Taking identities out of a receipt, which the report embeds."""

import re
from collections import Counter
from collections.abc import Callable
from pathlib import PureWindowsPath

from unsnarl.pseudonyms.words import is_ordinary
from unsnarl.types import Receipt

_EXTENSION = re.compile(r"\.[a-z]{2,7}$")
_INNER_PATH = r"(?P<inner>[/\\][^:]{1,500}?\.\w{2,7}(?=$|[ ,:]))?"
_LISTED_FILE = re.compile(r"(?<=[:,] )(?!input-)[^:,]{1,200}(?=\.[A-Za-z]\w{1,6}(?:$|, | and \d))")


def mask_receipt(receipt: Receipt, mask: Callable[[str], str]) -> None:
    """Files are numbered, since a file may be named after someone whom no message names."""
    numbered: dict[str, str] = {}
    for number, source in enumerate(receipt.sources, 1):
        extension = _EXTENSION.search(source)
        numbered[source] = f"input-{number}{extension[0] if extension else ''}"
    # A Windows path knows both kinds of separator.
    names = {PureWindowsPath(source).name: name for source, name in numbered.items()} | numbered
    longest_first = sorted((name for name in names if len(name) > 1), key=len, reverse=True)
    any_name = "|".join(map(re.escape, longest_first)) or "(?!)"
    files = re.compile(rf"(?<!\w)(?P<name>{any_name})(?!\w){_INNER_PATH}")

    def numbered_file(found: re.Match[str]) -> str:
        # A folder may be called `export`, which is only a word except where a remark starts.
        if found.start() and is_ordinary(found["name"]) and not found["inner"]:
            return found[0]
        return names[found["name"]] + ("/…" if found["inner"] else "")

    def clean(text: str) -> str:
        return mask(_LISTED_FILE.sub("…", files.sub(numbered_file, text)))

    receipt.sources = {numbered[source]: kind for source, kind in receipt.sources.items()}
    for counts in (receipt.left_out, receipt.skipped):
        cleaned: Counter[str] = Counter()
        for reason, count in counts.items():
            cleaned[clean(reason)] += count
        counts.clear()
        counts.update(cleaned)
    for lines in (receipt.skipped_at, receipt.guesses, receipt.notes):
        lines[:] = map(clean, lines)
    receipt.models.update({task: clean(model) for task, model in receipt.models.items()})
