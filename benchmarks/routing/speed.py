"""Everything is timed by the processor's clock, so that a busy machine distorts it less."""

import time
from collections.abc import Callable, Sequence
from itertools import cycle, islice
from pathlib import Path

import numpy as np

import unsnarl
from benchmarks.harness import table, yardstick
from benchmarks.routing.replay import workspace
from unsnarl import Message
from unsnarl.pipeline import Pipeline


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def rate(pipeline: Pipeline, messages: Sequence[Message]) -> float:
    """Tokenising and encoding are included. The first few messages warm it up."""
    pipeline.feed(messages[:8])
    return len(messages) / seconds(lambda: sum(1 for _ in pipeline.run(messages)))


def speed(scratch: Path) -> None:
    def row(name: str, step: int) -> list[object]:
        history, later, *_ = workspace(name, "dev")
        base = yardstick([message.text for message in later])
        scoring, learning = (
            rate(unsnarl.Plan(["routing"], history=history, learn=learn).pipeline(), later)
            for learn in (False, True)
        )
        signatures = unsnarl.Plan(["routing"], method="wmd", history=history[:5000]).pipeline()
        wmd = rate(signatures, later[::step]) if step else ""
        return [name, base, scoring, scoring / base, learning, wmd, wmd and scoring / wmd]

    headings = [
        "Yardstick",
        "Scoring",
        "Times the yardstick",
        "With `--learn`",
        "`wmd`",
        "Times `wmd`",
    ]
    runs = {"reddit5": 5, "rust_zulip": 0, "reddit100": 0}
    table(["Messages a second", *headings], (row(*run) for run in runs.items()))

    history, later, *_ = workspace("reddit100", "dev")
    router = unsnarl.router()
    fitting = seconds(router.learn, islice(cycle([*history, *later]), 100_000))
    print(f"\nFitting 100,000 messages in 100 channels: {fitting:.1f} s.")
    waits = [seconds(lambda m: (router.route(m), router.learn([m])), m) for m in later[:3000]]
    median, worst = 1000 * np.quantile(waits, [0.5, 0.99])
    print(f"Routing and learning one: {median:.1f} ms, and {worst:.1f} ms at the 99th percentile.")
