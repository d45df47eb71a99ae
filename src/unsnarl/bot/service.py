"""The running bot: one queue of events, handled in order."""

import asyncio
import logging
import traceback
from asyncio import to_thread
from collections.abc import Awaitable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from unsnarl.bot import events
from unsnarl.bot.commands import Commands
from unsnarl.bot.events import Event, Platform
from unsnarl.bot.notes import saying
from unsnarl.bot.policy import Advice
from unsnarl.bot.workspace import LATE, Options, Workspace
from unsnarl.errors import StoreError, UnsnarlError
from unsnarl.store.bots import profiles
from unsnarl.store.database import Database
from unsnarl.types import Message

log = logging.getLogger("unsnarl.bot")

_BATCH = 256
_SWEEP = timedelta(hours=1)
#: Seconds: between ticks, before trying the store again, and for a platform to answer.
_TICK, _PAUSE, _PATIENCE = 60, 5, 60


@dataclass(frozen=True)
class Tick:
    """Time has passed."""


class Bot:
    def __init__(self, workspace: Workspace, platform: Platform) -> None:
        self.workspace, self._platform = workspace, platform
        self._commands = Commands(workspace, platform)
        self._queue = asyncio.Queue[Event | Tick]()
        self._sending: set[asyncio.Task[object]] = set()
        self._swept: datetime | None = None

    @property
    def horizon(self) -> datetime:
        return self.workspace.horizon

    def put(self, event: Event | Tick) -> None:
        self._queue.put_nowait(event)

    async def mark(self, name: str) -> Any:
        def read() -> Any:
            with self.workspace.database.read() as db:
                return profiles.load(db, self.workspace.name).marks.get(name)

        await self._queue.join()
        return await to_thread(read)

    async def idle(self) -> None:
        """Wait until all that was put has been handled, and all replies have gone."""
        await self._queue.join()
        await asyncio.gather(*self._sending)

    async def run(self) -> None:
        """Until cancelled. What the platform has delivered by then is still handled."""
        chores = asyncio.gather(self._work(), self._keep_time())
        try:
            await self._platform.listen(self)
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.idle(), _PATIENCE)
            chores.cancel()
            await asyncio.gather(chores, return_exceptions=True)

    async def _keep_time(self) -> None:
        while True:
            self.put(Tick())
            await asyncio.sleep(_TICK)

    async def _work(self) -> None:
        while True:
            batch = [await self._queue.get()]
            batch += [self._queue.get_nowait() for _ in range(min(self._queue.qsize(), _BATCH))]
            for is_talk, run in groupby(batch, lambda event: isinstance(event, events.Heard)):
                for group in [list(run)] if is_talk else ([event] for event in run):
                    await self._persevere(group)
            for _ in batch:
                self._queue.task_done()

    async def _persevere(self, group: Sequence[Event | Tick]) -> None:
        """Events wait out a store that is full or down. Any other failure costs them alone."""
        while True:
            try:
                return await self._handle(group)
            except StoreError as error:
                _report(error)
                await asyncio.sleep(_PAUSE)
            except Exception as error:
                _report(error)
                return self.workspace.distrust()

    async def _handle(self, group: Sequence[Event | Tick]) -> None:
        workspace = self.workspace
        match group[0]:
            case events.Heard():
                heard = [event.message for event in group if isinstance(event, events.Heard)]
                for advice in await to_thread(workspace.hear, heard):
                    await _attempt(self._nudge(advice))
            case events.Asked(time=datetime() as time) if workspace.options.now() - time > LATE:
                log.warning("Ignored  a command that came over five minutes late")
            case events.Asked() as asked:
                await to_thread(workspace.refresh)
                note = await _attempt(self._commands.answer(asked))
                self._send(asked.reply(note or saying("That did not work. Try again later.")))
            case events.Joined(places):
                known = workspace.places.keys() or None
                await to_thread(workspace.join, places)
                if known != workspace.places.keys():
                    log.info("Channels %d; mode %s", len(workspace.places), workspace.profile.mode)
            case events.Backfilled(messages):
                await to_thread(workspace.backfill, messages)
            case events.CaughtUp():
                await to_thread(workspace.catch_up)
            case events.Marked(name, value):
                await to_thread(self._save_mark, name, value)
            case events.Edited(id, text, editor):
                await to_thread(workspace.edit, id, text, editor)
            case events.Deleted(ids):
                await to_thread(workspace.delete, ids)
            case events.ThreadDeleted(channel, root):
                await to_thread(workspace.delete_thread, channel, root)
            case Tick():
                await self._do_chores()

    async def _nudge(self, advice: Advice) -> None:
        """It is recorded before it is sent, so a crash can lose a nudge but never double one."""
        workspace, message = self.workspace, advice.message
        nudge = await to_thread(workspace.admit, advice)
        if nudge is None or message.person is None:
            return
        visible = await self._platform.visible_to(message.person)
        if workspace.named[advice.reveals].id not in visible:
            return
        note = await self._commands.note_of(nudge) if nudge.mode == "on" else None
        if await to_thread(workspace.record, nudge):
            log.info("%s one message", "Nudged  " if note else "Shadowed")
            if note:
                self._send(self._platform.nudge(nudge.channel, message, note, nudge.code))

    async def _do_chores(self) -> None:
        workspace, now = self.workspace, self.workspace.options.now()
        if self._swept is None or now - self._swept >= _SWEEP:
            await to_thread(workspace.expire)
            await to_thread(workspace.catch_up)
            self._swept = now
        await to_thread(workspace.refresh)
        profile, today = workspace.profile, now.date().isoformat()
        channel, is_time = profile.digest_channel, now.hour >= profile.digest_hour
        if (
            channel in workspace.places
            and is_time
            and profile.digested < today
            and not profile.paused
        ):
            await to_thread(self._save_digested, today)
            if note := await _attempt(self._commands.digest(channel)):
                self._send(self._platform.post(channel, note))

    def _save_mark(self, name: str, value: Any) -> None:
        with self.workspace.editing() as profile:
            profile.marks[name] = value

    def _save_digested(self, day: str) -> None:
        with self.workspace.editing() as profile:
            profile.digested = day

    def _send(self, sending: Awaitable[object]) -> None:
        """A slow platform must not hold up the queue."""
        task = asyncio.create_task(_attempt(sending))
        self._sending.add(task)
        task.add_done_callback(self._sending.discard)


async def serve(
    platform: Platform, database: Database, options: Options, history: Iterable[Message] = ()
) -> None:
    try:
        workspace = await to_thread(Workspace, database, await platform.open(), options, history)
        log.info("Signed in to %s", workspace.name)
        await Bot(workspace, platform).run()
    finally:
        await platform.close()


async def _attempt[T](action: Awaitable[T]) -> T | None:
    """Whatever talks to a platform may fail or hang, and the bot goes on."""
    try:
        async with asyncio.timeout(_PATIENCE):
            return await action
    except Exception as error:
        _report(error)
        return None


def _report(error: Exception) -> None:
    """Other programs' errors may quote a message, so only their kind and place are logged."""
    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = f"{type(error).__name__} in {place.name} ({place.filename}:{place.lineno})"
    log.error("Failed   %s", error if isinstance(error, UnsnarlError) else cause)
