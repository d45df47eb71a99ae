"""The commands that run the bot, on a platform or on an export."""

import json
import os
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

from cyclopts import App, Group, Parameter, validators

from unsnarl.cli import chat
from unsnarl.cli.archive import Db
from unsnarl.cli.display import say, show_receipt, with_progress
from unsnarl.cli.options import Inputs, Privacy, Reading
from unsnarl.errors import UsageError, needs_extra

if TYPE_CHECKING:
    from unsnarl.bot.events import Platform
    from unsnarl.bot.policy import Limits

bot = App(name="bot", help="Point misplaced and repeated questions the right way, quietly.")

_DAYS = Parameter(validator=validators.Number(gte=1, lte=36_500), show_default=True)
_HOURS = Parameter(validator=validators.Number(gte=0, lte=8760), show_default=True)
Port = Annotated[int | None, Parameter(validator=validators.Number(gte=1, lte=65_535))]


@Parameter(name="*", group=Group("Restraint"))
@dataclass(frozen=True, kw_only=True)
class Restraint:
    cool_down: Annotated[float, _HOURS] = 24
    """Hours between two nudges to one person."""
    channel_cap: Annotated[int, Parameter(show_default=True)] = 3
    """The most nudges in one channel in 24 hours."""

    def limits(self) -> "Limits":
        from unsnarl.bot.policy import Limits

        return Limits(timedelta(hours=self.cool_down), self.channel_cap)


@Parameter(name="*", group=Group("Running"))
@dataclass(frozen=True, kw_only=True)
class Running:
    db: Db = None
    admin: list[str] = field(default_factory=list)
    """Who may change settings: a user id, or on IRC a services account. May be repeated."""
    history: list[str] = field(default_factory=list)
    """An export of this workspace to learn from. Once is enough. May be repeated."""
    keep_days: Annotated[int, _DAYS] = 90
    """Messages and nudges are deleted after this long."""


_RESTRAINT, _RUNNING, _READING, _PRIVACY = Restraint(), Running(), Reading(), Privacy()


@bot.command
def backtest(
    inputs: Inputs,
    /,
    *,
    history: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    sensitivity: Literal["low", "normal", "high"] = "normal",
    descriptions: Path | None = None,
    descriptions_only: bool = False,
    restraint: Restraint = _RESTRAINT,
    privacy: Privacy = _PRIVACY,
    reading: Reading = _READING,
) -> None:
    """See what the bot would have said in an export. Nothing is stored or sent.

    Parameters
    ----------
    history
        An earlier export to learn from first. May be repeated.
    output
        Write one record for each nudge: .jsonl or .csv, or - for standard output.
    sensitivity
        How readily it suggests a channel; by default, normal.
    descriptions
        A YAML or JSON file of channels' descriptions and keywords, or Slack's channels.json.
    descriptions_only
        Route as on Discord, learning nothing from what messages say.
    """
    from unsnarl.api.reading import Options
    from unsnarl.bot import policy
    from unsnarl.bot.backtest import Backtest, sources
    from unsnarl.output import write_records
    from unsnarl.types import Receipt

    if "-" in inputs and "-" in (history or ()):
        raise UsageError("Standard input cannot be both the input and the history. Save one first.")
    chat.check_output([*inputs, *(history or ())], output or "-", None)
    limits, models, receipt = restraint.limits(), policy.plan(), Receipt()
    receipt.models.update(models.describe())
    options = cast(Options, privacy.options() | reading.options())
    channels, earlier, messages = sources(inputs, history, descriptions, receipt, options)
    level = policy.LEVELS[sensitivity]
    rules = policy.Policy(models, learns_words=not descriptions_only, sensitivity=level)
    trial = Backtest(rules, limits, channels)
    trial.learn(earlier)
    nudges = trial.nudges(messages if output == "-" else with_progress(messages, receipt))
    if output:
        write_records(nudges, output)
    else:
        for _ in nudges:
            pass
    show_receipt(receipt)
    for heading, line in trial.summary():
        say(f"{heading:9}{line}")
    if output not in (None, "-"):
        say(f"Wrote    {output}")


