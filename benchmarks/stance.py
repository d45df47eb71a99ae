"""Every figure in docs/stance.md.

    python -m benchmarks.stance [quality] [coverage] [speed] [adaptation] [published]

With no name, all five run. Quality is measured through `unsnarl stance --pairs` itself, and the
exit status is 1 if a floor does not hold.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import unsnarl
from benchmarks.harness import command, table, yardstick
from training import DATA
from unsnarl.analyses.stance.pairs import Pair
from unsnarl.output import write_records
from unsnarl.tasks import Source
from unsnarl.tasks.stance.scoring import score
from unsnarl.tasks.stance.sets import labelled_pairs

FLOORS = {"debagreement": 53, "iac": 51, "goemotions": 60, "chat-irc": 58}
UNSEEN = ("mrda", "cmv-human", "rumoureval", "debatepedia")
ONLY_SPLIT = {"chat-irc": "dev", "cmv-human": "test"}
THRESHOLDS = (0.34, 0.5, 0.6, 0.7, 0.8, 0.9)
DECIDED = ("coverage", "attack_precision", "attack_recall", "support_precision", "support_recall")
TIMED = 20_000


class Run(NamedTuple):
    split: str
    teacher: Path | None
    scratch: Path

    def file(self, name: str) -> Path:
        return DATA / "stance" / name / f"{ONLY_SPLIT.get(name, self.split)}.jsonl.gz"


def measure(file: Path, *options: object) -> dict[str, float]:
    output = command("stance", "--pairs", file, *options).out
    rows = list(map(json.loads, output.splitlines()))
    return score(
        [Pair(row["parent"], row["reply"], row["label"]) for row in rows],
        [unsnarl.Stance(row["stance"], row["stance_scores"]) for row in rows],
    )


def quality(run: Run) -> None:
    ours = {name: measure(run.file(name)) for name in (*FLOORS, *UNSEEN)}

    def row(name: str) -> list[object]:
        file, figures = run.file(name), ours[name]
        has_teacher = run.teacher and name in FLOORS
        taught = measure(file, "--model", run.teacher)["macro_f1"] if has_teacher else ""
        title, error = f"{name} {file.name.partition('.')[0]}", figures.get("calibration_error", "")
        return [title, FLOORS.get(name, ""), figures["macro_f1"], taught, error]

    table(["Macro-F1", "Floor", "Default", "Teacher", "Calibration error"], map(row, ours))
    if any(ours[name]["macro_f1"] < floor for name, floor in FLOORS.items()):
        sys.exit("A floor does not hold.")


def coverage(run: Run) -> None:
    for name in ("chat-irc", "debagreement"):
        each = {t: measure(run.file(name), "--threshold", t) for t in THRESHOLDS}
        rows = [[str(t), *(figures.get(m, "") for m in DECIDED)] for t, figures in each.items()]
        table([f"{name}, threshold", *DECIDED], rows)


def speed(run: Run) -> None:
    """In processor time on both sides, so that a busy machine favours neither."""

    def row(name: str) -> list[object]:
        pairs = [
            {key: r[key] for key in ("parent", "reply")} for r in unsnarl.stance(run.file(name))
        ]
        repeated = pairs * (TIMED // len(pairs))
        write_records(repeated, run.scratch / "pairs.jsonl")
        start = time.process_time()
        write_records(unsnarl.stance(run.scratch / "pairs.jsonl"), run.scratch / "scored.jsonl")
        rate = len(repeated) / (time.process_time() - start)
        theirs = yardstick([pair["reply"] for pair in pairs])
        return [name, rate, theirs, rate / theirs]

    headings = ["One core, file to file", "Pairs a second", "Yardstick", "Times the yardstick"]
    table(headings, map(row, ("chat-irc", "debagreement")))


def adaptation(run: Run) -> None:
    """Two sets that the bundled model never saw stand in for a user's own labels."""

    def scores(name: str, counts: tuple[int, ...]) -> Iterator[float]:
        file = DATA / "stance" / name / "train.jsonl.gz"
        pairs = labelled_pairs(file, Source(file))
        random.Random(0).shuffle(pairs)
        yield measure(run.file(name))["macro_f1"]
        for count in counts:
            write_records((p._asdict() for p in islice(pairs, count)), run.scratch / "own.jsonl")
            unsnarl.train("stance", run.scratch / "own.jsonl", run.scratch / "adapted")
            yield measure(run.file(name), "--model", run.scratch / "adapted")["macro_f1"]

    counts = (100, 500, 2000)
    rows = ([name, *scores(name, counts)] for name in ("mrda", "rumoureval"))
    table(["Macro-F1", "Bundled", *(f"{count:,} labels" for count in counts)], rows)


def published(run: Run) -> None:
    def rows(
        name: str, others: list[str], remove_giveaways: bool = False
    ) -> Iterator[list[object]]:
        model, config = run.scratch / "features", {"remove_giveaways": remove_giveaways}
        unsnarl.train("stance", DATA / "stance" / name, model, method="features", config=config)
        for other in (name, *others):
            figures = measure(run.file(other), "--model", model)
            title = name + ", giveaways removed" * remove_giveaways
            yield [title, other, figures["accuracy"], figures["macro_f1"]]

    trainings = [
        rows("cmv-weak", ["cmv-human"]),
        rows("cmv-weak", ["cmv-human"], remove_giveaways=True),
        rows("debagreement", ["chat-irc"]),
        rows("iac", []),
        rows("goemotions", []),
    ]
    table(["Trained on", "Tested on", "Accuracy", "Macro-F1"], (r for t in trainings for r in t))


def main() -> None:
    parts = {part.__name__: part for part in (quality, coverage, speed, adaptation, published)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--teacher", type=Path, help="a transformer's model folder, to score too")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.parts or parts:
            parts[name](Run(arguments.split, arguments.teacher, Path(scratch)))


if __name__ == "__main__":
    main()
