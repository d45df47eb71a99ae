"""Every feature through every interface, and every shape of chat, at three sizes."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

import msgspec

import unsnarl
from benchmarks.harness import table
from benchmarks.speed import clock
from benchmarks.speed.inputs import SHAPES, export, stretched
from benchmarks.store.serving import serving
from unsnarl.bot.notes import Place
from unsnarl.bot.workspace import Options, Workspace
from unsnarl.store.database import Database

SIZES = TINY, USUAL, LARGE = 20, 2000, 20_000
SHAPE = "Zulip"
REQUESTS = 300

IN_PYTHON: dict[str, Callable[[Path], Iterable[object]]] = {
    "analyze": partial(unsnarl.analyze, workers=1),
    "threads": partial(unsnarl.threads, workers=1),
    "normalize": partial(unsnarl.analyze, tasks=["normalize"]),
    "segment": partial(unsnarl.segment, workers=1),
    "stance": partial(unsnarl.analyze, tasks=["stance"], workers=1),
    "route": unsnarl.route,
    "convert": unsnarl.read,
}


def features(scratch: Path) -> None:
    sources = [export(SHAPE, size, scratch) for size in SIZES]

    def called(function: Callable[[Path], Iterable[object]], source: Path) -> float:
        start = time.perf_counter()
        deque(function(source), 0)
        return time.perf_counter() - start

    def row(name: str, function: Callable | None, *arguments: object) -> list[object]:
        def typed(source: Path) -> float:
            given = [str(each).replace("SIZE", source.stem) for each in arguments]
            return clock.unsnarl(given[0], source, *given[1:]).seconds

        if function:
            called(function, sources[0])
        inside = [f"{called(function, source):.2f}" if function else "" for source in sources]
        return [name, *(f"{typed(source):.2f}" for source in sources), *inside]

    def rows() -> Iterator[list[object]]:
        one = "--workers", 1
        for verb, function in IN_PYTHON.items():
            yield row(f"`{verb}`", function, verb, "-o", "-", *(() if verb == "convert" else one))
        report = scratch / "out.html"

        def write_report(source: Path) -> list[object]:
            return [unsnarl.write(unsnarl.analyze(source, workers=1), report)]

        yield row("The HTML report", write_report, "analyze", "-o", report, *one)
        yield row("`import`", None, "import", "--db", scratch / "SIZE.sqlite", *one)

    ways = (f"{way}, {size:,}" for way in ("Command", "Python") for size in SIZES)
    table(["Seconds", *ways], rows())


def shapes(scratch: Path) -> None:
    def row(shape: str) -> list[object]:
        sources = [export(shape, size, scratch) for size in SIZES]
        runs = [clock.unsnarl("analyze", each, "-o", "-", "--workers", 1) for each in sources]
        threads = clock.unsnarl("threads", sources[-1], "--workers", 1)
        mark = clock.yardstick(sources[-1])
        ratios = [LARGE / run.seconds / mark for run in (runs[-1], threads)]
        return [shape, *(run.seconds for run in runs), runs[-1].megabytes, mark, *ratios]

    seconds = (f"`analyze`, {size:,}, s" for size in SIZES)
    ratios = "`analyze`, times that", "`threads`, times that"
    table(["Input", *seconds, "MB", "Yardstick", *ratios], map(row, SHAPES))


def services(scratch: Path) -> None:
    chat = list(stretched(SHAPES[SHAPE](), LARGE + REQUESTS))
    later = chat[LARGE:]
    table(
        ["ms", "Median", "99th percentile"],
        (row for rows in (_http(scratch, chat, later), _bot(scratch, chat, later)) for row in rows),
    )


def _http(scratch: Path, chat: list, later: list) -> Iterator[list[object]]:
    with unsnarl.Store(scratch / "served.sqlite") as store:
        store.add(chat[:USUAL])
    with serving(str(scratch / "served.sqlite")) as connect:
        client = connect()

        def row(route: str, sent: str, bodies: list[object]) -> list[object]:
            calls = [partial(client.ask, f"/api/{route}", "POST", body) for body in bodies]
            calls[0]()
            return [f"HTTP `/api/{route}`, {sent}", *clock.milliseconds(calls)]

        rows = msgspec.to_builtins(chat)
        for route in ("analyze", "threads"):
            for size, count in ((1, REQUESTS), (TINY, 100), (USUAL, 3)):
                bodies = [{"messages": rows[n * size : (n + 1) * size]} for n in range(count)]
                yield row(route, f"{size:,} message{'s' * (size > 1)}", bodies)
        for route in ("normalize", "segments", "routing"):
            yield row(route, "one text", [{"text": message.text} for message in later])
        pairs = pairwise(later)
        yield row("stance", "one pair", [{"parent": a.text, "reply": b.text} for a, b in pairs])


def _bot(scratch: Path, chat: list, later: list) -> Iterator[list[object]]:
    for size in SIZES:
        now = later[0].time
        with closing(Database(scratch / f"bot-{size}.sqlite", create=True)) as database:
            options, history = Options(now=lambda now=now: now), chat[LARGE - size : LARGE]
            workspace = Workspace(database, "speed", options, history)
            workspace.join([Place(name, name) for name in {m.channel for m in chat}])
            workspace.refresh()
            waits = clock.milliseconds(partial(workspace.hear, [message]) for message in later)
        yield [f"The bot hears a message, after {size:,}", *waits]
