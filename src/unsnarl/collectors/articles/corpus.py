"""Labels articles, drops the unusable, and writes train, dev and test splits."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from unsnarl.collectors.articles.extraction import labelled
from unsnarl.collectors.articles.sources import Finder
from unsnarl.errors import InputError, OutputError
from unsnarl.formats.writers.atomic import atomic_folder, check_folder
from unsnarl.formats.writers.jsonl import to_json

MIN_SENTENCES = 4
HELD_OUT_SHARE = 0.1
_FILES = {"train.jsonl", "dev.jsonl", "test.jsonl", "sources.jsonl"}

Rows = list[tuple[str, int]]


@dataclass
class Haul:
    #: The number of articles in each split.
    sizes: dict[str, int] = field(default_factory=dict)
    #: Each source that was left out, with the reason.
    skipped: dict[str, str] = field(default_factory=dict)


def collect(
    sources: Sequence[str],
    folder: Path,
    *,
    by_section: bool = False,
    delay: float = 1.0,
    limit: int | None = None,
    language: str | None = None,
) -> Haul:
    """Write the corpus into `folder`, which changes only once all is collected."""
    _check(folder)
    haul, finder = Haul(), Finder(delay)
    kept: dict[bytes, tuple[str, Rows]] = {}
    for source, blocks, fault in (found for each in sources for found in finder.articles(each)):
        rows = labelled(blocks, by_section, language)
        # The same article at two addresses must not land in two splits.
        digest = hashlib.sha256(to_json([text for text, _ in rows[:10]])).digest()
        repeat = f"repeats {kept[digest][0]}" if digest in kept else None
        if fault := fault or _fault(rows) or repeat:
            haul.skipped[source] = fault
            continue
        kept[digest] = source, rows
        if len(kept) == limit:
            break
    if not kept:
        causes = "".join(f" {source}: {why}." for source, why in list(haul.skipped.items())[:3])
        raise InputError(f"No article was found.{causes} Give HTML or Markdown with prose in it.")

    shuffled = [kept[digest] for digest in sorted(kept)]
    size = max(round(HELD_OUT_SHARE * len(kept)), len(kept) >= 3)
    splits = {
        "train": shuffled[2 * size :],
        "dev": shuffled[size : 2 * size],
        "test": shuffled[:size],
    }
    with atomic_folder(folder) as draft, (draft / "sources.jsonl").open("wb") as index:
        for split, articles in splits.items():
            haul.sizes[split] = len(articles)
            if articles:
                lines = (to_json(rows) + b"\n" for _, rows in articles)
                (draft / f"{split}.jsonl").write_bytes(b"".join(lines))
            for line, (source, _) in enumerate(articles, 1):
                index.write(to_json({"split": split, "line": line, "source": source}) + b"\n")
        # A run can take long enough for someone to have saved a file there.
        _check(folder)
    return haul


def _fault(rows: Rows) -> str | None:
    if len(rows) < MIN_SENTENCES:
        return "too little prose"
    return "only one segment" if sum(label for _, label in rows) < 2 else None


def _check(folder: Path) -> None:
    """The folder is replaced whole, so it must hold nothing but an earlier corpus of ours."""
    check_folder(folder)
    names = {path.name for path in folder.iterdir()} if folder.exists() else set()
    if names and not ("sources.jsonl" in names and names <= _FILES):
        raise OutputError(f"{folder} holds other files. Give a new or empty folder.")
