"""Errors that a user can fix. Each message names the cause and the next step."""

from collections.abc import Iterator
from contextlib import contextmanager


class UnsnarlError(Exception):
    """The base of every error that the command line shows without a traceback."""


class InputError(UnsnarlError):
    """An input is missing, damaged, ambiguous, unrecognised or past a limit."""


class OutputError(UnsnarlError):
    """An output cannot be written."""


class ModelError(UnsnarlError):
    """A model is missing, damaged or does not fit the job."""


class StoreError(UnsnarlError):
    """The store is missing, busy, full, out of reach or from a newer version."""


class PlatformError(UnsnarlError):
    """A chat platform is out of reach, or refuses a bot's token or request."""


class WorkerError(UnsnarlError):
    """A worker process or a cluster is out of reach, or was lost before the work was done."""


class UsageError(UnsnarlError):
    """An option has a value that makes no sense, or options contradict each other."""


class MissingExtraError(UnsnarlError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency, so that a failure says what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs the package {error.name!r}. "
            f'In your copy of unsnarl, run: pip install ".[{extra}]"'
        ) from error
