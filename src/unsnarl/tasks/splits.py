"""Sets that are laid out as `NAME/train.jsonl.gz`, `NAME/dev.jsonl.gz` and so on."""

import re
from pathlib import Path

from unsnarl.errors import InputError

_SPLIT = re.compile(r"(train|dev|test)\.[a-z]+(?:\.(?:gz|xz|zst|bz2))?")


def set_name(file: Path) -> str:
    return file.resolve().parent.name if _SPLIT.fullmatch(file.name) else file.name


class Splits:
    """Those in a set's folder, or in a folder of sets. It is false if there are none."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, dict[str, Path]] = {}
        for file in sorted([*path.glob("*"), *path.glob("*/*")]):
            if (named := _SPLIT.fullmatch(file.name)) and file.is_file():
                self._files.setdefault(named[1], {})[set_name(file)] = file

    def __bool__(self) -> bool:
        return bool(self._files)

    def files(self, split: str) -> dict[str, Path]:
        """By the name of their set."""
        if split not in self._files:
            raise InputError(
                f"{self._path} has no {split} split. "
                f"Choose one with --split: {', '.join(sorted(self._files))}."
            )
        return self._files[split]

    @property
    def measured(self) -> str:
        """The split to measure on when none is named."""
        return "dev" if "dev" in self._files else "test"

    def can_hold_out_dev(self, trained_on: str) -> bool:
        return trained_on != "dev" and "dev" in self._files
