"""Reviewing what a bot said or would have said, and switching it on."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Query
from msgspec.structs import replace
from sqlalchemy import Connection

from unsnarl.server.replies import Json
from unsnarl.server.site import LARGEST, Here
from unsnarl.store.bots import journal, nudges, profiles
from unsnarl.store.bots.nudges import Nudge
from unsnarl.store.bots.profiles import Mode
from unsnarl.types import Message

router = APIRouter(prefix="/api", tags=["bots"])


@router.get("/bots")
def bots(site: Here) -> Json:
    """Each workspace in which a bot has used this store."""
    with site.store.database.read() as db:
        return Json([_summary(db, workspace) for workspace in profiles.workspaces(db)])


@router.put("/bots")
def switch(site: Here, workspace: str, mode: Annotated[Mode, Body(embed=True)]) -> Json:
    """A running bot takes it up with its next message."""
    with site.store.database.write() as db:
        with profiles.editing(db, _known(db, workspace)) as profile:
            profile.mode, profile.paused = mode, False
        return Json(_summary(db, workspace))


@router.get("/nudges")
def latest(
    site: Here,
    workspace: str,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
    offset: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
) -> Json:
    """The latest first. `message` is null where it has been deleted."""
    with site.store.database.read() as db:
        found = nudges.of_workspace(db, _known(db, workspace))[::-1][offset : offset + limit]
        return Json([_shown(db, nudge) for nudge in found])


@router.put("/nudges/{code}")
def judge(
    site: Here,
    code: str,
    outcome: Annotated[Literal["right", "wrong", "belongs"], Body(embed=True)],
) -> Json:
    """`belongs` teaches the bot, as the author's "It belongs here" does. The others are counted."""
    with site.store.database.write() as db:
        if (nudge := nudges.find(db, code)) is None:
            raise HTTPException(404, "There is no such nudge. It may have expired.")
        if nudge.outcome == "moved":
            raise HTTPException(409, "That message has been moved already.")
        nudges.save(db, judged := replace(nudge, outcome=outcome))
        if "belongs" in (nudge.outcome, outcome):
            with profiles.editing(db, nudge.workspace) as profile:
                profile.edition += 1
        return Json(_shown(db, judged))


def _known(db: Connection, workspace: str) -> str:
    if workspace not in profiles.workspaces(db):
        raise HTTPException(404, "No bot has run in that workspace.")
    return workspace


def _summary(db: Connection, workspace: str) -> dict[str, Any]:
    profile = profiles.load(db, workspace)
    return {
        "workspace": workspace,
        "mode": profile.mode,
        "paused": profile.paused,
        "messages": journal.size(db, workspace),
        "nudges": dict(nudges.tally(nudges.of_workspace(db, workspace))),
    }


def _shown(db: Connection, nudge: Nudge) -> dict[str, Any]:
    def message(key: int | None) -> Message | None:
        entry = journal.find(db, key)
        return entry.message if entry else None

    names = profiles.load(db, nudge.workspace).names
    question, answer = nudge.earlier or (None, None)
    return {
        "code": nudge.code,
        "time": nudge.time,
        "mode": nudge.mode,
        "outcome": nudge.outcome,
        "channel": names.get(nudge.channel),
        "message": message(nudge.message),
        "suggest": names.get(nudge.suggest or ""),
        "words": nudge.words,
        "asked_before": message(question),
        "answer": message(answer),
    }
