"""The cost of each output, and whether its memory grows with the input.

    python -m benchmarks.outputs [CASE...] [--messages 60000 240000]

The results are those of the demo sample, with all five analyses, repeated across many channels.
Each case and size has a process of its own. Peak memory is not measured on Windows.
"""

import argparse
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

import unsnarl
from unsnarl import insights
from unsnarl.api.analysis import SAMPLE
from unsnarl.report import render
from unsnarl.types import Analyzed, Link

CHANNELS = 20
#: So that a short run shows what a report does past its limit.
REPORT_LIMIT = 20_000


def analysed_sample() -> list[Analyzed]:
    return list(unsnarl.analyze(SAMPLE))


def repeated(sample: list[Analyzed], messages: int, channels: int) -> Iterator[Analyzed]:
    threads = {thread: n for n, thread in enumerate(dict.fromkeys(each.thread for each in sample))}
    for index in range(messages):
        copy, place = divmod(index, len(sample))
        message, link = sample[place].message, sample[place].get(Link)
        channel = (copy * len(threads) + threads[link.thread]) % channels
        moved = replace(
            message,
            id=f"{copy}-{message.id}",
            channel=f"channel-{channel}",
            time=message.time and message.time + timedelta(days=2 * copy),
            author=f"{message.author} {copy % 100}",
        )
        linked = replace(link, parent=f"{copy}-{link.parent}", thread=f"{copy}-{link.thread}")
        annotations = [linked if each is link else each for each in sample[place].annotations]
        yield Analyzed(moved, tuple(annotations))


def report(results: Iterable[Analyzed], folder: Path) -> None:
    with (folder / "out.html").open("w", encoding="utf-8") as file:
        render(results, None, file, max_messages=REPORT_LIMIT)


def out_of_order(results: Iterable[Analyzed], folder: Path) -> None:
    """Copies of the sample overlap in time, so reading them back has to sort them."""
    unsnarl.write((result.message for result in results), folder / "in.jsonl")
    deque(unsnarl.read(folder / "in.jsonl"), 0)


CASES: dict[str, Callable[[Iterable[Analyzed], Path], object]] = {
    "nothing": lambda results, _: deque(results, 0),
    "jsonl": lambda results, folder: unsnarl.write(results, folder / "out.jsonl"),
    "parquet": lambda results, folder: unsnarl.write(results, folder / "out.parquet"),
    "csv": lambda results, folder: unsnarl.write(results, folder / "out.csv"),
    "convokit": lambda results, folder: unsnarl.write(results, folder / "out.convokit"),
    "conversations": lambda results, folder: unsnarl.write(
        results, folder / "out.jsonl", per="conversation"
    ),
    "html": report,
    "questions": lambda results, _: deque(unsnarl.questions(results), 0),
    "since": lambda results, _: deque(
        insights.select(results, datetime(2025, 6, 1, tzinfo=UTC)), 0
    ),
    "pseudonymize": lambda results, _: deque(
        unsnarl.read((result.message for result in results), pseudonymize=True), 0
    ),
    "sorting": out_of_order,
}


def measure(case: str, sample: list[Analyzed], messages: int) -> tuple[float, float]:
    """Microseconds of CPU a message, and peak MB."""
    with TemporaryDirectory() as folder:
        start = time.process_time()
        CASES[case](repeated(sample, messages, CHANNELS), Path(folder))
        cost = 1e6 * (time.process_time() - start) / messages
    if sys.platform == "win32":
        return cost, float("nan")
    import resource

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return cost, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--messages", type=int, nargs=2, default=[60_000, 240_000])
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no case {unknown.pop()!r}; choose from {', '.join(CASES)}")
    few, many = options.messages
    print(f"| Case | µs of CPU a message | Peak MB, {few:,} messages | {many:,} |")
    print("|---|--:|--:|--:|")
    # A child starts with its parent's peak memory, so the models too are loaded in a child.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        sample = fresh.submit(analysed_sample).result()
        for case in options.cases or CASES:
            _, small = fresh.submit(measure, case, sample, few).result()
            cost, large = fresh.submit(measure, case, sample, many).result()
            print(f"| {case} | {cost:.0f} | {small:.0f} | {large:.0f} |", flush=True)


if __name__ == "__main__":
    main()
