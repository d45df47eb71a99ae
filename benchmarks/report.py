"""How long a large report takes to write, to open and to use.

python -m benchmarks.report [--messages 100000] [--channels 2000]

The messages are those of the demo sample, repeated with their links across many channels. Needs
`playwright`, and Chromium on the PATH.
"""

import argparse
import shutil
import time
from collections import deque
from collections.abc import Callable, Iterator
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from playwright.sync_api import sync_playwright

import unsnarl
from unsnarl.report import render
from unsnarl.types import Analyzed, Link

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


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
        parent, thread = f"{copy}-{link.parent}", f"{copy}-{link.thread}"
        yield Analyzed(moved, (replace(link, parent=parent, thread=thread),))


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def time_in_browser(report: Path) -> Iterator[tuple[str, float]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page()
        for action, state in {
            "Open, to the painted overview": "",
            "Switch to the conversations": "view=conversations",
            "First search": "view=conversations&q=valve",
            "Switch to the log": "view=log",
            "Switch to the questions": "view=questions",
        }.items():
            start = time.perf_counter()
            page.goto(f"{report.as_uri()}#{state}")
            page.evaluate(PAINTED)
            page.wait_for_selector("main h1", state="attached")
            yield action, time.perf_counter() - start
        browser.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--channels", type=int, default=2000)
    options = parser.parse_args()
    sample = list(unsnarl.analyze(Path(str(files("unsnarl") / "demo" / "sample.jsonl"))))
    results = list(repeated(sample, options.messages, options.channels))

    with TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        with report.open("w", encoding="utf-8") as file:
            for step, work in {
                "conversations()": lambda: deque(unsnarl.conversations(results), 0),
                "questions()": lambda: deque(unsnarl.questions(results), 0),
                "render(), which does both": lambda: render(results, None, file),
            }.items():
                print(f"{step}: {1e6 * cpu_seconds(work) / len(results):.0f} µs of CPU a message")
        channels = len({result.channel for result in results})
        megabytes = report.stat().st_size / 1e6
        print(f"{len(results):,} messages, {channels:,} channels: {megabytes:.1f} MB")
        for action, seconds in time_in_browser(report):
            print(f"{action}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
