"""The commands that run the bot, on a platform or on an export."""

import json
import os
from collections import deque
from dataclasses import dataclass, field
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import App, Group, Parameter
from cyclopts.validators import Number

from unsnarl.cli.display import counting, note, progress, show_receipt
from unsnarl.cli.options import (
    Db,
    Descriptions,
    History,
    Inputs,
    Location,
    Privacy,
    Reading,
    keywords,
    option,
    output_of,
)
from unsnarl.cli.runs import check_paths
from unsnarl.errors import UsageError, needs_extra

if TYPE_CHECKING:
    from unsnarl.bot.events import Platform
    from unsnarl.bot.policy import Limits

bot = App(name="bot", group_parameters=Group("Options", sort_key=0))

_PORTS = Number(gte=1, lte=65_535)


@Parameter(name="*", group=Group.create_ordered("The bot's restraint"), show_default=True)
@dataclass(frozen=True, kw_only=True)
class Restraint:
    cool_down: Annotated[
        float,
        option(
            "HOURS", "The time between two nudges to one person.", validator=Number(gte=0, lte=8760)
        ),
    ] = 24
    channel_cap: Annotated[int, option("N", "The most nudges in one channel in 24 hours.")] = 3

    def limits(self) -> Limits:
        from unsnarl.bot.policy import Limits

        return Limits(timedelta(hours=self.cool_down), self.channel_cap)


@Parameter(name="*", group=Group.create_ordered("The bot's memory and admins"))
@dataclass(frozen=True, kw_only=True)
class Running:
    db: Db = None
    admin: Annotated[
        list[str],
        option(
            "ID",
            "Who may change settings: a user id, or on IRC a services account. May be repeated.",
        ),
    ] = field(default_factory=list)
    history: History = None
    keep_days: Annotated[
        int,
        option(
            "N",
            "Messages and nudges are deleted after this long.",
            validator=Number(gte=1, lte=36_500),
            show_default=True,
        ),
    ] = 90


@bot.command
def backtest(
    inputs: Inputs,
    /,
    *,
    history: History = None,
    sensitivity: Annotated[
        Literal["low", "normal", "high"],
        option("LEVEL", "How readily it suggests a channel.", show_default=True),
    ] = "normal",
    descriptions: Descriptions = None,
    descriptions_only: Annotated[
        bool, option(None, "Route as on Discord, learning nothing from what messages say.")
    ] = False,
    output: Annotated[
        Location | None, output_of("One record for each nudge: .jsonl or .csv. - is JSON Lines.")
    ] = None,
    privacy: Privacy = Privacy(),
    reading: Reading = Reading(),
    restraint: Restraint = Restraint(),
) -> None:
    """See what the bot would have said in an export. Nothing is stored or sent."""
    from unsnarl.api.history import read_sources
    from unsnarl.bot import policy
    from unsnarl.bot.backtest import Backtest
    from unsnarl.output import write_records
    from unsnarl.types import Receipt

    check_paths([*inputs, *(history or ())], output)
    limits, models = restraint.limits(), policy.plan()
    receipt, level = Receipt(models=models.describe()), policy.LEVELS[sensitivity]
    rules = policy.Policy(models, learns_words=not descriptions_only, sensitivity=level)
    options: Any = keywords(privacy, reading)
    with progress("Reading", output) as show:
        sources = read_sources(inputs, history, descriptions, receipt, options)
        trial = Backtest(rules, limits, sources.channels)
        trial.learn(sources.history)
        nudges = trial.nudges(counting(sources.chat, receipt, show))
        if output:
            write_records(nudges, output)
        else:
            deque(nudges, maxlen=0)
    show_receipt(receipt, *trial.summary(), output=output)


@bot.command
def slack(
    *,
    manifest: Annotated[
        bool,
        option(
            None, "Print the app's manifest, to paste into Slack, and stop.", allow_config=False
        ),
    ] = False,
    public_url: Annotated[
        str | None,
        option("URL", "With --manifest: where Slack reaches the bot, if you use --port."),
    ] = None,
    join: Annotated[
        bool,
        option(None, "Join every public channel. Otherwise it hears those that it is invited to."),
    ] = False,
    port: Annotated[
        int | None,
        option(
            "N",
            "Take signed HTTP requests here in place of Socket Mode, with SLACK_SIGNING_SECRET.",
            validator=_PORTS,
        ),
    ] = None,
    host: Annotated[
        str, option("ADDRESS", "The address to listen on, with --port.", show_default=True)
    ] = "127.0.0.1",
    api_url: Annotated[
        str, option("URL", "Another address of the Web API, such as GovSlack's.")
    ] = "https://slack.com/api/",
    running: Running = Running(),
    restraint: Restraint = Restraint(),
) -> None:
    """Run on Slack, with SLACK_BOT_TOKEN and SLACK_APP_TOKEN."""
    if manifest:
        from unsnarl.bot.platforms.slack import manifest as app

        return print(json.dumps(app.manifest(public_url), indent=2))
    from unsnarl.bot.process import secret

    with needs_extra("bots", "The Slack bot"):
        from unsnarl.bot.platforms.slack.adapter import SignedHttp, Slack, SocketMode
    token = secret("SLACK_BOT_TOKEN", "the app's Bot User OAuth Token (xoxb-...)")
    transport = (
        SignedHttp(secret("SLACK_SIGNING_SECRET", "the app's signing secret"), host, port)
        if port
        else SocketMode(secret("SLACK_APP_TOKEN", "an app-level token (xapp-...)"))
    )
    return _run(Slack(token, transport, api_url, running.admin, join), running, restraint)


