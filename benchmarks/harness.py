"""What the benchmarks share: running the command, the yardstick, and printing tables."""

import os
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from training import DATA

ONE_CORE = os.environ | {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


class Done(NamedTuple):
    out: bytes
    #: Of processor time, start-up included. A busy machine distorts it less than the clock.
    seconds: float


def command(*arguments: object, given: bytes | None = None) -> Done:
    """Run `unsnarl` as a user would."""
    line = [sys.executable, "-m", "unsnarl", *map(str, arguments)]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(line, input=given, capture_output=True, env=ONE_CORE)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace"))
    return Done(done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)


def yardstick(texts: Sequence[str]) -> float:
    """How many of the texts an 8-bit MiniLM encodes in a second of processor time."""
    measure = runpy.run_path(str(DATA.parent / "tools/yardstick.py"))["messages_per_second"]
    with mock.patch("time.perf_counter", time.process_time):
        return measure(list(texts))


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, each row as soon as it is known."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if value > 100 else f"{value:.1f}"
        return str(value)

    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(map(cell, row))} |", flush=True)


def run_parts(*parts: Callable[[Path], None], usual: int | None = None) -> None:
    """Run those that the command line names, or the first `usual`, with a scratch folder."""
    by_name = {part.__name__: part for part in parts}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        sys.exit(f"There is no part {min(unknown)!r}. Choose from: {', '.join(by_name)}.")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or list(by_name)[:usual]:
            by_name[name](Path(scratch))
