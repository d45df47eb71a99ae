"""The commands that take chat and write it out again, with or without results."""

from collections.abc import Iterator
from typing import Any

from unsnarl.cli.options import (
    Cluster,
    Confidence,
    Granularity,
    Inputs,
    Lang,
    Live,
    Models,
    Output,
    Per,
    Privacy,
    Reading,
    Routing,
    Sizes,
    Spelling,
    Workers,
    keywords,
)
from unsnarl.cli.runs import run_on_messages

_REPORT = "unsnarl-report.html"


def analyze(
    inputs: Inputs,
    /,
    *,
    threshold: Confidence = None,
    granularity: Granularity = None,
    output: Output = _REPORT,
    per: Per = "message",
    sizes: Sizes = Sizes(),
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    lang: Lang = None,
    models: Models = Models(),
    live: Live = False,
    spelling: Spelling = Spelling(),
    routing: Routing = Routing(),
    workers: Workers = None,
    cluster: Cluster = Cluster(),
) -> None:
    from unsnarl.api.analysis import analyze

    options = keywords(privacy, reading, models, cluster, live=live, workers=workers)
    options |= keywords(spelling, routing, lang=lang, threshold=threshold, granularity=granularity)
    run_on_messages(analyze, inputs, options, output, per, sizes)


def demo(*, output: Output = _REPORT) -> None:
    from unsnarl.api.analysis import SAMPLE

    analyze([str(SAMPLE)], output=output)


def threads(
    inputs: Inputs,
    /,
    *,
    output: Output = "-",
    per: Per = "message",
    sizes: Sizes = Sizes(),
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    models: Models = Models(),
    live: Live = False,
    workers: Workers = None,
    cluster: Cluster = Cluster(),
) -> None:
    from unsnarl.api.analysis import threads

    options = keywords(privacy, reading, models, cluster, live=live, workers=workers)
    run_on_messages(threads, inputs, options, output, per, sizes)


def route(
    inputs: Inputs,
    /,
    *,
    routing: Routing = Routing(),
    output: Output = "-",
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    models: Models = Models(),
    live: Live = False,
    workers: Workers = None,
) -> None:
    from unsnarl.api.routing import route

    options = keywords(routing, privacy, reading, models, live=live, workers=workers)
    run_on_messages(route, inputs, options, output)


def convert(
    inputs: Inputs,
    /,
    *,
    output: Output = "-",
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
) -> None:
    from unsnarl.api.reading import read
    from unsnarl.types import Analyzed

    def as_read(chat: list[str], **options: Any) -> Iterator[Analyzed]:
        return map(Analyzed, read(chat, **options))

    run_on_messages(as_read, inputs, keywords(privacy, reading), output)
