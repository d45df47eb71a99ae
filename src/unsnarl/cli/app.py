"""The list of commands."""

from collections.abc import Callable

from cyclopts import App, Parameter

from unsnarl.cli import (
    archive,
    bot,
    chat,
    collect,
    learning,
    normalize,
    questions,
    routing,
    segment,
    serve,
    stance,
)

app = App(
    name="unsnarl",
    help="Make messy group chat readable, offline. Start with: unsnarl demo",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
_COMMANDS: list[Callable[..., None]] = [
    chat.analyze,
    questions.questions,
    chat.threads,
    normalize.normalize,
    segment.segment,
    routing.route,
    stance.stance,
    chat.convert,
    chat.demo,
    archive.import_,
    archive.search,
    archive.export,
    archive.forget,
    archive.retrain,
    serve.serve,
    learning.train,
    learning.evaluate,
    learning.models,
]
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)
app.command(bot.bot)
app.command(collect.collect)
