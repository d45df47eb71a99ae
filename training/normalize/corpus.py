"""Unlabelled English, by kind: training splits only."""

from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from training.credits import credited
from training.encoder.corpus import chat_lines, field_values, lines, units
from unsnarl.analyses.normalize.spans import split

CREDITS = credited(
    *("ubuntu-irc train", "gitter raw (Appium, Docker, Gitter)", "reddit100 train"),
    *("debagreement train", "iac train", "goemotions train"),
    *("en_wiki_paragraphs and en_wiki_sections train", "dlg_tiage train", "wordfreq"),
    "TweetEval emoji train and validation, sentiment validation",
    *("SCOWL", "emnlp_dict", "shorthand.txt"),
)
#: One text in this many is kept out of the counts, to make examples from.
SPARE_EVERY = 8

Texts = list[list[str]]


class Corpus(NamedTuple):
    edited: Texts
    posts: Texts
    tweets: Texts
    technical: Texts


def read() -> tuple[Corpus, Corpus]:
    """The texts to count, and the spare ones."""
    tweet_files = ("emoji_train", "emoji_val", "sentiment_val")
    replies = (
        field_values(f"stance/{name}", "reply") for name in ("debagreement", "iac", "goemotions")
    )
    kinds = [
        _tokens(chain(units("en_wiki_paragraphs"), units("en_wiki_sections"))),
        _tokens(chain(field_values("routing/reddit100", "text"), *replies, units("dlg_tiage"))),
        _tokens(
            chain(*(lines(f"normalize/unlabelled/{name}_text.txt.gz") for name in tweet_files))
        ),
        _tokens(
            chain(
                chat_lines("ubuntu-irc/train.tar.xz", ".raw.txt"),
                chat_lines("gitter/raw.tar.xz", ".txt"),
            )
        ),
    ]
    counted = ([text for at, text in enumerate(kind) if at % SPARE_EVERY] for kind in kinds)
    return Corpus(*counted), Corpus(*(kind[::SPARE_EVERY] for kind in kinds))


def _tokens(texts: Iterable[str]) -> Texts:
    shared: dict[str, str] = {}
    return [[shared.setdefault(t, t) for t in split(text)] for text in dict.fromkeys(texts)]
