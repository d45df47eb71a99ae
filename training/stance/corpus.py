"""The labelled pairs, and the unlabelled ones on which the teacher passes on what it knows."""

import random
import re
import zlib
from functools import cache

from training import DATA
from training.stance import chat
from unsnarl.analyses.stance.pairs import Pair
from unsnarl.analyses.stance.voice import own_words
from unsnarl.tasks import Source
from unsnarl.tasks.stance import sets

#: Rumours and edited claims are left out: their labels do not concern what the parent says.
FORUMS = ("debagreement", "iac", "goemotions")
CREDITS = {f"{name} train, and dev for calibration": sets.CREDITS[name] for name in FORUMS} | {
    "ubuntu-irc train": "links by Kummerfeld et al. 2019, CC BY 4.0; stance model-labelled",
    "gitter raw (Appium, Docker, Gitter)": "Shi et al. 2021, MIT; stance model-labelled",
    "phrasebook": "stock replies written for this project",
}

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OPINION = re.compile(
    r"\b(?:no|not|nope|yes|yeah|yep|but|right|wrong|true|agree|good|bad|same|work\w*|tried"
    r"|already|actually|exactly|sure|still|think|\w+n'?t)\b",
    re.IGNORECASE,
)


@cache
def forums(split: str = "train") -> list[Pair]:
    files = {name: DATA / "stance" / name / f"{split}.jsonl.gz" for name in FORUMS}
    return [
        p for name, file in files.items() for p in sets.labelled_pairs(file, Source(file), name)
    ]


def chat_labels(held_out: bool = False) -> list[Pair]:
    """One Ubuntu log in eight is held out, for calibration."""
    return [pair for pair in chat.labelled() if _is_held_out(pair) == held_out]


def parents() -> list[str]:
    some_chat = _sample(_open_chat(), 12_000)
    said = [own_words(pair.parent) for pair in [*some_chat, *_sample(forums(), 3000)]]
    # One sentence alone is what a parent looks like in most group chat.
    return said + [_SENTENCE_END.split(parent)[-1] for parent in said[-3000:]]


def unlabelled() -> list[Pair]:
    """Real chat, mostly where it takes a side, and forum text cut up and paired in new ways."""
    opinions = [pair for pair in _open_chat() if _OPINION.search(pair.reply[:70])]
    debates = [pair for pair in forums() if pair.parent]
    later = [
        Pair(pair.parent, sentence, source="sentences")
        for pair in debates
        for sentence in _SENTENCE_END.split(own_words(pair.reply, pair.parent))[1:]
        if 15 < len(sentence) < 160
    ]
    alone = [
        Pair("", sentence, source="alone")
        for pair in debates
        for text in (pair.parent, pair.reply)
        for sentence in _SENTENCE_END.split(own_words(text))[:3]
        if 12 < len(sentence) < 130
    ]
    swapped = [Pair(pair.reply, pair.parent, source="swapped") for pair in debates]
    return [
        *dict.fromkeys([*_sample(opinions, 22_000), *_sample(_open_chat(), 10_000)]),
        *_sample(alone, 22_000),
        *_sample(later, 12_000),
        *_sample(swapped, 9000),
    ]


def _open_chat() -> list[Pair]:
    return [pair for pair in chat.replies().values() if not _is_held_out(pair)]


def _is_held_out(pair: Pair) -> bool:
    return pair.group[0].isdigit() and zlib.crc32(pair.group.encode()) % 8 == 0


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    return random.Random(0).sample(pairs, min(size, len(pairs)))
