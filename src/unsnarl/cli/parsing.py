"""From the words of a command line, and the user's settings, to a command and its arguments."""

from collections.abc import Callable, Sequence
from inspect import BoundArguments

from cyclopts import CycloptsError

from unsnarl.cli.app import app
from unsnarl.cli.settings import apply_settings
from unsnarl.errors import UsageError


def parse(words: Sequence[str]) -> tuple[Callable[..., object], BoundArguments]:
    app.config = (apply_settings,)
    try:
        command, given, _ = app.parse_args(words, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        name = " ".join(["unsnarl", *(error.command_chain or ())])
        raise UsageError(f"{' '.join(str(error).split())} See `{name} --help`.") from None
    return command, given
