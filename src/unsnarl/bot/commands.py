"""What people can tell the bot. A button is a command too."""

import re
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from datetime import timedelta
from typing import Any, NamedTuple

from unsnarl.bot import wording
from unsnarl.bot.events import Asked, Platform
from unsnarl.bot.memory import Answered
from unsnarl.bot.notes import Line, Note, Place, saying, slug
from unsnarl.bot.policy import DAY, LEVELS
from unsnarl.bot.workspace import Workspace
from unsnarl.errors import UsageError
from unsnarl.formats.ids import digest
from unsnarl.store.bots.nudges import Nudge
from unsnarl.store.bots.profiles import Profile
from unsnarl.types import Message

#: A question is listed as unanswered from when it has waited an hour, for a week.
_WAITED, _LISTED_FOR = timedelta(hours=1), 7 * DAY
_MOST_KEYWORDS, _LONGEST = 30, 2000
#: The longer ways to say some commands.
_PHRASES = re.compile(
    r"(where)(?: (?:should|do|can) i (?:ask|post)(?: about)?)?\b|(catch)(?: me)?(?: up)?(?: on)?\b"
    r"|(unanswered)(?: questions)?(?: in)?\b|(\S*)",
    re.IGNORECASE,
)


class _Command(NamedTuple):
    run: Callable[[Asked, str], Awaitable[Note]]
    #: Its line in the help, if it has one.
    usage: str = ""
    for_admins: bool = False


