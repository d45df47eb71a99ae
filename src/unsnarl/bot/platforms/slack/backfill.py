"""Reads what the bot has missed. Slack may allow one request a minute, so it can resume."""

import time

from unsnarl.bot.events import Backfilled, Inbox, Marked
from unsnarl.bot.platforms.slack.directory import Directory
from unsnarl.bot.platforms.slack.web import Json, Web


async def backfill(web: Web, directory: Directory, inbox: Inbox, channel: str) -> None:
    """Pages run backwards, so the mark is the gap still to read, and where the next one starts."""

    async def read(oldest: str, latest: str, top: str) -> None:
        period = {"channel": channel, "oldest": oldest, "latest": latest}
        async for page in web.pages("conversations.history", "messages", **period):
            rows: list[Json] = list(page)
            for row in page:
                if row.get("reply_count"):
                    thread = {"channel": channel, "ts": row["ts"]}
                    rows += await web.listing("conversations.replies", "messages", **thread)
            messages = (directory.message(channel, row) for row in rows)
            inbox.put(Backfilled([message for message in messages if message]))
            if page:
                inbox.put(Marked(channel, [oldest, page[-1]["ts"], top]))
        inbox.put(Marked(channel, [top, top, top]))

    horizon = f"{inbox.horizon.timestamp():.6f}"
    oldest, latest, top = await inbox.mark(channel) or [horizon] * 3
    if oldest != latest:
        await read(oldest, latest, top)
    now = f"{time.time():.6f}"
    await read(max(top, horizon, key=float), now, now)
