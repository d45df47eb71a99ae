"""The command that cuts text, captions and chat into segments."""

from typing import Annotated, Any

from unsnarl.cli.display import counting, progress, show_receipt
from unsnarl.cli.options import (
    Cluster,
    Granularity,
    Lang,
    Location,
    Models,
    Privacy,
    Reading,
    Sizes,
    Unit,
    Workers,
    inputs_of,
    keywords,
    option,
    output_of,
)
from unsnarl.cli.runs import check_paths
from unsnarl.errors import UsageError


def segment(
    inputs: Annotated[
        list[Location] | None, inputs_of("Text, Markdown, captions or exports.")
    ] = None,
    /,
    *,
    sentences: Annotated[
        Location | None,
        option(
            "FILE",
            "In place of INPUT: lines of [[sentence, label], ...], to be labelled anew.",
            allow_config=False,
        ),
    ] = None,
    unit: Unit = None,
    granularity: Granularity = None,
    threshold: Annotated[
        float | None, option("SCORE", "Cut where a gap's score, from 0 to 1, is above this.")
    ] = None,
    output: Annotated[
        Location | None,
        output_of(
            ".jsonl, .csv, .txt or .md; for captions also .vtt; for chat any output of analyze. "
            "- is JSON Lines. Without it, text gives paragraphed text and captions give chapters."
        ),
    ] = None,
    sizes: Sizes = Sizes(),
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    lang: Lang = None,
    models: Models = Models(),
    workers: Workers = None,
    cluster: Cluster = Cluster(),
) -> None:
    from unsnarl.api import segment_files
    from unsnarl.api.segmenting import Segmenter
    from unsnarl.types import Receipt

    if (sentences is None) == (not inputs):
        raise UsageError("Give either an INPUT or --sentences FILE. - is standard input.")
    check_paths(inputs or [str(sentences)], output)
    cutting = keywords(sizes, unit=unit, granularity=granularity, threshold=threshold, lang=lang)
    segmenter = Segmenter(**cutting, **keywords(models, cluster, workers=workers))
    receipt = Receipt(models=segmenter.describe())
    how: Any = keywords(privacy, reading)
    with progress("Reading", output or "-") as show:
        job = segment_files.Job(
            segmenter, output, receipt, lambda rows: counting(rows, receipt, show)
        )
        if inputs:
            job.cut(inputs, how, titled=unit in ("section", "topic"))
        else:
            job.label(str(sentences), how)
    show_receipt(receipt, output=output)
