"""The bot as a process: its secrets, its log and its end."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from unsnarl.errors import PlatformError

_SECRETS = (
    *("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET", "DISCORD_TOKEN"),
    *("MATRIX_TOKEN", "IRC_PASSWORD", "IRC_SASL_PASSWORD"),
)


def secret(name: str, what: str) -> str:
    value = os.environ.get(name, "").strip()
    if not value or not value.isprintable():
        raise PlatformError(f"Set {name} to {what}. The steps are in docs/bot.md.")
    return value


class _Discreet(logging.Formatter):
    """The libraries log too, and their errors may quote a request."""

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        for name in _SECRETS:
            if value := os.environ.get(name, "").strip():
                line = line.replace(value, f"${name}")
        return line

    def formatException(self, ei: Any) -> str:  # noqa: N802
        return str(ei[0].__name__)


def run(service: Coroutine[Any, Any, None]) -> None:
    """Until Ctrl-C or SIGTERM."""

    async def until_stopped() -> None:
        task = asyncio.create_task(service)
        # Windows has no such signals.
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_Discreet("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # The libraries' warnings quote the events that they could not handle.
    handler.addFilter(
        lambda record: record.name == "unsnarl.bot" or record.levelno >= logging.ERROR
    )
    logging.getLogger("unsnarl.bot").setLevel(logging.INFO)
    logging.getLogger().addHandler(handler)
    try:
        asyncio.run(until_stopped())
    finally:
        logging.getLogger().removeHandler(handler)
