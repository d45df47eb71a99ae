"""The parser that knows every command."""

from cyclopts import App, Group, Parameter

from unsnarl.cli import help
from unsnarl.cli.commands import COMMANDS, SUMMARY

app = App(
    name="unsnarl",
    help=SUMMARY,
    help_format="plaintext",
    help_formatter=help.Formatter(),
    default_parameter=Parameter(negative=(), show_default=False),
    group_parameters=Group("Options", sort_key=0),
)
for commands in COMMANDS.values():
    for name, home, summary in commands:
        app.command(f"unsnarl.cli.commands.{home}", name=name, help=summary)
