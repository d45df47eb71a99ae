"""Stance: quality, precision against coverage, and speed, through `unsnarl stance --pairs`."""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import unsnarl
from unsnarl.analyses.stance.pairs import Pair
from unsnarl.output import write_records
from unsnarl.tasks.stance.scoring import score

DATA = Path(os.environ.get("UNSNARL_DATA", "../shared/data"))
FLOORS = {"debagreement": 53, "iac": 51, "goemotions": 60, "chat-irc": 58}
THRESHOLDS = (0.34, 0.5, 0.6, 0.7, 0.8, 0.9)
DECIDED = ("coverage", "attack_precision", "attack_recall", "support_precision", "support_recall")


def pairs_file(name: str, split: str) -> Path:
    return DATA / "stance" / name / f"{'dev' if name == 'chat-irc' else split}.jsonl.gz"


def measure(file: Path, *options: object) -> dict[str, float]:
    command = [sys.executable, "-m", "unsnarl", "stance", "--pairs", file, *options]
    output = subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout
    rows = list(map(json.loads, output.splitlines()))
    return score(
        [Pair(row["parent"], row["reply"], row["label"]) for row in rows],
        [unsnarl.Stance(row["stance"], row["stance_scores"]) for row in rows],
    )


def table(headings: list[str], rows: list[list[object]]) -> None:
    for row in (headings, ["---"] * len(headings), *rows):
        print("|", " | ".join(f"{c:.1f}" if isinstance(c, float) else str(c) for c in row), "|")
    print(flush=True)


def quality(split: str, teacher: Path | None) -> bool:
    rows = []
    for name, floor in FLOORS.items():
        file = pairs_file(name, split)
        figures = measure(file)
        taught = measure(file, "--model", teacher)["macro_f1"] if teacher else "not run"
        title = f"{name} {file.name.partition('.')[0]}"
        rows.append([title, floor, figures["macro_f1"], taught, figures["calibration_error"]])
    table(["Macro-F1", "Floor", "Default", "Teacher", "Default's calibration error"], rows)
    return all(f1 >= floor for _, floor, f1, *_ in rows)


def coverage(split: str) -> None:
    for name in ("chat-irc", "debagreement"):
        each = {t: measure(pairs_file(name, split), "--threshold", t) for t in THRESHOLDS}
        rows = [[str(t), *(figures.get(m, "-") for m in DECIDED)] for t, figures in each.items()]
        table([f"{name}, threshold", *(metric.replace("_", " ") for metric in DECIDED)], rows)


def speed(split: str, scratch: Path) -> None:
    """From file to file, without loading. The yardstick encodes the replies alone."""
    yardstick = runpy.run_path(str(DATA.parent / "tools" / "yardstick.py"))
    # Both sides are timed by processor time, so that a busy machine favours neither.
    encode = yardstick["messages_per_second"]
    encode.__globals__["time"] = argparse.Namespace(perf_counter=time.process_time)
    rows = []
    for name in ("chat-irc", "debagreement"):
        scored = unsnarl.stance(pairs_file(name, split))
        pairs = [{"parent": row["parent"], "reply": row["reply"]} for row in scored]
        repeated = pairs * (20_000 // len(pairs))
        write_records(repeated, scratch / "pairs.jsonl")
        start = time.process_time()
        write_records(unsnarl.stance(scratch / "pairs.jsonl"), scratch / "scored.jsonl")
        rate = len(repeated) / (time.process_time() - start)
        theirs = encode([pair["reply"] for pair in pairs])
        rows.append([name, f"{rate:,.0f}", f"{theirs:,.0f}", rate / theirs])
    table(["One core", "Pairs a second", "Yardstick", "Times the yardstick"], rows)


def published(split: str, scratch: Path) -> None:
    rows = []
    for title, name, config, tested_on in [
        ("weak pairs", "cmv-weak", {}, ["cmv-weak", "cmv-human"]),
        (
            "weak pairs, giveaways removed",
            "cmv-weak",
            {"remove_giveaways": True},
            ["cmv-weak", "cmv-human"],
        ),
        ("debagreement", "debagreement", {}, ["debagreement", "chat-irc"]),
        ("iac", "iac", {}, ["iac"]),
        ("goemotions", "goemotions", {}, ["goemotions"]),
    ]:
        model = scratch / str(len(rows))
        unsnarl.train("stance", DATA / "stance" / name, model, method="features", config=config)
        for other in tested_on:
            file = pairs_file(other, "test" if other == "cmv-human" else split)
            figures = measure(file, "--model", model)
            rows.append([title, other, figures["accuracy"], figures["macro_f1"]])
    table(["`features`, trained on", "Tested on", "Accuracy", "Macro-F1"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--teacher", type=Path, help="a transformer's model folder, to score too")
    parser.add_argument("--published", action="store_true", help="measure --method features")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.published:
            return published(arguments.split, Path(scratch))
        floors_hold = quality(arguments.split, arguments.teacher)
        coverage(arguments.split)
        speed(arguments.split, Path(scratch))
    sys.exit(0 if floors_hold else "A floor does not hold.")


if __name__ == "__main__":
    main()
