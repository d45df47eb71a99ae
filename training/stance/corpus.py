"""The labelled pairs, and the unlabelled ones on which the teacher passes on what it knows."""

import json
import lzma
import random
import re
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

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
    "dlg_ami train": "AMI meetings, copy by Zhong et al. 2021; text only",
    "phrasebook": "stock replies written for this project",
}

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_SPOKEN = re.compile(r"\b(?:u[hm]|mm(?:-hmm)?)\b(?: [.,])? ?| (?=[.,?!])", re.IGNORECASE)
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


def unlabelled() -> list[Pair]:
    """Real chat and meetings, and labelled text that is cut up and paired in new ways."""
    opinions = [pair for pair in _open_chat() if _OPINION.search(pair.reply[:70])]
    talk = [
        *_open_chat(),
        *_meetings(),
        *(Pair("", pair.reply) for pair in _sample(opinions, 15_000)),
    ]
    labelled = [*forums(), *chat_labels()]
    unique = dict.fromkeys(Pair(*pair[:2]) for pair in [*talk, *_recut(labelled)])
    return list(unique)


def _recut(pairs: list[Pair]) -> Iterator[Pair]:
    """A reply with words missing shows the student which of them made the teacher's mind up."""
    rng = random.Random(0)
    for parent, reply, *_ in pairs:
        own = own_words(reply, parent)
        sentences, words = _SENTENCE_END.split(own), own.split()
        yield from (Pair(parent, sentence) for sentence in sentences[:6])
        for _ in range(4 if len(words) > 3 else 0):
            start = rng.choice([0, 0, rng.randrange(len(words) // 2)])
            span = words[start : start + rng.randint(4, 45)]
            yield Pair(parent, " ".join(word for word in span if rng.random() > 0.12))
        if parent:
            earlier = _SENTENCE_END.split(own_words(parent))
            yield Pair(reply, parent)
            yield from (Pair(reply, sentence) for sentence in earlier[:2])
            yield from (Pair("", sentence) for sentence in [*sentences[:3], *earlier[:3]])


def _meetings() -> Iterator[Pair]:
    """Colleagues who weigh proposals, as help channels seldom do."""
    with lzma.open(DATA / "segments" / "dlg_ami" / "train.jsonl.xz", "rt") as meetings:
        for meeting in meetings:
            turns = [_SPOKEN.sub("", turn).strip() for turn, _ in json.loads(meeting)]
            yield from (Pair(*two) for two in pairwise(turns) if len(two[0]) > 25 and two[1])


def _open_chat() -> list[Pair]:
    return [pair for pair in chat.replies().values() if not _is_held_out(pair)]


def _is_held_out(pair: Pair) -> bool:
    return pair.group[0].isdigit() and zlib.crc32(pair.group.encode()) % 8 == 0


def _sample(pairs: list[Pair], size: int) -> list[Pair]:
    return random.Random(0).sample(pairs, min(size, len(pairs)))
