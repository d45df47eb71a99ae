"""The data behind the explorer's views. Its shape follows the scripts, and is no public API."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from unsnarl.server.explorer.selection import View
from unsnarl.server.explorer.views import VIEWS
from unsnarl.server.replies import Json
from unsnarl.server.site import Here

router = APIRouter(include_in_schema=False)


@router.get("/views/{name}")
def view(site: Here, name: str, settings: Annotated[View, Query()]) -> Json:
    if name not in VIEWS:
        raise HTTPException(404, "There is no such view.")
    with site.store.database.read() as db:
        return Json(VIEWS[name](db, site.cataloguer.current(db), settings))
