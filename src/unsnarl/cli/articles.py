"""The command that builds a training corpus for segments."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from unsnarl.cli.display import say

_SHOWN = 20


def articles(
    sources: Annotated[list[str], Parameter(name="SOURCE", required=True)],
    /,
    *,
    output: Annotated[Path, Parameter(name=["--output", "-o"])],
    unit: Literal["paragraph", "section"] = "paragraph",
    delay: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=3600))] = 1.0,
    limit: Annotated[int | None, Parameter(validator=validators.Number(gt=0))] = None,
    lang: str | None = None,
) -> None:
    """Build a corpus for `train segments` from articles, obeying robots.txt.

    Parameters
    ----------
    sources
        HTML or Markdown files, folders, URLs or sitemaps.
    output
        The folder for train.jsonl, dev.jsonl and test.jsonl.
    unit
        What the labels mark; by default, paragraphs.
    delay
        The seconds between requests: 1 by default, and more if the site asks.
    limit
        Stop after this many articles.
    lang
        The language whose abbreviations to expect, such as ru. By default it is detected.
    """
    from unsnarl.collectors.articles.corpus import collect

    haul = collect(
        sources, output, by_section=unit == "section", delay=delay, limit=limit, language=lang
    )
    for source, cause in list(haul.skipped.items())[:_SHOWN]:
        say(f"Skipped  {source}: {cause}")
    if len(haul.skipped) > _SHOWN:
        say(f"Skipped  {len(haul.skipped) - _SHOWN:,} more")
    sizes = ", ".join(f"{count:,} {split}" for split, count in haul.sizes.items())
    say(f"Wrote    {output}: {sizes}")
    say(f"Next     unsnarl train segments {output} --unit {unit} -o MODEL")
