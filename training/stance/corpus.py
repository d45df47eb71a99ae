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
    "phrasebook": "stock replies written for this project; MIT",
}

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OPINION = re.compile(
    r"\b(?:no|not|nope|yes|yeah|yep|but|right|wrong|true|agree|good|bad|same|work\w*|tried"
    r"|already|actually|exactly|sure|still|think|\w+n'?t)\b",
    re.IGNORECASE,
)


@cache
def forums(split: str = "train", names: tuple[str, ...] = FORUMS) -> list[Pair]:
    files = {name: DATA / "stance" / name / f"{split}.jsonl.gz" for name in names}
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


def unlabelled(count: int) -> list[Pair]:
    """Chat replies whose opening hints at an opinion. The rest are nearly all neutral."""
    known = {pair[:2] for pair in chat.labelled()}
    new = [pair for pair in _open_chat() if pair[:2] not in known]
    return _sample([pair for pair in new if _OPINION.search(own_words(pair.reply)[:40])], count)


def _open_chat() -> list[Pair]:
    return [pair for pair in chat.replies().values() if not _is_held_out(pair)]


def _is_held_out(pair: Pair) -> bool:
    return pair.group[0].isdigit() and zlib.crc32(pair.group.encode()) % 8 == 0


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    return random.Random(0).sample(pairs, min(size, len(pairs)))
