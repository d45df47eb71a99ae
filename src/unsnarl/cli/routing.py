"""The route command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from unsnarl.cli import chat
from unsnarl.cli.options import Inputs, Live, Models, Output, Privacy, Reading, Workers
from unsnarl.errors import UsageError

_READING, _MODELS, _PRIVACY = Reading(), Models(), Privacy()


def route(
    inputs: Inputs,
    /,
    *,
    history: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    learn: bool = False,
    budget: float | None = None,
    descriptions: Path | None = None,
    output: Output = "-",
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
    models: Models = _MODELS,
    live: Live = False,
    workers: Workers = None,
) -> None:
    """Say which channel each message belongs in, and spot the misplaced ones.

    Parameters
    ----------
    history
        An export to learn the channels from. May be repeated. With none, each message is scored
        from the ones before it.
    learn
        Learn from the input as well as the history, each message after it is scored.
    budget
        The share of rightly placed openers that may get a suggestion. By default, 0.01.
    descriptions
        A YAML or JSON file of channels' descriptions and keywords, or Slack's channels.json.
    """
    from unsnarl.api import routing
    from unsnarl.types import Receipt

    if "-" in inputs and "-" in (history or ()):
        raise UsageError("Standard input cannot be both the input and the history. Save one first.")
    chat.check_output([*inputs, *(history or ())], output, "message")
    receipt = Receipt()
    results = routing.route(
        inputs,
        history=history,
        learn=learn,
        budget=budget,
        descriptions=descriptions,
        live=live,
        workers=workers,
        receipt=receipt,
        **privacy.options() | reading.options() | models.options(),
    )
    chat.write_results(results, output, "message", receipt, flush=live)
