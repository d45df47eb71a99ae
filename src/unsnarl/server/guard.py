"""Stands before every request: who may ask, from where, how much, and what the logs may say."""

import hmac
import logging
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unsnarl.server.faults import fault
from unsnarl.server.replies import refusal
from unsnarl.server.templates import render

log = logging.getLogger("unsnarl.server")

#: Bytes in the body of any request but an upload.
MAX_BODY = 1_000_000
UPLOADS = "/api/imports"
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, hosts: Collection[str], max_upload: int) -> None:
        self._app, self._token, self._max_upload = app, token, max_upload
        self._hosts = {host.lower().strip("[]") for host in (*LOOPBACK, *hosts)}
        self._session = hmac.new(token.encode(), b"session", "sha256").hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        has_begun = False

        async def send_guarded(message: Message) -> None:
            nonlocal has_begun
            if message["type"] == "http.response.start":
                has_begun = True
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        limit = self._max_upload if scope["path"] == UPLOADS else MAX_BODY
        try:
            app = self._intercept(Request(scope), limit) or self._app
            await app(scope, _limited(receive, limit), send_guarded)
        except ClientDisconnect:
            pass
        except Exception as error:
            log.error(fault(error))
            if not has_begun:
                failure = refusal(500, "unsnarl failed. Its log says where; please report that.")
                await failure(scope, receive, send_guarded)
        return None

    def _intercept(self, request: Request, limit: int) -> Response | None:
        """The answer to a request that must not reach the app."""
        host, port = _host_and_port(request.headers.get("host", ""))
        # A web page can point a name of its own at 127.0.0.1, and then read what it answers.
        if host not in self._hosts:
            return refusal(400, "Unknown host name. To serve under it, give --allow-host.")
        path, is_reading = request.scope["path"], request.method in ("GET", "HEAD")
        if path == "/healthz" and is_reading:
            return None
        if not is_reading and _is_cross_site(request):
            return refusal(403, "Changes are accepted only from unsnarl's own pages.")
        # Browsers share cookies between ports, so two servers need two names.
        cookie = f"unsnarl-{port}"
        if path == "/" and is_reading and _equal(request.query_params.get("token"), self._token):
            response = RedirectResponse("/", 303)
            is_secure = request.scope["scheme"] == "https"
            response.set_cookie(cookie, self._session, httponly=True, secure=is_secure)
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        has_token = scheme.lower() == "bearer" and _equal(bearer, self._token)
        if not (has_token or _equal(request.cookies.get(cookie), self._session)):
            challenge = {"WWW-Authenticate": "Bearer"}
            if path == "/":
                page = render("login.html", refused="token" in request.query_params)
                return HTMLResponse(page, 401, challenge)
            return refusal(401, "Give the token that `unsnarl serve` printed.", challenge)
        length = request.headers.get("content-length", "")
        return refusal(413, _too_large(limit)) if int(length or 0) > limit else None


def _host_and_port(header: str) -> tuple[str | None, int | None]:
    try:
        parts = urlsplit(f"//{header}")
        return parts.hostname if parts.netloc == header else None, parts.port
    except ValueError:
        return None, None


def _is_cross_site(request: Request) -> bool:
    """Another port of this machine counts as another site, though cookies do not see it so."""
    if site := request.headers.get("sec-fetch-site"):
        return site != "same-origin"
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers["host"]


def _equal(given: str | None, secret: str) -> bool:
    return hmac.compare_digest((given or "").strip().encode(errors="replace"), secret.encode())


def _limited(receive: Receive, limit: int) -> Receive:
    """A body sent in chunks states no length."""
    size = 0

    async def receive_limited() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return receive_limited


def _too_large(limit: int) -> str:
    return f"This is over the limit of {limit // 10**6:,} MB. `unsnarl import` has none."
