"""The text that the encoder is distilled on: training splits only."""

import gzip
import json
import lzma
import random
import re
import tarfile
from collections.abc import Iterator
from typing import Any

import wordfreq

from training import DATA
from training.credits import credited

#: Languages with no running text here are taught from their most frequent words.
WORD_LISTS = {
    "ru": 50_000,
    **dict.fromkeys(["es", "de", "fr", "pt", "uk"], 6000),
    **dict.fromkeys(["it", "nl", "pl", "tr", "id", "ar", "zh", "ja"], 3000),
    **dict.fromkeys(["sv", "cs", "vi", "ko", "hi", "fa", "he", "el", "ro", "fi", "hu"], 1500),
}

CREDITS = credited(
    *("ubuntu-irc train", "gitter raw (Appium, Docker, Gitter)", "reddit100 train"),
    *("TweetEval emoji train", "multilexnorm train"),
    *("debagreement train", "iac train", "goemotions train"),
    "en_wiki_paragraphs and en_wiki_sections train",
    *("dlg_tiage train", "dlg_superdialseg train", "dlg_sgd train", "dlg_ami train"),
    *("ru_wikinews train", "ru_blog train", "wordfreq"),
)

_CHAT_LINE = re.compile(r"^\[[^\]]+\] <[^>]+> (?:\S+[:,] )?(.+)$", re.MULTILINE)


def english() -> list[str]:
    """Chat first, then posts and prose so that other subjects are covered too."""
    sources = [
        (chat_lines("ubuntu-irc/train.tar.xz", ".raw.txt"), 130_000),
        (chat_lines("gitter/raw.tar.xz", ".txt"), 60_000),
        (field_values("routing/reddit100", "text"), 69_000),
        (lines("normalize/unlabelled/emoji_train_text.txt.gz"), 40_000),
        *((field_values(f"stance/{name}", "reply"), 8000) for name in ("debagreement", "iac")),
        (field_values("stance/goemotions", "reply"), 8000),
        *((units(f"en_wiki_{name}"), 45_000) for name in ("paragraphs", "sections")),
        *((units(f"dlg_{name}"), 8000) for name in ("tiage", "superdialseg", "sgd", "ami")),
    ]
    return [text for texts, size in sources for text in _sample(texts, size)]


def other_languages() -> list[str]:
    """Russian prose, posts in other languages, and phrases drawn from word frequencies."""
    rng = random.Random(0)
    texts = []
    for sentence in [*units("ru_wikinews"), *units("ru_blog")]:
        # There is little Russian, and clauses are closer to chat than whole sentences are.
        texts += [sentence, *re.split(r"[,:;—] ", sentence)]
    for language in ("de", "es", "it", "nl", "tr", "id", "da", "hr", "vi", "ja", "ko"):
        with gzip.open(DATA / f"normalize/multilexnorm/{language}/train.norm.gz") as file:
            posts = file.read().decode().split("\n\n")
        texts += _sample((" ".join(re.findall(r"(?m)^[^\t]+", post)) for post in posts), 1500)
    for language, size in WORD_LISTS.items():
        frequency = word_frequencies(language, size)
        words, weights = list(frequency), [share**0.6 for share in frequency.values()]
        drawn = iter(rng.choices(words, weights, k=size * 12))
        texts += [" ".join(next(drawn) for _ in range(rng.randint(2, 8))) for _ in range(size)]
    return _sample(iter(texts), len(texts))


def word_frequencies(language: str, size: int) -> dict[str, float]:
    frequency = wordfreq.get_frequency_dict(language)
    return {word: frequency[word] for word in wordfreq.top_n_list(language, size)}


def _sample(texts: Iterator[str], size: int) -> list[str]:
    distinct = sorted({text.strip()[:300] for text in texts} - {""})
    return random.Random(0).sample(distinct, min(size, len(distinct)))


def chat_lines(archive: str, suffix: str) -> Iterator[str]:
    with tarfile.open(DATA / "threads" / archive) as tar:
        for member in tar:
            if member.name.endswith(suffix) and (file := tar.extractfile(member)):
                yield from _CHAT_LINE.findall(file.read().decode(errors="replace"))


def lines(path: str) -> Iterator[str]:
    opener: Any = lzma.open if path.endswith(".xz") else gzip.open
    with opener(DATA / path, "rt", encoding="utf-8", newline="\n") as file:
        yield from file


def field_values(folder: str, name: str) -> Iterator[str]:
    return (json.loads(line)[name] for line in lines(f"{folder}/train.jsonl.gz"))


def units(name: str) -> Iterator[str]:
    for line in lines(f"segments/{name}/train.jsonl.xz"):
        yield from (text for text, _ in json.loads(line))
