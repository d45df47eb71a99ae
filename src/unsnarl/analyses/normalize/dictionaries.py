"""Reads a user's dictionary: words to keep, and what other words stand for."""

import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from unsnarl.analyses.normalize.spelling import lowered
from unsnarl.errors import InputError

_COUNTED = re.compile(r"\d+\t(.*\|.*)")


def user_words(options: Mapping[str, Any]) -> dict[str, list[str]]:
    """The entries of the options `dictionary` and `keep`. A word to keep is its own form."""

    def values(name: str) -> list[Any]:
        given = options.get(name, [])
        return [given] if isinstance(given, str | PathLike) else list(given)

    if isinstance(given := options.get("dictionary"), Mapping):
        entries = {lowered(word): [form] for word, form in given.items()}
    else:
        entries = read_dictionary(*values("dictionary"))
    kept = (lowered(word) for words in values("keep") for word in re.split(r"[\s,]+", words))
    return entries | {word: [word] for word in kept if word}


def read_dictionary(*paths: str | PathLike[str]) -> dict[str, list[str]]:
    """Each lower-case word with its forms, best first. A word to keep is its own form.

    A line is `word`, or `variant<TAB>form` (Han's format), or `count<TAB>variant | form | form`
    (Liu's). Empty lines and those that start with `#` are skipped.
    """
    entries: dict[str, list[str]] = {}
    for path in paths:
        for number, line in enumerate(_lines(Path(path)), 1):
            if not line or line.startswith("#"):
                continue
            counted = _COUNTED.fullmatch(line)
            cells = counted[1].split("|") if counted else line.split("\t")
            word, *forms = [cell.strip() for cell in cells if cell.strip()] or [" "]
            if re.search(r"[\s,]", word) or (len(forms) > 1 and not counted):
                raise InputError(
                    f"Cannot read line {number} of the dictionary {path}. Write one word to keep, "
                    "or a word, a tab and its replacement."
                )
            entries.setdefault(lowered(word), []).extend(forms or [lowered(word)])
    return entries


def _lines(path: Path) -> Iterable[str]:
    try:
        content = path.read_bytes()
        wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        return map(str.strip, content.decode("utf-16" if wide else "utf-8-sig").splitlines())
    except OSError as error:
        raise InputError(
            f"Cannot read the dictionary {path}: {error.strerror}. Check the path."
        ) from error
    except UnicodeError as error:
        raise InputError(f"The dictionary {path} is not UTF-8. Save it as UTF-8.") from error
