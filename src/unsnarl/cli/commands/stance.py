"""The stance command."""

from functools import partial
from typing import Annotated, Any

from unsnarl.cli.options import (
    EXPORTS,
    Cluster,
    Confidence,
    Lang,
    Live,
    Location,
    Models,
    Output,
    Per,
    Privacy,
    Reading,
    Sizes,
    Workers,
    inputs_of,
    keywords,
    option,
)
from unsnarl.cli.runs import check_paths, run_on_messages, write_rows
from unsnarl.errors import UsageError


def stance(
    inputs: Annotated[list[Location] | None, inputs_of(EXPORTS)] = None,
    /,
    *,
    pairs: Annotated[
        Location | None,
        option(
            "FILE",
            'In place of INPUT: lines such as {"parent": "...", "reply": "..."}, or a CSV.',
            allow_config=False,
        ),
    ] = None,
    threshold: Confidence = None,
    weak_labels: Annotated[
        bool,
        option(
            None,
            "Write the pairs that Change My View's rules label, and candidates for you to label.",
            allow_config=False,
        ),
    ] = False,
    output: Output = "-",
    per: Per = "message",
    sizes: Sizes = Sizes(),
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    lang: Lang = None,
    models: Models = Models(),
    live: Live = False,
    workers: Workers = None,
    cluster: Cluster = Cluster(),
) -> None:
    if bool(inputs) == bool(pairs) or (pairs and weak_labels):
        raise UsageError("Give either an export or --pairs FILE.")
    if (pairs or weak_labels) and (per != "message" or sizes.keywords()):
        raise UsageError("Pairs are in no conversation. Leave out --per and the sizes.")
    scoring = keywords(models, threshold=threshold, lang=lang, workers=workers)
    if not inputs:
        _score_pairs(str(pairs), output, keywords(privacy, reading), scoring)
    elif weak_labels:
        _label_pairs(inputs, output, keywords(privacy, reading))
    else:
        from unsnarl.api.analysis import analyze

        options = scoring | keywords(privacy, reading, cluster, live=live)
        run_on_messages(partial(analyze, tasks=["stance"]), inputs, options, output, per, sizes)


def _score_pairs(source: str, output: str, reading: Any, scoring: dict[str, Any]) -> None:
    from unsnarl.api.plain import options_for_text
    from unsnarl.api.stance import stance_of_file
    from unsnarl.types import Receipt

    check_paths([source], output)
    how, receipt = options_for_text("--pairs scores each line as it is", reading), Receipt()
    write_rows(stance_of_file(source, how, receipt, **scoring), receipt, output)


def _label_pairs(inputs: list[str], output: str, reading: dict[str, Any]) -> None:
    from unsnarl.analyses.stance.published.weak_labels import weak_pairs
    from unsnarl.api.reading import read
    from unsnarl.types import Receipt

    check_paths(inputs, output)
    receipt = Receipt()
    pairs = weak_pairs(read(inputs, receipt=receipt, **reading))
    write_rows((pair._asdict() for pair in pairs), receipt, output)
