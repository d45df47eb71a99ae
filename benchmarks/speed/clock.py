"""Times whole processes by the clock on the wall, as a user would."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.harness import ONE_CORE
from training import DATA


class Timed(NamedTuple):
    seconds: float
    #: The peak of the process and its workers together.
    megabytes: float
    #: Processor seconds of the first process alone, and of its workers, to half a second.
    own: float
    workers: float


def python(*arguments: object) -> Timed:
    start, peak, used = time.perf_counter(), 0, dict[int, float]()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=ONE_CORE, **quiet) as run:
        first = psutil.Process(run.pid)
        while run.returncode is None:
            try:
                _, errors = run.communicate(timeout=0.5)
            except subprocess.TimeoutExpired:
                with suppress(psutil.Error):
                    family = [first, *first.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                    used |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
    if run.returncode:
        sys.exit(errors.decode(errors="replace"))
    own = used.pop(run.pid, 0.0)
    return Timed(time.perf_counter() - start, peak / 1e6, own, sum(used.values()))


def unsnarl(*arguments: object) -> Timed:
    return python("-m", "unsnarl", *arguments)


def typical(measure: Callable[[], Timed], runs: int = 5) -> float:
    return float(np.median([measure().seconds for _ in range(runs)]))


def yardstick(export: Path) -> float:
    script = [sys.executable, DATA.parent / "tools/yardstick.py", export]
    return float(subprocess.check_output(script, env=ONE_CORE))


def milliseconds(calls: Iterable[Callable[[], object]]) -> tuple[float, float]:
    """The median and the 99th percentile."""
    waits = []
    for call in calls:
        start = time.perf_counter()
        call()
        waits.append(1000 * (time.perf_counter() - start))
    median, worst = np.percentile(waits, [50, 99])
    return float(median), float(worst)