@bot.command
def discord(
    *,
    server: Annotated[int | None, option("ID", "The server, if the bot is in several.")] = None,
    learn_from_messages: Annotated[
        bool,
        option(
            None,
            "Learn each channel from its messages. That needs Discord's permission, by its policy.",
        ),
    ] = False,
    api_url: Annotated[
        str, option("URL", "Another address of the API, such as a proxy's.")
    ] = "https://discord.com/api/v10",
    gateway_url: Annotated[
        str, option("URL", "Another address of the gateway.")
    ] = "wss://gateway.discord.gg/",
    running: Running = Running(),
    restraint: Restraint = Restraint(),
) -> None:
    """Run on Discord, with DISCORD_TOKEN."""
    from unsnarl.bot.process import secret

    with needs_extra("bots", "The Discord bot"):
        from unsnarl.bot.platforms.discord import Discord
    token = secret("DISCORD_TOKEN", "the token from the app's Bot page")
    platform = Discord(token, api_url, gateway_url, server, running.admin)
    _run(platform, running, restraint, learns_words=learn_from_messages)


@bot.command
def matrix(
    homeserver: Annotated[str, option(None, "Its address, such as https://matrix.example.org.")],
    /,
    *,
    running: Running = Running(),
    restraint: Restraint = Restraint(),
) -> None:
    """Run on Matrix, with MATRIX_TOKEN."""
    from unsnarl.bot.process import secret

    with needs_extra("bots", "The Matrix bot"):
        from unsnarl.bot.platforms.matrix import Matrix
    if not homeserver.startswith(("https://", "http://")):
        raise UsageError("Give the homeserver's whole address, such as https://matrix.example.org.")
    token = secret("MATRIX_TOKEN", "the access token of the bot's account")
    _run(Matrix(token, homeserver, running.admin), running, restraint)


@bot.command
def irc(
    host: Annotated[str, option(None, "The server's name.")],
    /,
    *,
    channel: Annotated[
        list[str], option("NAME", "A channel to join. The # is optional. May be repeated.")
    ],
    port: Annotated[
        int | None, option("N", "By default 6697, or 6667 with --no-tls.", validator=_PORTS)
    ] = None,
    nick: Annotated[str, option("NAME", "The bot's nick.", show_default=True)] = "unsnarl",
    account: Annotated[
        str | None, option("NAME", "The account for SASL, if it is not the nick.")
    ] = None,
    no_tls: Annotated[bool, option(None, "Connect with no encryption.")] = False,
    running: Running = Running(),
    restraint: Restraint = Restraint(),
) -> None:
    """Run on IRC, with IRC_SASL_PASSWORD or IRC_PASSWORD if the network needs one."""
    with needs_extra("bots", "The IRC bot"):
        from unsnarl.bot.platforms.irc.adapter import Irc
        from unsnarl.bot.platforms.irc.session import Network
    if any(len(name.replace(",", " ").split()) != 1 for name in (nick, *channel)):
        raise UsageError("A nick or a channel has no spaces or commas. Repeat --channel for each.")
    channels = [name if name[0] in "#&" else f"#{name}" for name in channel]
    password, sasl = map(os.environ.get, ("IRC_PASSWORD", "IRC_SASL_PASSWORD"))
    port = port or (6667 if no_tls else 6697)
    network = Network(host, port, nick, channels, not no_tls, password, account, sasl)
    _run(Irc(network, running.admin), running, restraint)


def _run(
    platform: Platform, running: Running, restraint: Restraint, *, learns_words: bool = True
) -> None:
    from contextlib import closing

    from unsnarl.api.reading import read
    from unsnarl.bot import process, service
    from unsnarl.bot.workspace import Options
    from unsnarl.store.database import Database

    options = Options(restraint.limits(), timedelta(days=running.keep_days), learns_words)
    history = []
    if running.history:
        history = list(read(running.history, since=options.now() - options.retention))
        note("History", f"{len(history):,} messages from the last {running.keep_days:,} days")
    with closing(Database(running.db, create=True)) as database:
        note("Store", database.name)
        process.run(service.serve(platform, database, options, history))
