"""The commands that fetch chat from a platform, and articles to train on."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Group
from cyclopts.validators import Number

from unsnarl.cli.commands import chat
from unsnarl.cli.display import note, progress
from unsnarl.cli.options import Lang, Location, Output, option, output_of
from unsnarl.errors import InputError

collect = App(name="collect", group_parameters=Group("Options", sort_key=0))

_SKIPS_SHOWN = 20


@collect.command
def reddit(
    subreddit: Annotated[str, option(None, "Its name, such as changemyview.")],
    /,
    *,
    limit: Annotated[
        int, option("N", "How many posts.", validator=Number(gt=0), show_default=True)
    ] = 100,
    sort: Annotated[
        Literal["new", "hot", "top", "controversial"],
        option("LISTING", "Which of Reddit's listings to take them from.", show_default=True),
    ] = "new",
    expand: Annotated[
        int | None,
        option(
            "N",
            'At most this many "load more" requests for each post. By default, all.',
            validator=Number(gte=0),
        ),
    ] = None,
    trees: Annotated[
        Path | None,
        option("DIR", "Keeps each finished tree. By default, reddit-SUBREDDIT beside the output."),
    ] = None,
    output: Output = "-",
) -> None:
    """Fetch a subreddit's posts with their whole comment trees. Run it again to resume."""
    from unsnarl.collectors import reddit as collector
    from unsnarl.formats.remote import is_url
    from unsnarl.output import check

    check(output)
    beside = Path() if is_url(output) else Path(output).parent
    folder = trees or beside / f"reddit-{collector.subreddit_name(subreddit)}"
    with progress("Fetching"):
        haul = collector.collect(subreddit, folder, sort=sort, limit=limit, expand=expand)
    note("Fetched", f"{haul.fetched:,} trees into {folder}; {haul.kept:,} were there already")
    for post, count in haul.unexpanded.items():
        note("Missing", f"{count:,} or more comments of post {post}, past --expand")
    for post, cause in haul.failed.items():
        note("Missing", f"post {post}: {cause}. Run again to retry it.")
    if not any(folder.iterdir()):
        raise InputError(f"No post of {subreddit} could be fetched. Check the name, or try later.")
    chat.convert([str(folder)], output=output)


@collect.command
def articles(
    sources: Annotated[
        list[Location],
        option(
            None, "HTML or Markdown files, folders, URLs or sitemaps.", name="SOURCE", required=True
        ),
    ],
    /,
    *,
    unit: Annotated[
        Literal["paragraph", "section"], option("UNIT", "What the labels mark.", show_default=True)
    ] = "paragraph",
    delay: Annotated[
        float,
        option(
            "SECONDS",
            "The wait between requests, or longer if the site asks.",
            validator=Number(gte=0, lte=3600),
            show_default=True,
        ),
    ] = 1.0,
    limit: Annotated[
        int | None, option("N", "Stop after this many articles.", validator=Number(gt=0))
    ] = None,
    output: Annotated[Path, output_of("The folder for train, dev and test.jsonl.", "DIR")],
    lang: Lang = None,
) -> None:
    """Build a corpus for `train segments` from articles, obeying robots.txt."""
    from unsnarl.collectors.articles.corpus import collect
    from unsnarl.formats.files import expanded

    sources = [str(path) for source in sources for path in expanded(source)]
    with progress("Fetching"):
        haul = collect(
            sources, output, by_section=unit == "section", delay=delay, limit=limit, language=lang
        )
    for source, cause in list(haul.skipped.items())[:_SKIPS_SHOWN]:
        note("Skipped", f"{source}: {cause}")
    if len(haul.skipped) > _SKIPS_SHOWN:
        note("Skipped", f"{len(haul.skipped) - _SKIPS_SHOWN:,} more")
    sizes = ", ".join(f"{count:,} {split}" for split, count in haul.sizes.items())
    note("Wrote", f"{output}: {sizes}")
    note("Next", f"unsnarl train segments {output} --unit {unit} -o MODEL")
