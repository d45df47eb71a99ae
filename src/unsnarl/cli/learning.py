"""The commands that train, measure and list models."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unsnarl.cli.display import say, show_receipt
from unsnarl.cli.options import Live, Models, Reading, Spelling, Unit, Workers

Task = Annotated[
    str, Parameter(help="The analysis: normalize, threads, segments, stance or routing.")
]
Data = Annotated[
    Path, Parameter(help="A public corpus, your own labels, or an export with recorded replies.")
]
Split = Annotated[str | None, Parameter(help="The split to use: train, dev, test or pilot.")]
Label = Annotated[str | None, Parameter(help="The field that holds your own labels.")]
AsJson = Annotated[bool, Parameter(name="--json", help="Print JSON instead of a table.")]

_READING, _MODELS, _SPELLING = Reading(), Models(), Spelling()


def train(
    task: Task,
    data: Data,
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"], help="The new model's folder.")],
    config: Annotated[Path | None, Parameter(help="A YAML file of settings.")] = None,
    split: Split = None,
    label: Label = None,
    unit: Unit = None,
    reading: Reading = _READING,
    models: Models = _MODELS,
    spelling: Spelling = _SPELLING,
) -> None:
    """Train a model, or adapt the bundled one to your community."""
    from unsnarl.api import learning
    from unsnarl.types import Receipt

    logging.basicConfig(format="%(message)s")
    logging.getLogger("unsnarl").setLevel(logging.INFO)
    receipt = Receipt()
    options = reading.options() | models.options() | spelling.options()
    training = learning.train(
        task,
        data,
        output,
        config=config,
        split=split,
        label=label,
        unit=unit,
        receipt=receipt,
        **options,
    )
    show_receipt(receipt)
    suffix = ", after" if training.before else ""
    _print_scores(
        {f"{name}, before": scores for name, scores in training.before.items()}
        | {f"{name}{suffix}": scores for name, scores in training.after.items()}
    )
    say(f"Wrote    {output}. Use it with --model {output}")


def evaluate(
    task: Task,
    data: Data,
    /,
    *,
    as_json: AsJson = False,
    split: Split = None,
    label: Label = None,
    unit: Unit = None,
    reading: Reading = _READING,
    models: Models = _MODELS,
    spelling: Spelling = _SPELLING,
    live: Live = False,
    workers: Workers = None,
) -> None:
    """Score a model against labelled data."""
    from unsnarl.api import learning
    from unsnarl.types import Receipt

    receipt = Receipt()
    options = reading.options() | models.options() | spelling.options()
    scores = learning.evaluate(
        task,
        data,
        split=split,
        label=label,
        unit=unit,
        live=live,
        workers=workers,
        receipt=receipt,
        **options,
    )
    show_receipt(receipt)
    if as_json:
        print(json.dumps({"task": task, "models": receipt.models, "scores": scores}, indent=2))
    else:
        _print_scores(scores)


def models(*, as_json: AsJson = False) -> None:
    """List the bundled models."""
    import msgspec

    from unsnarl.models import bundled_models

    bundled = bundled_models()
    if as_json:
        print(json.dumps({m.name: msgspec.to_builtins(m.manifest) for m in bundled}, indent=2))
        return
    _print_table(
        ["model", "task", "method", "MB", "description"],
        (
            [
                m.name,
                m.manifest.task,
                m.manifest.method,
                f"{m.size / 1e6:.2f}",
                m.manifest.description,
            ]
            for m in bundled
        ),
    )


def _print_scores(scores: Mapping[str, Mapping[str, float]]) -> None:
    metrics = dict.fromkeys(metric for row in scores.values() for metric in row)
    if metrics:
        _print_table(
            ["", *scores],
            (
                [
                    metric,
                    *(f"{row[metric]:.1f}" if metric in row else "" for row in scores.values()),
                ]
                for metric in metrics
            ),
        )


def _print_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(markup=False, highlight=False).print(table)
