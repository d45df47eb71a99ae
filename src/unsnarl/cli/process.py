"""The command line as a process: its threads, its signals and its pipes."""

import gc
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn

from unsnarl.runners import THREAD_LIMITS

# `kill`, a terminal that closes, and Ctrl-Break. No system has all three.
_REQUESTS_TO_STOP = ("SIGTERM", "SIGHUP", "SIGBREAK")


class _Stopped(KeyboardInterrupt):
    """A signal that is to be treated as Ctrl-C is."""


def limit_threads(cores: int | None) -> None:
    """This has an effect only on the libraries that are not imported yet."""
    if cores:
        os.environ.update(dict.fromkeys(THREAD_LIMITS, str(cores)), OPENBLAS_NUM_THREADS="1")
    if cores == 1:
        os.environ["TOKENIZERS_PARALLELISM"] = "false"
    # Matrices here are small: BLAS threads would only spin, and slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def run_to_end(work: Callable[[], int]) -> int:
    """The exit status. Whatever stops the work unwinds its stack, so that it can clean up."""
    _prepare_streams()
    try:
        with _signals_as_exceptions():
            return work()
    except KeyboardInterrupt as stop:
        status = 128 + int(stop.args[0] if isinstance(stop, _Stopped) else signal.SIGINT)
    except (BrokenPipeError, SystemExit) as end:
        # The reader has seen enough, as `head` does. Rich turns that into an exit of its own.
        if not isinstance(end, BrokenPipeError) and not isinstance(
            end.__context__, BrokenPipeError
        ):
            raise
        status = 0
    # A generator that a traceback kept alive has yet to run its `finally`.
    gc.collect()
    # Python flushes these as it exits, and would wait for a reader, or complain of having none.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status


def _prepare_streams() -> None:
    # A scheduled task, or pythonw, may have none.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are written as UTF-8. Tables and help are in the console's encoding, which may
        # lack a character.
        sys.stdout.reconfigure(errors="replace")


@contextmanager
def _signals_as_exceptions() -> Iterator[None]:
    def stop(number: int, _: object) -> NoReturn:
        raise _Stopped(number)

    known = (getattr(signal, name) for name in _REQUESTS_TO_STOP if hasattr(signal, name))
    # One that is ignored, as under nohup, stays so.
    heeded = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)
