"""Listening on a port."""

import os
import secrets
import socket
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from unsnarl.errors import UnsnarlError, UsageError

_SHORTEST_TOKEN = 16
_NEXT_PORTS = 20


def choose_token() -> str:
    """A new one at each start, unless scripts or Prometheus need one that stays."""
    token = os.environ.get("UNSNARL_TOKEN", "").strip() or secrets.token_urlsafe(32)
    if len(token) < _SHORTEST_TOKEN or not token.isascii():
        raise UsageError(f"UNSNARL_TOKEN needs at least {_SHORTEST_TOKEN} ASCII characters.")
    return token


def listen(host: str, port: int, *, or_next: bool) -> socket.socket:
    if not 0 <= port <= 65535:
        raise UsageError("--port is a number from 0 to 65535.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for tried in range(port, port + (_NEXT_PORTS if or_next else 1)):
        try:
            listener = socket.create_server((host, tried), family=family, backlog=1024)
        except OSError as error:
            cause = (error.strerror or "").partition(" (")[0]
        else:
            # Otherwise each answer on an open connection waits 40 ms between header and body.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise UnsnarlError(f"Cannot listen on {host}, port {port}: {cause}. Check --host and --port.")


def run(app: ASGIApp, listener: socket.socket) -> None:
    """Until Ctrl-C, or a signal that the command line takes for it."""
    with suppress(KeyboardInterrupt):
        server_for(app).run([listener])


def server_for(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # A request's line holds the token or a query.
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=3,
    )
    return uvicorn.Server(config)
