"""The command line. Results go to standard output, and everything else to standard error."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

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
from unsnarl.cli.display import say
from unsnarl.errors import UnsnarlError, UsageError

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


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 when done, 1 on an error that the user can fix, and 2 on wrong usage."""
    # Matrices here are small: BLAS threads would only spin, and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Batches make many short-lived objects and few cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    try:
        app(arguments, exit_on_error=False)
    except CycloptsError:
        sys.exit(2)
    except UnsnarlError as error:
        say(f"Error: {error}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does. Python must not try to flush to it again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(0)
