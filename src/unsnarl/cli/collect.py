"""The commands that fetch chat from a platform."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter, validators

from unsnarl.cli import chat
from unsnarl.cli.articles import articles
from unsnarl.cli.display import say
from unsnarl.cli.options import Output
from unsnarl.errors import InputError

collect = App(name="collect", help="Fetch chat from a platform's API, or articles to train on.")
collect.command(articles)


@collect.command
def reddit(
    subreddit: str,
    /,
    *,
    output: Output = "-",
    limit: Annotated[int, Parameter(validator=validators.Number(gt=0), show_default=True)] = 100,
    sort: Literal["new", "hot", "top", "controversial"] = "new",
    expand: Annotated[int | None, Parameter(validator=validators.Number(gte=0))] = None,
    trees: Path | None = None,
) -> None:
    """Fetch a subreddit's posts with their whole comment trees. Run it again to resume.

    Parameters
    ----------
    subreddit
        Its name, such as changemyview.
    limit
        How many posts.
    sort
        Which of Reddit's listings to take them from; by default, new.
    expand
        At most this many "load more" requests for each post. By default, all.
    trees
        The folder that keeps each finished tree; by default, reddit-SUBREDDIT beside the output.
    """
    from unsnarl.collectors import reddit as collector
    from unsnarl.output import check

    check(output)
    folder = trees or Path(output).parent / f"reddit-{collector.subreddit_name(subreddit)}"
    haul = collector.collect(subreddit, folder, sort=sort, limit=limit, expand=expand)
    say(f"Fetched  {haul.fetched:,} trees into {folder}; {haul.kept:,} were there already")
    for post, count in haul.unexpanded.items():
        say(f"Missing  {count:,} or more comments of post {post}, past --expand")
    for post, cause in haul.failed.items():
        say(f"Missing  post {post}: {cause}. Run again to retry it.")
    if not any(folder.iterdir()):
        raise InputError(f"No post of {subreddit} could be fetched. Check the name, or try later.")
    chat.convert([str(folder)], output=output)