class Commands:
    """A `UsageError` is a refusal, to be told to the person who asked."""

    def __init__(self, workspace: Workspace, platform: Platform) -> None:
        self._workspace, self._platform = workspace, platform
        self._known = {
            "where": _Command(self._where, "where should I ask QUESTION: the best channel for it"),
            "catch": _Command(self._catch_up, "catch me up [#channel]: the last day's talk"),
            "unanswered": _Command(self._unanswered, "unanswered [#channel]: open questions"),
            "mute": _Command(self._mute, "mute, unmute: never nudge you, or do so again"),
            "unmute": _Command(self._unmute),
            "status": _Command(self._status, "status: what I am doing"),
            "show": _Command(self._show),
            "move": _Command(self._move),
            "stay": _Command(self._stay),
            "on": self._switch(
                "Nudges are on.",
                "on, shadow: send nudges, or only record them",
                mode="on",
                paused=False,
            ),
            "shadow": self._switch("I only record nudges now.", mode="shadow", paused=False),
            "pause": self._switch("Paused.", "pause, resume: no nudges or digests", paused=True),
            "resume": self._switch("Resumed.", paused=False),
            "sensitivity": _Command(
                self._sensitivity, f"sensitivity [#channel] {'|'.join(LEVELS)}", True
            ),
            "keywords": _Command(self._keywords, "keywords #channel [WORD, WORD | none]", True),
            "digest": _Command(self._digest, "digest #channel [HOUR in UTC], or digest off", True),
        }

    async def answer(self, asked: Asked) -> Note:
        text = " ".join(asked.text[:_LONGEST].split())
        phrase = _PHRASES.match(text)
        command = phrase and self._known.get(phrase[phrase.lastindex or 0].lower())
        if not (phrase and command):
            usable = (c for c in self._known.values() if asked.is_admin or not c.for_admins)
            return Note([["My commands:"], *([f"• {c.usage}"] for c in usable if c.usage)])
        if command.for_admins and not asked.is_admin:
            return saying("Only an admin, signed in to their account, can change my settings.")
        try:
            return await command.run(asked, text[phrase.end() :].strip())
        except UsageError as refusal:
            return saying(str(refusal))

    async def note_of(self, nudge: Nudge) -> Note:
        places = self._workspace.places
        if nudge.earlier:
            earlier = Answered(*[await self._message(key) for key in nudge.earlier])
            return wording.answered_before(earlier, self._workspace.named[earlier.question.channel])
        target = places[nudge.suggest or ""]
        movable = await self._platform.may_repost(nudge.channel, target.id)
        return wording.better_channel(target, nudge.words, nudge.code, movable=movable)

    async def digest(self, channel: str) -> Note | None:
        """The last day's unanswered questions, of those that all readers of a channel may see."""
        waiting, named = await self._waiting(DAY + _WAITED), self._workspace.named
        open_to_all = {
            name
            for name in {message.channel for message in waiting}
            if named[name].id == channel or await self._platform.may_repost(named[name].id, channel)
        }
        asked = [message for message in waiting if message.channel in open_to_all]
        return wording.questions("Still waiting for an answer:", asked, named) if asked else None

    # For everyone.

    async def _where(self, asked: Asked, question: str) -> Note:
        if not question:
            raise UsageError("Add your question: where should I ask about slow backups?")
        visible = await self._visible(asked)
        names = [name for name, place in visible.items() if not place.read_only]
        found = await to_thread(self._workspace.policy.places_for, question, names)
        lines: list[Line] = [
            ["Or " if rank else "Try ", visible[name], wording.because(words)]
            for rank, (name, words) in enumerate(found)
        ]
        return Note(lines or [["I cannot tell. Try again with more detail."]])

    async def _catch_up(self, asked: Asked, channel: str) -> Note:
        names, workspace = await self._scope(asked, channel), self._workspace
        found = workspace.policy.memory.conversations(names, workspace.options.now() - DAY)
        found = [own for own in found if not all(message.bot for message in own)]
        if not found:
            return saying("It has been quiet for the last 24 hours.")
        longest = sorted(range(len(found)), key=lambda at: len(found[at]))[-wording.LISTED :]
        some = f"The {len(longest)} longest of {len(found):,}" if found[len(longest) :] else "The"
        chosen = [found[at] for at in sorted(longest)]
        heading = f"{some} conversations of the last 24 hours:"
        return wording.conversations(heading, chosen, workspace.named)

    async def _unanswered(self, asked: Asked, channel: str) -> Note:
        names = await self._scope(asked, channel)
        waiting = [m for m in await self._waiting(_LISTED_FOR) if m.channel in names]
        if not waiting:
            return saying("No question of the last week has waited over an hour for an answer.")
        return wording.questions("Waiting for an answer:", waiting, self._workspace.named)

    async def _mute(self, asked: Asked, _: str) -> Note:
        await self._change(lambda profile: profile.muted.add(digest(asked.person)))
        return saying("I will not nudge you again, unless you tell me to unmute.")

    async def _unmute(self, asked: Asked, _: str) -> Note:
        await self._change(lambda profile: profile.muted.discard(digest(asked.person)))
        return saying("I may nudge you again.")

    async def _status(self, asked: Asked, _: str) -> Note:
        workspace, profile = self._workspace, self._workspace.profile
        kept, tally = await to_thread(workspace.figures)
        state = "On" if profile.mode == "on" else "In shadow mode: I record nudges and send none"
        level = next(name for name, value in LEVELS.items() if value == profile.sensitivity)
        lines = [
            f"{'Paused' if profile.paused else state}. Sensitivity is {level}.",
            f"Channels: {len(workspace.places):,}. Messages: {kept:,}, each kept for "
            f"{workspace.options.retention.days:,} days.",
            f"Nudges: {tally['on']:,} sent, {tally['shadow']:,} in shadow mode; "
            f"{tally['moved']:,} moved, {tally['belongs']:,} belonged where they were.",
        ]
        if missing := workspace.policy.openers_missing:
            lines.append(f"I suggest no channel until I have read {missing:,} more openers.")
        if digest(asked.person) in profile.muted:
            lines.append("You have muted me.")
        return Note([[line] for line in lines])

    # Answers to a nudge.

    async def _show(self, asked: Asked, code: str) -> Note:
        nudge, _ = await self._open_nudge(asked, code)
        return await self.note_of(nudge)

    async def _move(self, asked: Asked, code: str) -> Note:
        nudge, message = await self._open_nudge(asked, code)
        source, target = (
            self._workspace.places.get(id or "") for id in (nudge.channel, nudge.suggest)
        )
        if not (source and target and await self._platform.may_repost(source.id, target.id)):
            raise UsageError("I may not repost this. You can still post it there yourself.")
        await self._platform.post(target.id, wording.repost(message, source))
        await to_thread(self._workspace.settle, nudge, message, "moved")
        files = " Its files did not go with it." * bool(message.attachments)
        return saying("Reposted in ", target, f". Look for answers there.{files}")

    async def _stay(self, asked: Asked, code: str) -> Note:
        nudge, message = await self._open_nudge(asked, code)
        await to_thread(self._workspace.settle, nudge, message, "belongs")
        return saying("Thanks. I will remember that it belongs there.")

    async def _open_nudge(self, asked: Asked, code: str) -> tuple[Nudge, Message]:
        nudge = await to_thread(self._workspace.nudge, code)
        if nudge is None:
            raise UsageError("I have no such nudge. It may have expired.")
        if nudge.person != digest(asked.person) and not asked.is_admin:
            raise UsageError("Only the message's author or an admin can answer this.")
        if nudge.outcome in ("moved", "belongs"):
            raise UsageError("That has been answered already.")
        message = await self._message(nudge.message)
        visible = await self._visible(asked)
        earlier = await self._message(nudge.earlier[0]) if nudge.earlier else None
        shown = self._workspace.places.get(nudge.suggest or "")
        if (earlier.channel if earlier else shown and shown.name) not in visible:
            raise UsageError("That is about a channel that you cannot see.")
        return nudge, message

    # For admins.

    def _switch(self, confirmation: str, usage: str = "", **values: Any) -> _Command:
        async def run(*_: object) -> Note:
            await self._set(**values)
            return saying(confirmation)

        return _Command(run, usage, for_admins=True)

    async def _sensitivity(self, asked: Asked, words: str) -> Note:
        channel, _, level = words.lower().rpartition(" ")
        if level not in LEVELS:
            raise UsageError(f"Give one of {', '.join(LEVELS)}, after a #channel if you like.")
        if not channel:
            await self._set(sensitivity=LEVELS[level])
            return saying(f"Sensitivity is {level}, except in channels that have their own.")
        place = await self._place(asked, channel)
        await self._change(lambda profile: profile.sensitivities.update({place.id: LEVELS[level]}))
        return saying("Sensitivity in ", place, f" is {level}.")

    async def _keywords(self, asked: Asked, words: str) -> Note:
        channel, _, listed = words.partition(" ")
        place = await self._place(asked, channel)
        if listed:
            given = (word.strip() for word in listed.split("," if "," in listed else None))
            chosen = () if listed == "none" else tuple(filter(None, given))[:_MOST_KEYWORDS]
            await self._change(lambda profile: profile.keywords.update({place.id: chosen}))
        keywords = self._workspace.profile.keywords.get(place.id)
        return saying("Keywords of ", place, f": {', '.join(keywords or ['none'])}.")

    async def _digest(self, asked: Asked, words: str) -> Note:
        if words == "off":
            await self._set(digest_channel=None)
            return saying("There will be no digest.")
        channel, _, given = words.partition(" ")
        place, hour = await self._place(asked, channel), given.removesuffix(":00") or "9"
        if not (hour.isdecimal() and int(hour) < 24):
            raise UsageError("The hour is from 0 to 23, in UTC.")
        await self._set(digest_channel=place.id, digest_hour=int(hour))
        return saying("I will list unanswered questions in ", place, f" daily at {hour}:00 UTC.")

    # What they share.

    async def _change(self, change: Callable[[Profile], object]) -> None:
        def save() -> None:
            with self._workspace.editing() as profile:
                change(profile)

        await to_thread(save)

    async def _set(self, **values: Any) -> None:
        def assign(profile: Profile) -> None:
            for name, value in values.items():
                setattr(profile, name, value)

        await self._change(assign)

    async def _message(self, key: int) -> Message:
        if message := await to_thread(self._workspace.message, key):
            return message
        raise UsageError("The message is gone.")

    async def _waiting(self, period: timedelta) -> list[Message]:
        now, memory = self._workspace.options.now(), self._workspace.policy.memory
        return await to_thread(list, memory.unanswered(now - period, now - _WAITED))

    async def _visible(self, asked: Asked) -> dict[str, Place]:
        ids = await self._platform.visible_to(asked.person)
        return {place.name: place for place in self._workspace.places.values() if place.id in ids}

    async def _place(self, asked: Asked, channel: str) -> Place:
        """A hidden channel gets the same refusal as one that does not exist."""
        if place := (await self._visible(asked)).get(slug(channel)):
            return place
        raise UsageError("Name a #channel that you can see and that I am in.")

    async def _scope(self, asked: Asked, channel: str) -> set[str]:
        """The named channel, or else the present one, or else all that the person can see."""
        if channel and channel != "everywhere":
            return {(await self._place(asked, channel)).name}
        visible = await self._visible(asked)
        here = {name for name, place in visible.items() if place.id == asked.channel}
        return here if here and not channel else set(visible)
