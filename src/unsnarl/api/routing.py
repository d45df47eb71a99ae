"""Which channel a message belongs in: for a whole chat, or message by message."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack, overload

from unsnarl.analyses.routing.descriptions import Descriptions, read_descriptions
from unsnarl.analyses.routing.methods import Routing
from unsnarl.analyses.routing.policy import BUDGET, MAX_CHANNELS, check_budget, openers_needed
from unsnarl.analyses.routing.router import Router
from unsnarl.api import tables
from unsnarl.api.analysis import AnalysisOptions, analyze
from unsnarl.api.history import rows_of
from unsnarl.api.reading import Chat, read
from unsnarl.errors import ModelError
from unsnarl.loading import Plan
from unsnarl.notebook import previewed
from unsnarl.types import Analyzed, LeftAlone, Receipt, Route


@overload
def route[Table: tables.Table](chat: Table, **options: Unpack[AnalysisOptions]) -> Table: ...
@overload
def route(chat: Chat, **options: Unpack[AnalysisOptions]) -> Iterator[Analyzed]: ...
@previewed
def route(chat: Any, **options: Any) -> Any:
    """Score each message for every channel, and suggest a better one where it is misplaced.

    >>> about = {"pets": "dogs and cats", "linux": "kernels, drivers and the shell"}
    >>> (result,) = route([{"text": "my puppy chews everything"}], descriptions=about)
    >>> max(result.channel_scores, key=result.channel_scores.get)
    'pets'
    """
    receipt = options["receipt"] = options.get("receipt") or Receipt()
    results = analyze(chat, ["routing"], **options)
    if tables.is_table(chat):
        return results
    return _tallied(results, receipt, options.get("budget") or BUDGET)


def router(
    history: Chat | tables.Table | None = None,
    *,
    budget: float | None = None,
    descriptions: Descriptions | None = None,
    model: str | Path | None = None,
    method: str | None = None,
    encoder: str | None = None,
) -> Router:
    """A router to drive yourself. The same history always gives the same router."""
    if budget is not None:
        check_budget(budget)
    plan = Plan(
        ["routing"],
        model=model,
        method=method,
        encoder=encoder,
        history=None if history is None else read(rows_of(history)),
        budget=budget,
        descriptions=read_descriptions(descriptions),
    )
    chosen, setup = plan.steps["routing"]
    if isinstance(analysis := chosen.start(setup), Routing):
        return analysis.router
    raise ModelError(f"The model {setup.model.name} offers no router. Use unsnarl.route.")


def _tallied(results: Iterable[Analyzed], receipt: Receipt, budget: float) -> Iterator[Analyzed]:
    outcomes, known = Counter[LeftAlone | None](), 0
    for result in results:
        found = result.get(Route)
        outcomes[found.left_alone] += 1
        known = len(found.channel_scores)
        yield result
    openers, early = outcomes.total() - outcomes["reply"], outcomes["too little history"]
    receipt.notes.append(
        f"Suggested another channel for {outcomes[None]:,} of {openers:,} openers."
    )
    if known < 2:
        receipt.notes.append("Routing needs two channels or more. Give a workspace as --history.")
    elif early > 1:  # The very first is too early for any method, even one with no budget.
        receipt.notes.append(
            f"{early:,} openers came too early to be judged: a budget of {100 * budget:g}% needs "
            f"{openers_needed(budget):,} earlier ones. Give more --history, or a larger --budget."
        )
    if beyond := outcomes["too many channels"]:
        receipt.notes.append(
            f"{beyond:,} openers were not judged: routing knows only the first {MAX_CHANNELS} "
            "channels to appear. Choose others by naming them in --descriptions."
        )
