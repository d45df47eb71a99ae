"""The stance command."""

from typing import Annotated

from cyclopts import Parameter, validators

from unsnarl.cli import chat
from unsnarl.cli.display import say, show_receipt
from unsnarl.cli.options import (
    Lang,
    Live,
    Models,
    Output,
    Per,
    Privacy,
    Reading,
    Scheduler,
    Workers,
)
from unsnarl.errors import UsageError

_READING, _MODELS, _PRIVACY = Reading(), Models(), Privacy()


def stance(
    inputs: Annotated[list[str] | None, Parameter(name="INPUT")] = None,
    /,
    *,
    pairs: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    threshold: Annotated[float | None, Parameter(validator=validators.Number(gt=0, lte=1))] = None,
    lang: Lang = None,
    weak_labels: bool = False,
    output: Output = "-",
    per: Per = "message",
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    live: Live = False,
    workers: Workers = None,
    scheduler: Scheduler = None,
) -> None:
    """Say whether each reply attacks its parent, supports it, or does neither.

    Parameters
    ----------
    inputs
        Exports: files, folders or zips. - is standard input.
    pairs
        In place of an export, a file of lines such as {"parent": "...", "reply": "..."}.
    threshold
        Say unsure when the best score is below this. By default, 0.8.
    weak_labels
        Write the pairs that Change My View's rules label, and candidates for you to label.
    """
    if bool(inputs) == bool(pairs) or (pairs and weak_labels):
        raise UsageError("Give either an export or --pairs FILE.")
    scoring = models.options() | {
        "threshold": threshold,
        "lang": lang,
        "workers": workers,
        "scheduler": scheduler,
    }
    if inputs and not weak_labels:
        options = privacy.options() | reading.options() | scoring
        chat.run_analyses(["stance"], inputs, output, per, live, options)
        return

    from unsnarl.api.reading import read, read_options
    from unsnarl.output import write_records
    from unsnarl.types import Receipt

    chat.check_output(inputs or [str(pairs)], output, "message")
    receipt = Receipt()
    if inputs:
        from unsnarl.analyses.stance.published.weak_labels import weak_pairs

        messages = read(inputs, receipt=receipt, **privacy.options(), **reading.options())
        write_records((pair._asdict() for pair in weak_pairs(messages)), output)
    else:
        from unsnarl.api.stance import stance_of_file

        if (privacy, reading, per) != (_PRIVACY, Reading(encoding=reading.encoding), "message"):
            raise UsageError(
                "--pairs scores each line as it is. Leave out the options for exports, such as "
                "--pseudonymize, --channel and --per."
            )
        how = read_options({"encoding": reading.encoding})
        write_records(stance_of_file(str(pairs), how, receipt, **scoring), output)
    show_receipt(receipt)
    if output != "-":
        say(f"Wrote    {output}")
