"""The live feed."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException
from pydantic import BaseModel, Field

from unsnarl.server.live.keeping import stored
from unsnarl.server.replies import Json, content, schema_of
from unsnarl.server.site import Here, Number, Site
from unsnarl.store.corrected import lexicon
from unsnarl.store.corrections import Revision
from unsnarl.types import Message

router = APIRouter(prefix="/api/live", tags=["live feed"])

#: A reader who is further behind than this gets the latest only.
_AT_ONCE = 50


class Tuning(BaseModel):
    #: One of the names that GET /api/live lists.
    source: str
    keywords: list[Annotated[str, Field(max_length=100)]] = Field([], max_length=50)


@router.get("")
def news(site: Here, after: int = 0) -> Json:
    """The feed's state, the posts after a serial number, and the serials that have not expired."""
    posts = site.feed.posts()
    fresh = [post for post in posts if post.serial > after][-_AT_ONCE:]
    return Json(
        site.feed.status()
        | {"sources": {name: source.label for name, source in site.sources.items()}}
        | {"posts": fresh, "serials": [post.serial for post in posts]}
    )


@router.put("", status_code=204)
def start(site: Here, tuning: Tuning) -> None:
    """Follow a source, in place of any other. A post is shown if it has any of the keywords."""
    if tuning.source not in site.sources:
        raise HTTPException(400, f"Choose a source from: {', '.join(site.sources)}.")
    keywords = [keyword.strip() for keyword in tuning.keywords if keyword.strip()]
    site.feed.start(tuning.source, site.sources[tuning.source], keywords)


@router.delete("", status_code=204)
def stop(site: Here) -> None:
    site.feed.stop()


@router.get("/{number}")
def post(site: Here, number: Number) -> Json:
    """A post with its normalised text."""
    message = _post(site, number)
    with site.store.database.read() as db:
        for entry in stored(db, message):
            return Json(entry.result(lexicon(db)).to_dict())
    return Json(site.analyst.analyse([message], ["normalize"])[0].to_dict())


@router.put("/{number}", openapi_extra={"requestBody": content(schema_of(Revision))})
def revise(site: Here, number: Number, revision: Annotated[dict[str, Any], Body()]) -> Json:
    """Revise a word. The post is then kept in the store."""
    site.feed.kept.revise(_post(site, number), revision, site.analyst.predict)
    site.metrics.corrections.labels("normalize").inc()
    return post(site, number)


def _post(site: Site, serial: int) -> Message:
    if message := site.feed.open(serial):
        return message
    raise HTTPException(404, "This post has expired, or was deleted.")
