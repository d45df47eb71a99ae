"""Reads posts that are labelled token by token: W-NUT's JSON and MultiLexNorm's columns."""

import gzip
import re
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from unsnarl.analyses.normalize.capitals import written_like
from unsnarl.analyses.normalize.posts import Post
from unsnarl.errors import InputError

_WNUT = "labelled for Baldwin et al. (W-NUT 2015); no licence stated, and Twitter's terms apply"
_MULTILEXNORM = {
    "da": "Plank et al.",
    "de": "Sidarenka et al.",
    "en": "Baldwin et al.",
    "es": "Alegria et al.",
    "hr": "Ljubešić et al.",
    "id": "Kurnia and Yulianti",
    "iden": "Barik et al.",
    "it": "van der Goot et al.",
    "ja": "Kajiwara, Kondo et al.",
    "ko": "Kim, Lee and Lee",
    "nl": "Schuur",
    "sl": "Erjavec et al.",
    "sr": "Ljubešić et al.",
    "th": "Limkonchotiwat et al.",
    "tr": "Çolakoğlu et al.",
    "trde": "van der Goot and Çetinoğlu",
    "vi": "Nguyen, Le and Nguyen",
}
_LATER_LANGUAGES = ("id", "ja", "ko", "th", "vi")
_WNUT_SPLITS = {"train_data.json": "train", "test_truth.json": "test"}
_COLUMNS = re.compile(r"(train|dev|test)\.norm(?:\.gz)?")


class Corpus(NamedTuple):
    """One split of one public set."""

    name: str
    split: str
    language: str
    credit: str
    file: Path

    @property
    def title(self) -> str:
        return f"{self.name} {self.split}"

    def read(self) -> list[Post]:
        posts = read_posts(self.file)
        if self.name != "wnut2015":
            return posts
        # Its forms are all in lower case, which says nothing of how they should be written.
        return [Post(tokens, list(map(_in_own_capitals, tokens, forms))) for tokens, forms in posts]


def _in_own_capitals(token: str, form: str | None) -> str | None:
    return token if token.lower() == form else form and written_like(token, form)


class _Aligned(msgspec.Struct):
    input: list[str]
    output: list[str]


def find_corpora(path: Path) -> list[Corpus]:
    found = []
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        language = file.resolve().parent.name
        if file.name in _WNUT_SPLITS:
            found.append(Corpus("wnut2015", _WNUT_SPLITS[file.name], "en", _WNUT, file))
        elif (named := _COLUMNS.fullmatch(file.name)) and language in _MULTILEXNORM:
            collection = (
                "Buaphet et al. (2026); no licence stated"
                if language in _LATER_LANGUAGES
                else "van der Goot et al. (2021); CC BY-SA"
            )
            credit = f"labelled by {_MULTILEXNORM[language]}, collected by {collection}"
            found.append(Corpus(f"multilexnorm {language}", named[1], language, credit, file))
    return found


def holds_tokens(path: Path) -> bool:
    """Whether a file is in one of the two formats, rather than an export with a label field."""
    if ".norm" in path.suffixes:
        return True
    if path.suffix not in (".json", ".jsonl") or not path.is_file():
        return False
    return bool(re.search(r'"input"\s*:\s*\[', _text(path)))


def read_posts(path: Path) -> list[Post]:
    text = _text(path).replace("\r\n", "\n")
    if ".norm" in path.suffixes:
        blocks = (block.strip("\n") for block in text.split("\n\n"))
        tables = ([line.partition("\t") for line in block.split("\n")] for block in blocks if block)
        if "\t" not in text:
            raise InputError(f"{path} has no tabs. Write each line as a token, a tab and its form.")
        return [Post([row[0] for row in rows], [row[2] for row in rows]) for rows in tables]
    try:
        if text.lstrip().startswith("["):
            records = msgspec.json.decode(text, type=list[_Aligned])
        else:
            records = msgspec.json.Decoder(_Aligned).decode_lines(text)
    except msgspec.DecodeError as error:
        raise InputError(
            f'Cannot read {path}: {error}. Each post needs the lists "input" and "output".'
        ) from error
    for number, record in enumerate(records, 1):
        if len(record.input) != len(record.output):
            raise InputError(f"Post {number} of {path} needs one output for each input token.")
    return [Post(record.input, record.output) for record in records]


def _text(path: Path) -> str:
    try:
        content = path.read_bytes()
        return (gzip.decompress(content) if path.suffix == ".gz" else content).decode("utf-8-sig")
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"Cannot read {path}: {error}. Check that it is UTF-8 text.") from error
