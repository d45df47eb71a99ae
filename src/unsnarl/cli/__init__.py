"""The command line. Results go to standard output, and everything else to standard error."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from unsnarl.cli import process
from unsnarl.errors import UnsnarlError, UsageError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 when done, 1 on an error that the user can fix, and 2 on wrong usage."""
    # Batches make many short-lived objects and few cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    sys.exit(process.run_to_end(lambda: _run(arguments)))


def _run(arguments: Sequence[str] | None) -> int:
    # Imported here, so that Ctrl-C is quiet from the first moment.
    from cyclopts import CycloptsError

    from unsnarl.cli.app import app
    from unsnarl.cli.display import say

    try:
        command, given, _ = app.parse_args(arguments, exit_on_error=False)
        process.limit_threads(given.arguments.get("workers"))
        command(*given.args, **given.kwargs)
    except CycloptsError:
        return 2
    except UnsnarlError as error:
        say(f"Error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    return 0
