"""The commands that train, measure and list models."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from unsnarl.cli.display import note, progress, say, show_receipt
from unsnarl.cli.options import (
    WRITING,
    Live,
    Models,
    Pairs,
    Reading,
    Spelling,
    Task,
    Unit,
    Workers,
    keywords,
    option,
    output_of,
)

Data = Annotated[
    Path, option(None, "A public corpus, your own labels, or an export with recorded replies.")
]
Split = Annotated[str | None, option("NAME", "The split to use: train, dev, test or pilot.")]
Label = Annotated[str | None, option("FIELD", "The field that holds your own labels.")]
AsJson = Annotated[bool, option(None, "Print JSON, and not a table.", name="--json", group=WRITING)]


def train(
    task: Task,
    data: Data,
    /,
    *,
    split: Split = None,
    label: Label = None,
    unit: Unit = None,
    config: Annotated[
        Path | None, option("YAML", "The trainer's settings, such as epochs.")
    ] = None,
    output: Annotated[Path, output_of("The new model's folder.", "DIR")],
    reading: Reading = Reading(),
    models: Models = Models(),
    spelling: Pairs = Pairs(),
    workers: Workers = None,  # Training has only threads, which `main` has limited by now.
) -> None:
    from unsnarl.api import learning
    from unsnarl.types import Receipt

    receipt = Receipt()
    options = keywords(reading, models, spelling, split=split, label=label, unit=unit)
    with progress("Training"), _log_shown():
        training = learning.train(task, data, output, config=config, receipt=receipt, **options)
    show_receipt(receipt)
    suffix = ", after" if training.before else ""
    _print_scores(
        {f"{name}, before": scores for name, scores in training.before.items()}
        | {f"{name}{suffix}": scores for name, scores in training.after.items()}
    )
    note("Wrote", f"{output}. Use it with --model {output}")


def evaluate(
    task: Task,
    data: Data,
    /,
    *,
    split: Split = None,
    label: Label = None,
    unit: Unit = None,
    as_json: AsJson = False,
    reading: Reading = Reading(),
    models: Models = Models(),
    live: Live = False,
    spelling: Spelling = Spelling(),
    workers: Workers = None,
) -> None:
    from unsnarl.api import learning
    from unsnarl.types import Receipt

    receipt = Receipt()
    options = keywords(reading, models, spelling, split=split, label=label, unit=unit)
    with progress("Scoring"):
        scores = learning.evaluate(
            task, data, live=live, workers=workers, receipt=receipt, **options
        )
    show_receipt(receipt)
    if as_json:
        print(json.dumps({"task": task, "models": receipt.models, "scores": scores}, indent=2))
    else:
        _print_scores(scores)


def models(*, as_json: AsJson = False) -> None:
    import msgspec

    from unsnarl.models import bundled_models

    bundled = bundled_models()
    if as_json:
        print(json.dumps({m.name: msgspec.to_builtins(m.manifest) for m in bundled}, indent=2))
        return
    rows = (
        [m.name, m.manifest.task, m.manifest.method, f"{m.size / 1e6:.2f}", m.manifest.description]
        for m in bundled
    )
    _print_table(["model", "task", "method", "MB", "description"], rows)


class _Said(logging.Handler):
    """Unlike a stream's handler, this writes above a progress bar and not through it."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def _log_shown() -> Iterator[None]:
    log, handler = logging.getLogger("unsnarl"), _Said()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _print_scores(scores: Mapping[str, Mapping[str, float]]) -> None:
    metrics = dict.fromkeys(metric for column in scores.values() for metric in column)
    rows = [
        [metric, *(f"{each[metric]:.1f}" if metric in each else "" for each in scores.values())]
        for metric in metrics
    ]
    if rows:
        _print_table(["", *scores], rows)


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False).print(table)
