"""How long a large report takes to write, to open and to use.

python -m benchmarks.report [--messages 100000] [--channels 2000]

The messages are those of the demo sample, repeated with their results across many channels. Needs
`playwright`, and Chromium on the PATH.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.outputs import analysed_sample, repeated
from unsnarl.report import render

OFFLINE = [
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
]
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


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
    results = list(repeated(analysed_sample(), options.messages, options.channels))

    with TemporaryDirectory() as folder:
        report = Path(folder, "report.html")
        with report.open("w", encoding="utf-8") as file:
            seconds = cpu_seconds(lambda: render(results, None, file))
        print(f"Writing it: {1e6 * seconds / len(results):.0f} µs of CPU a message")
        channels = len({result.channel for result in results})
        megabytes = report.stat().st_size / 1e6
        print(f"{len(results):,} messages, {channels:,} channels: {megabytes:.1f} MB")
        for action, seconds in time_in_browser(report):
            print(f"{action}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
