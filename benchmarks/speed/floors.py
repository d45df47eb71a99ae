"""The headline figures, each beside its floor and its goal."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import unsnarl
from benchmarks.harness import table
from benchmarks.speed import clock
from benchmarks.speed.inputs import SHAPES, export, stretched

SIZE, SMALL, HISTORY, LIVE = 30_000, 20, 5000, 2000
COMMANDS = ("analyze", "threads", "normalize", "segment", "stance", "route", "convert")


def floors(scratch: Path) -> None:
    table(["One core", "Measured", "Ratio", "Floor", "Goal"], _rows(scratch))


def _rows(scratch: Path) -> Iterator[list[object]]:
    source, output = export("Busy IRC channel", SIZE, scratch), scratch / "out.jsonl"
    # The machine's speed drifts, so the yardstick is taken before and after each run.
    marks = [clock.yardstick(source)]
    for verb, floor, goal in (("analyze", 3, 10), ("threads", 6, 15)):
        rate = SIZE / clock.unsnarl(verb, source, "-o", output, "--workers", 1).seconds
        marks.append(clock.yardstick(source))
        mark = sum(marks[-2:]) / 2
        ratio = f"{rate / mark:.1f} times the yardstick's {mark:.0f}"
        yield [f"`unsnarl {verb}`", f"{rate:,.0f} a second", ratio, floor, goal]

    for shape in ("Busy IRC channel", "Zulip"):
        chat = list(stretched(SHAPES[shape](), HISTORY + LIVE))
        pipeline = unsnarl.Plan(live=True).pipeline()
        pipeline.feed(chat[:HISTORY])
        median, worst = clock.milliseconds(partial(pipeline.feed, [m]) for m in chat[HISTORY:])
        name = f"One live message through all five: {shape}, 99th percentile"
        yield [name, f"{worst:.1f} ms (median {median:.1f})", "", "20 ms", "5 ms"]

    numpy = clock.typical(lambda: clock.python("-c", "import numpy"), 11)
    ours = clock.typical(lambda: clock.unsnarl("--help"), 11)
    yield ["`unsnarl --help`", f"{ours:.2f} s", f"{ours / numpy:.1f} times `import numpy`", 3, 1.5]

    small = export("Slow Slack", SMALL, scratch)
    runs = {verb: partial(clock.unsnarl, verb, small, "-o", "-") for verb in COMMANDS}
    runs["analyze to HTML"] = partial(clock.unsnarl, "analyze", small, "-o", scratch / "out.html")
    seconds = {name: clock.typical(run) for name, run in runs.items()}
    for name in (pick(seconds, key=seconds.__getitem__) for pick in (max, min)):
        yield [
            f"Done with {SMALL} messages: `{name}`",
            f"{seconds[name]:.2f} s",
            "",
            "2 s",
            "0.7 s",
        ]
