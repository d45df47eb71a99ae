"""More cores, a cluster, and inputs far larger than memory."""

import filecmp
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.harness import table
from benchmarks.speed import clock
from benchmarks.speed.inputs import SHAPES, export, saved, stretched

SIZE = 100_000
HUGE = 5_000_000


def workers(scratch: Path) -> None:
    def row(verb: str, shape: str) -> list[object]:
        source = export(shape, SIZE, scratch)
        outputs = {count: scratch / f"{count}.jsonl" for count in (1, 2)}
        # The machine's speed drifts, so of three pairs of runs, the middling one counts.
        pairs = [
            [clock.unsnarl(verb, source, "-o", path, "--workers", n) for n, path in outputs.items()]
            for _ in range(3)
        ]
        one, two = sorted(pairs, key=lambda pair: pair[0].seconds / pair[1].seconds)[1]
        same = filecmp.cmp(*outputs.values(), shallow=False)
        costs = (1e6 * seconds / SIZE for seconds in (two.own, two.workers))
        gain = f"{one.seconds / two.seconds:.2f}"
        return [f"`{verb}`, {shape}", one.seconds, two.seconds, gain, same, *costs]

    cases = [("analyze", "Busy IRC channel"), ("analyze", "Zulip"), ("threads", "Zulip")]
    costs = "First process, µs a message", "Workers, µs a message"
    table(
        [f"{SIZE:,} messages", "One, s", "Two, s", "Gain", "Same bytes", *costs],
        (row(*case) for case in cases),
    )


def cluster(scratch: Path) -> None:
    from distributed import LocalCluster

    source, parts = scratch / "in.parquet", f"{scratch.as_uri()}/out.parquet/"
    saved(stretched(SHAPES["Zulip"](), SIZE), f"{source}/")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as started:

        def row(verb: str) -> list[object]:
            address = started.scheduler_address
            run = clock.unsnarl(verb, source.as_uri(), "-o", parts, "--scheduler", address)
            return [f"`{verb}`", run.seconds, 1e6 * run.own / SIZE]

        headings = [f"{SIZE:,} messages on two Dask workers", "Seconds", "First process, µs each"]
        table(headings, map(row, ["analyze", "threads"]))


def memory(scratch: Path) -> None:
    def row(size: int, suffix: str, shape: str = "Mixed") -> list[object]:
        chat = stretched(SHAPES[shape](), size) if shape in SHAPES else _shuffled(size)
        source = saved(chat, scratch / "huge.jsonl")
        run = clock.unsnarl("analyze", source, "-o", scratch / f"out{suffix}", "--workers", 2)
        cost = 1e6 * (run.own + run.workers) / size
        return [shape, f"{size:,}", f"`{suffix}`", run.seconds / 60, cost, run.megabytes]

    # Parquet stands for both at full size: it holds all that JSON Lines does, and more.
    sizes = [(HUGE // 20, ".jsonl"), (HUGE // 20, ".parquet"), (HUGE, ".parquet")]
    extremes = [(SIZE, ".parquet", "2,000 channels"), (SIZE // 5, ".parquet", "Very long messages")]
    table(
        ["Input", "Messages", "To", "Minutes", "Processor µs a message", "Peak MB"],
        (row(*each) for each in [*sizes, *extremes]),
    )


def _shuffled(size: int) -> Iterator:
    """The later half comes first, so that it must be sorted."""
    chat = [*SHAPES["Zulip"](), *SHAPES["Busy IRC channel"](), *SHAPES["Slow Slack"]()]
    yield from islice(stretched(chat, size), size // 2, None)
    yield from stretched(chat, size // 2)
