"""Puts the routes, the assets and the guard together."""

import mimetypes
from collections.abc import Collection
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from unsnarl.errors import StoreError, UnsnarlError
from unsnarl.server.guard import Guard
from unsnarl.server.metrics import Timing
from unsnarl.server.replies import SCHEMAS, Json, refusal
from unsnarl.server.routes import analyses, bots, corrections, explorer, jobs, live, pages, search
from unsnarl.server.site import Site

#: Windows takes these from its registry, which may call a script plain text.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        components = schema.setdefault("components", {})
        components["schemas"] = SCHEMAS | components.get("schemas", {})
        components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return schema | {"security": [{"token": []}]}


def create_app(site: Site, token: str, hosts: Collection[str] = ()) -> ASGIApp:
    app = _App(
        title="unsnarl",
        version=version("unsnarl"),
        default_response_class=Json,
        exception_handlers={UnsnarlError: _explain, RequestValidationError: _explain_fields},
        # These pages load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        # Traces would hold queries and the token, and an environment variable can send them away.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site = site
    app.include_router(pages.router)
    for module in (analyses, search, corrections, jobs, live, bots, explorer):
        app.include_router(module.router)
    for suffix, kind in _MEDIA_TYPES.items():
        mimetypes.add_type(kind, suffix)
    for package in ("report", "server"):
        app.mount(f"/{package}", StaticFiles(packages=[(f"unsnarl.{package}", "assets")]))
    app.add_middleware(Guard, token=token, hosts=hosts, max_upload=site.max_upload)
    return Timing(app, site.metrics)


async def _explain(_: Request, error: UnsnarlError) -> Response:
    return refusal(503 if isinstance(error, StoreError) else 400, str(error))


async def _explain_fields(_: Request, error: RequestValidationError) -> Response:
    faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
    return refusal(422, f"{'; '.join(faults)}.")
