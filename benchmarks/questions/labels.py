"""The labels, which a language model made by reading the logs.

A label file names a log and a stretch of its messages, by number from 0. The indented lines below
list every unanswered question first asked there. `4+9` is one question, spread over or repeated in
messages 4 and 9.

A question is a request for help or information, with or without a question mark. Bumps, small
talk, rhetoric, a helper's clarifying questions and follow-ups in a running exchange are not new
questions. It is unanswered if no other person takes it up with an answer, a pointer or a question
back, and the asker does not solve it. Bots, "same here" and remarks on etiquette do not take it up.
"""

from pathlib import Path
from typing import NamedTuple


class Stretch(NamedTuple):
    log: str
    numbers: range
    unanswered: list[set[int]]


def read_labels(part: str) -> list[Stretch]:
    stretches: list[Stretch] = []
    for line in Path(__file__).with_name(f"{part}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith(" "):
            stretches[-1].unanswered.extend(set(map(int, each.split("+"))) for each in line.split())
        elif line and not line.startswith("#"):
            log, span = line.rsplit(" ", 1)
            first, last = map(int, span.split("-"))
            stretches.append(Stretch(log, range(first, last + 1), []))
    return stretches
