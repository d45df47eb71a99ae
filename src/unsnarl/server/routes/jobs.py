"""Importing, analysing again and retraining, all of which wait in one queue."""

import os
import re
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from unsnarl.errors import StoreError
from unsnarl.retraining.cases import FEWEST
from unsnarl.server.guard import UPLOADS
from unsnarl.server.jobs import Job
from unsnarl.server.replies import Json, content, gives, schema_of
from unsnarl.server.routes.corrections import Task
from unsnarl.server.site import Here, Number
from unsnarl.store import corrections, importing, models
from unsnarl.store.schema import pending

router = APIRouter(tags=["jobs"])

_QUEUED: dict[int | str, dict[str, object]] = {202: content(schema_of(Job))}
_FILE = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


@router.post(UPLOADS, status_code=202, responses=_QUEUED, openapi_extra=_FILE)
async def upload(
    site: Here,
    request: Request,
    name: Annotated[str, Query(description="The file's name, which may name its channel.")],
    include_private: bool = False,
    timezone: str | None = None,
    day_first: bool | None = None,
) -> Json:
    """Import the export that is the request's body. Send a folder as a zip."""
    job = site.queue.reserve("import", _file_name(name))
    try:
        path = site.queue.folder(job) / job.subject
        with os.fdopen(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600), "wb") as file:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
    except BaseException as error:
        site.queue.cancel(job.id)
        if isinstance(error, OSError):
            raise StoreError(f"Cannot save the upload: {error.strerror}.") from None
        raise
    options = {"include_private": include_private, "timezone": timezone, "day_first": day_first}
    return Json(site.queue.start(job, path=str(path), options=options), 202)


@router.get(UPLOADS)
def imports(site: Here) -> Json:
    """The receipts of the latest imports, and whether one was left unfinished."""
    with site.store.database.read() as db:
        return Json(
            {
                "imports": importing.receipts(db),
                "unfinished": db.scalar(select(pending.c.message).limit(1)) is not None,
                "max_upload": site.max_upload,
                "version": version("unsnarl"),
            }
        )


@router.post("/api/analysis", status_code=202, responses=_QUEUED)
def analyse(site: Here, again: bool = False) -> Json:
    """Finish an import that was cut off, or analyse every stored message `again`."""
    return Json(site.queue.start(site.queue.reserve("analysis", ""), again=again), 202)


@router.get("/api/models")
def history(site: Here) -> Json:
    """Each retraining with its scores, the latest first, and each task's count of corrections."""
    with site.store.database.read() as db:
        return Json(
            {"trials": models.history(db), "corrections": corrections.counts(db), "fewest": FEWEST}
        )


@router.post("/api/models/{task}", status_code=202, responses=_QUEUED)
def retrain(site: Here, task: Task) -> Json:
    """Fit a model to the corrections, and switch to it if it is no worse on those held out."""
    return Json(site.queue.start(site.queue.reserve("retrain", task), task=task), 202)


@router.delete("/api/models/{task}", status_code=204)
def undo(site: Here, task: Task) -> None:
    """Go back to the model that was in use before the last retraining."""
    if not site.store.undo_retraining(task):
        raise HTTPException(404, "The bundled model is in use already.")


@router.get("/api/jobs", responses=gives(schema_of(list[Job])))
async def jobs(site: Here) -> Json:
    """The latest first."""
    return Json(site.queue.jobs())


@router.delete("/api/jobs/{number}", responses=gives(schema_of(Job)))
def cancel(site: Here, number: Number) -> Json:
    return Json(site.queue.cancel(number))


def _file_name(given: str) -> str:
    """Only ever a plain name, inside a folder of our own."""
    name = re.sub(r'[\x00-\x1f<>:"|?*\ud800-\udfff]', "_", re.split(r"[/\\]", given)[-1])
    return name.encode()[-200:].decode(errors="ignore").strip(". ") or "upload"
