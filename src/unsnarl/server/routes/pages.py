"""The page itself, and what a monitor asks for."""

from fastapi import APIRouter
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import HTMLResponse, PlainTextResponse, Response

from unsnarl.errors import StoreError
from unsnarl.report.page import STYLES
from unsnarl.server.site import Here
from unsnarl.server.templates import render
from unsnarl.store import settings

router = APIRouter(tags=["monitoring"])


@router.get("/", include_in_schema=False)
def page() -> Response:
    return HTMLResponse(render("app.html", styles=STYLES))


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", response_class=PlainTextResponse, openapi_extra={"security": []})
def health(site: Here) -> Response:
    """Whether the store answers. It needs no token, and so says nothing more."""
    try:
        with site.store.database.read() as db:
            settings.get(db, "store")
    except StoreError:
        return PlainTextResponse("unavailable", 503)
    return PlainTextResponse("ok")


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(site: Here) -> Response:
    """In Prometheus's format."""
    with site.store.database.read() as db:
        site.metrics.messages.set(int(site.cataloguer.current(db).conversations.size.sum()))
    return Response(generate_latest(site.metrics.registry), media_type=CONTENT_TYPE_LATEST)
