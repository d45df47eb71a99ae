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
from training.stance import chat, variations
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
    return said + [variations.SENTENCE_END.split(parent)[-1] for parent in said[-3000:]]


def unlabelled() -> list[Pair]:
    """Real chat and meetings, and variations on them and on the labelled text."""
    rng, labelled = random.Random(0), [*forums(), *chat_labels()]
    talk = [*_open_chat(), *_meetings()]
    opinions = [pair for pair in talk if _OPINION.search(pair.reply[:70])]
    pairs = [
        *talk,
        *variations.recut(labelled, rng),
        *variations.reworded(8 * labelled + 2 * opinions, rng),
        *variations.crossed(labelled + opinions, parents(), rng),
        *variations.joined(labelled + _sample(talk, 60_000), rng),
    ]
    return list(dict.fromkeys(Pair(*pair[:2]) for pair in pairs))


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
