"""Speed and memory of `unsnarl convert` on generated exports.

    python -m benchmarks.convert                             every format, 200,000 messages each
    python -m benchmarks.convert slack telegram --size 1000  inputs of 1,000 MB

Each case is one run of the real command in a process of its own, start-up included.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.convert_inputs import EXPORTS, posts
from benchmarks.harness import table

_SAMPLE = 5000


def generate(name: str, path: Path, count: int) -> int:
    """Write an export, and return its size in bytes."""
    EXPORTS[name](path, posts(count))
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def convert(source: Path, output: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MB. Windows reports only the first."""
    command = [sys.executable, "-m", "unsnarl", "convert", str(source), "-o", str(output)]
    with tempfile.TemporaryFile() as log:
        start, cpu, peak = time.perf_counter(), float("nan"), float("nan")
        process = subprocess.Popen(command, stderr=log)
        if sys.platform != "win32":
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            cpu = usage.ru_utime + usage.ru_stime
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        if process.wait():
            log.seek(0)
            raise SystemExit(log.read().decode(errors="replace"))
        return time.perf_counter() - start, cpu, peak


def measure(name: str, count: int, megabytes: int | None) -> list[str]:
    # A child starts with its parent's peak memory, so inputs are generated in another process.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as generator:
        source, output = Path(scratch, "chat"), Path(scratch, "out.jsonl")
        if megabytes:
            sample = generator.submit(generate, name, Path(scratch, "sample"), _SAMPLE).result()
            count = round(megabytes * 1e6 / sample * _SAMPLE)
        size = generator.submit(generate, name, source, count).result()
        wall, cpu, peak = convert(source, output)
        with output.open("rb") as lines:
            written = sum(1 for _ in lines)
    if written != count:
        raise SystemExit(f"{name}: {count:,} messages went in and {written:,} came out")
    figures = count, size / 1e6, count / wall, count / cpu, peak
    return [name, *(f"{figure:,.0f}" for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=", ".join(EXPORTS))
    parser.add_argument("--messages", type=int, default=200_000)
    parser.add_argument("--size", type=int, metavar="MB", help="overrides --messages")
    arguments = parser.parse_args()
    if unknown := set(arguments.formats) - set(EXPORTS):
        parser.error(f"no format {unknown.pop()!r}; choose from {', '.join(EXPORTS)}")
    table(
        ["Format", "Messages", "Input, MB", "A second", "A CPU second", "Peak memory, MB"],
        (
            measure(name, arguments.messages, arguments.size)
            for name in arguments.formats or EXPORTS
        ),
    )


if __name__ == "__main__":
    main()
