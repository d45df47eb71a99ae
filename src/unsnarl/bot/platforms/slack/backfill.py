"""Reads what the bot has missed. Slack may allow one request a minute, so it can resume."""

import logging
import time

from unsnarl.bot.events import Backfilled, Inbox, Marked, RefusedError
from unsnarl.bot.platforms.slack.directory import Directory
from unsnarl.bot.platforms.slack.web import Json, Web

log = logging.getLogger("unsnarl.bot")

#: A reply is listed only under its parent, so parents are read again for this many seconds.
_THREADS_STAY_OPEN = 86_400


async def backfill(web: Web, directory: Directory, inbox: Inbox, channel: str) -> None:
    """Pages run backwards, so the mark is the gap still to read, and where the next one starts."""

    async def read(oldest: str, latest: str, top: str) -> None:
        start = float(oldest) - _THREADS_STAY_OPEN
        period = {"oldest": max(_stamp(start), horizon, key=float), "latest": latest}
        async for page in web.pages("conversations.history", "messages", channel=channel, **period):
            rows: list[Json] = list(page)
            for row in page:
                if row.get("reply_count") and float(row.get("latest_reply", top)) > float(oldest):
                    rows += await _replies(web, channel, row["ts"])
            messages = (directory.message(channel, row) for row in rows)
            inbox.put(Backfilled([message for message in messages if message]))
            if page:
                inbox.put(Marked(channel, [oldest, page[-1]["ts"], top]))
        inbox.put(Marked(channel, [top, top, top]))

    horizon = _stamp(inbox.horizon.timestamp())
    oldest, latest, top = await inbox.mark(channel) or [horizon] * 3
    if oldest != latest and float(latest) > float(horizon):
        await read(oldest, latest, top)
    now = _stamp(time.time())
    await read(max(top, horizon, key=float), now, now)


async def _replies(web: Web, channel: str, parent: str) -> list[Json]:
    """A thread may be gone by now, or closed to a bot's token. The rest is still worth reading."""
    try:
        return await web.listing("conversations.replies", "messages", channel=channel, ts=parent)
    except RefusedError as error:
        log.error("Failed   %s", error)
        return []


def _stamp(seconds: float) -> str:
    return f"{seconds:.6f}"
