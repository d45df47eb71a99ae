"""The command line. Results go to standard output, and everything else to standard error."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

from unsnarl.cli import help, process
from unsnarl.cli.display import say
from unsnarl.errors import UnsnarlError, UsageError


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 when done, 1 on an error that the user can fix, and 2 on wrong usage."""
    # Batches make many short-lived objects and few cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    # As it exits, Python would search all that is loaded for cycles, and that is slow.
    atexit.register(gc.freeze)
    words = sys.argv[1:] if arguments is None else arguments
    sys.exit(process.run_to_end(lambda: _status_of(words)))


def _status_of(words: Sequence[str]) -> int:
    try:
        _run(words)
        sys.stdout.flush()
    except UnsnarlError as error:
        say(f"Error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except BrokenPipeError:
        raise
    except OSError as error:
        # Whatever has no advice of its own, such as a full disk under a temporary file.
        where = f"{error.filename}: " if error.filename else ""
        say(f"Error: {where}{error.strerror or error}. Put that right, and run this again.")
        return 1
    return 0


def _run(words: Sequence[str]) -> None:
    if list(words) in ([], ["-h"], ["--help"]):
        help.print_overview()
        return
    # Imported here, so that Ctrl-C is quiet from the first moment.
    from unsnarl.cli.parsing import parse

    command, given = parse(words)
    process.limit_threads(given.arguments.get("workers"))
    command(*given.args, **given.kwargs)
