"""Precision and recall of the list of unanswered questions, from raw log to list.

python -m benchmarks.questions [--part develop] [--errors]
"""

import argparse
from collections import Counter, defaultdict
from math import sqrt

import unsnarl
from benchmarks.harness import table
from benchmarks.questions.labels import Stretch, read_labels
from benchmarks.questions.logs import read_log
from training import DATA

#: Messages analysed on either side of a stretch, so that its edges are like any other place.
MARGIN = 300


def score(stretch: Stretch, *, show_errors: bool) -> Counter[str]:
    """A question that is listed twice is right once and wrong once."""
    log = read_log(DATA, stretch.log)
    around = log[max(stretch.numbers.start - MARGIN, 0) : stretch.numbers.stop + MARGIN]
    questions = unsnarl.questions(message for message in around if not message.system)
    statuses = {each.asked.meta["number"]: each.status for each in questions}
    listed = [number for number in stretch.numbers if statuses.get(number) == "unanswered"]
    missed, wrong = list(stretch.unanswered), []
    for number in listed:
        if question := next((each for each in missed if number in each), None):
            missed.remove(question)
        else:
            wrong.append(number)
    if show_errors:
        print(stretch.log)
        for kind, numbers in (("wrong", wrong), ("missed", map(min, missed))):
            for number in numbers:
                print(f"  {kind} {number} ({statuses.get(number)}) {log[number].text[:120]!r}")
    return Counter(
        messages=sum(not log[number].system for number in stretch.numbers),
        labelled=len(stretch.unanswered),
        listed=len(listed),
        right=len(listed) - len(wrong),
    )


def share(hits: int, total: int) -> str:
    """A percentage with its 95% Wilson interval."""
    if not total:
        return "-"
    z = 1.96
    middle, spread = hits + z * z / 2, z * sqrt(hits * (total - hits) / total + z * z / 4)
    low, high = (100 * (middle + side * spread) / (total + z * z) for side in (-1, 1))
    return f"{100 * hits / total:.0f} ({abs(low):.0f}-{high:.0f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=("held-out", "develop"), default="held-out")
    parser.add_argument("--errors", action="store_true", help="print each mistake")
    options = parser.parse_args()

    by_set: dict[str, Counter[str]] = defaultdict(Counter)
    for stretch in read_labels(options.part):
        by_set[stretch.log.split("/")[1]] += score(stretch, show_errors=options.errors)
    by_set["All"] = sum(by_set.values(), Counter())
    print(f"Unanswered questions, {options.part} part, model-labelled; 95% intervals in brackets")

    def row(name: str, n: Counter[str]) -> list[object]:
        shares = share(n["right"], n["listed"]), share(n["right"], n["labelled"])
        return [name, f"{n['messages']:,}", n["labelled"], n["listed"], *shares]

    headings = ["Set", "Messages", "Labelled", "Listed", "Precision", "Recall"]
    table(headings, map(row, by_set, by_set.values()))


if __name__ == "__main__":
    main()