@bot.command
def slack(
    *,
    manifest: bool = False,
    public_url: str | None = None,
    join: bool = False,
    port: Port = None,
    host: str = "127.0.0.1",
    api_url: str = "https://slack.com/api/",
    running: Running = _RUNNING,
    restraint: Restraint = _RESTRAINT,
) -> None:
    """Run on Slack, with SLACK_BOT_TOKEN and SLACK_APP_TOKEN.

    Parameters
    ----------
    manifest
        Print the app's manifest, to paste into Slack, and stop.
    public_url
        With --manifest: where Slack reaches the bot, if you use --port.
    join
        Join every public channel. Otherwise it hears those that it is invited to.
    port
        Take signed HTTP requests here in place of Socket Mode, with SLACK_SIGNING_SECRET.
    host
        The address to listen on, with --port; by default, 127.0.0.1.
    api_url
        Another address of the Web API, such as GovSlack's.
    """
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
    server: int | None = None,
    learn_from_messages: bool = False,
    api_url: str = "https://discord.com/api/v10",
    gateway_url: str = "wss://gateway.discord.gg/",
    running: Running = _RUNNING,
    restraint: Restraint = _RESTRAINT,
) -> None:
    """Run on Discord, with DISCORD_TOKEN.

    Parameters
    ----------
    server
        The server's id, if the bot is in several.
    learn_from_messages
        Learn each channel from its messages. Discord's policy requires its permission for that.
    api_url
        Another address of the API, such as a proxy's.
    gateway_url
        Another address of the gateway.
    """
    from unsnarl.bot.process import secret

    with needs_extra("bots", "The Discord bot"):
        from unsnarl.bot.platforms.discord import Discord
    token = secret("DISCORD_TOKEN", "the token from the app's Bot page")
    platform = Discord(token, api_url, gateway_url, server, running.admin)
    _run(platform, running, restraint, learns_words=learn_from_messages)


@bot.command
def matrix(
    homeserver: str, /, *, running: Running = _RUNNING, restraint: Restraint = _RESTRAINT
) -> None:
    """Run on Matrix, with MATRIX_TOKEN.

    Parameters
    ----------
    homeserver
        Its address, such as https://matrix.example.org.
    """
    from unsnarl.bot.process import secret

    with needs_extra("bots", "The Matrix bot"):
        from unsnarl.bot.platforms.matrix import Matrix
    if not homeserver.startswith(("https://", "http://")):
        raise UsageError("Give the homeserver's whole address, such as https://matrix.example.org.")
    token = secret("MATRIX_TOKEN", "the access token of the bot's account")
    _run(Matrix(token, homeserver, running.admin), running, restraint)


@bot.command
def irc(
    host: str,
    /,
    *,
    channel: list[str],
    port: Port = None,
    nick: Annotated[str, Parameter(show_default=True)] = "unsnarl",
    account: str | None = None,
    no_tls: bool = False,
    running: Running = _RUNNING,
    restraint: Restraint = _RESTRAINT,
) -> None:
    """Run on IRC, with IRC_SASL_PASSWORD or IRC_PASSWORD if the network needs one.

    Parameters
    ----------
    host
        The server's name.
    channel
        A channel to join. The # is optional. May be repeated.
    port
        By default 6697, or 6667 with --no-tls.
    nick
        The bot's nick.
    account
        The account for SASL, if it is not the nick.
    no_tls
        Connect with no encryption.
    """
    with needs_extra("bots", "The IRC bot"):
        from unsnarl.bot.platforms.irc import Irc, Network
    if any(len(name.replace(",", " ").split()) != 1 for name in (nick, *channel)):
        raise UsageError("A nick or a channel has no spaces or commas. Repeat --channel for each.")
    channels = [name if name[0] in "#&" else f"#{name}" for name in channel]
    password, sasl = map(os.environ.get, ("IRC_PASSWORD", "IRC_SASL_PASSWORD"))
    port = port or (6667 if no_tls else 6697)
    network = Network(host, port, nick, channels, not no_tls, password, account, sasl)
    _run(Irc(network, running.admin), running, restraint)


def _run(
    platform: "Platform", running: Running, restraint: Restraint, *, learns_words: bool = True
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
        say(f"History  {len(history):,} messages from the last {running.keep_days:,} days")
    with closing(Database(running.db, create=True)) as database:
        say(f"Store    {database.name}")
        process.run(service.serve(platform, database, options, history))
