"""One workspace's policy, kept in step with the store. Its methods block, and take turns."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from unsnarl.analyses.routing.settings import Channel
from unsnarl.bot import policy
from unsnarl.bot.memory import KEPT
from unsnarl.bot.notes import Place, slug
from unsnarl.bot.policy import DAY, Advice, Limits, Policy, Told
from unsnarl.errors import UsageError
from unsnarl.formats.ids import digest
from unsnarl.store import removal, rows, upkeep
from unsnarl.store.bots import journal, nudges, profiles
from unsnarl.store.bots.journal import Entry
from unsnarl.store.bots.nudges import Nudge, Outcome
from unsnarl.store.bots.profiles import Profile
from unsnarl.store.database import Database
from unsnarl.store.names import name_key
from unsnarl.types import Message

#: A message that takes longer than this to be weighed gets no nudge: its author has moved on.
LATE = timedelta(minutes=5)


@dataclass(frozen=True)
class Options:
    limits: Limits = field(default_factory=Limits)
    retention: timedelta = 90 * DAY
    #: False routes by the channels' descriptions alone.
    learns_words: bool = True
    now: Callable[[], datetime] = lambda: datetime.now(UTC)

    def __post_init__(self) -> None:
        if self.retention < self.limits.reach:
            raise UsageError("--keep-days must be 1 or more, and cover the cool-down.")


class Workspace:
    """Messages come in with their channels' ids. In the policy they have the channels' names."""

    def __init__(
        self, database: Database, name: str, options: Options, history: Iterable[Message] = ()
    ) -> None:
        self.database, self.name, self.options = database, name, options
        self.places: dict[str, Place] = {}
        self.named: dict[str | None, Place] = {}
        self.profile = Profile()
        self._models = policy.plan()
        self.policy = Policy(self._models)
        #: The profile's edition when the journal was last read, or None if it must be read again.
        self._edition: int | None = None
        self._described: object = None
        #: The policy has learned text that is gone, or has yet to learn a backfill.
        self._is_behind = False
        self._joined: Sequence[Place] = ()
        #: By name, until the bot is in such a channel.
        self._history = defaultdict[str, list[Message]](list)
        for message in history:
            if message.time and message.time >= self.horizon:
                self._history[slug(message.channel or "")].append(message)

    @property
    def horizon(self) -> datetime:
        return self.options.now() - self.options.retention

    def join(self, places: Sequence[Place]) -> None:
        before, self._joined = self.places, places
        self._name_places()
        if _names(before) != _names(self.places):
            self._edition = None
        with self.editing() as profile:
            profile.names |= _names(self.places)
        for place in self.places.values():
            earlier = self._history.pop(place.name, [])
            self.backfill([replace(message, channel=place.id) for message in earlier])

    def refresh(self) -> None:
        """Take up what commands, the web app and `unsnarl forget` have changed."""
        with self.database.read() as db:
            self.profile = profiles.load(db, self.name)
        if self.profile.edition != self._edition:
            self._relearn()
        self._describe()

    def distrust(self) -> None:
        """Something failed half way, so read the journal again."""
        self._edition = None

    def catch_up(self) -> None:
        if self._is_behind:
            self.distrust()
        self.refresh()

    def expire(self) -> None:
        with self.database.write() as db:
            self._is_behind |= bool(journal.expire(db, self.name, self.horizon))
            nudges.expire(db, self.name, self.horizon)

    @contextmanager
    def editing(self) -> Iterator[Profile]:
        with self.database.write() as db, profiles.editing(db, self.name) as self.profile:
            yield self.profile

    def hear(self, messages: Sequence[Message]) -> list[Advice]:
        """A message is stored before it is weighed, so a repeat of it is never weighed again."""
        self.refresh()
        new, now = self._store(messages), self.options.now()
        return self.policy.hear(new, [self._is_due(message, now) for message in new])

    def backfill(self, messages: Sequence[Message]) -> None:
        for batch in rows.batches(messages):
            self._is_behind |= bool(self._store(batch))

    def edit(self, id: str, text: str, editor: str | None) -> None:
        key = journal.key(self.name, id)
        with self.database.write() as db:
            entry = journal.find(db, key)
            if entry and entry.message.text != text and editor in (None, entry.message.person):
                journal.edit(db, key, entry.message, text)
                nudges.unquote(db, [key])
                self.policy.memory.edit(id, text)
                self._is_behind = True

    def delete(self, ids: Sequence[str]) -> None:
        keys = [journal.key(self.name, id) for id in ids]
        with self.database.write() as db:
            self._is_behind |= bool(journal.remove(db, keys))
            nudges.unquote(db, keys)
            # This also bars them, in case one is delivered again or is in an export.
            upkeep.discard(db, ids)
        self.policy.forget(ids)

    def delete_thread(self, channel: str, root: str) -> None:
        with self.database.read() as db:
            ids = journal.ids_in_thread(db, self.name, channel, root)
        self.delete(ids)

    def admit(self, advice: Advice) -> Nudge | None:
        """The nudge for some advice, if the limits allow one. Shadow mode has limits of its own."""
        message, limits, mode = advice.message, self.options.limits, self.profile.mode
        time, channel = message.time or self.options.now(), self.named[message.channel].id
        new = Told(time, digest(message.person), channel)
        with self.database.read() as db:
            earlier = nudges.of_workspace(db, self.name, time - limits.reach)
        told = [Told(old.time, old.person, old.channel) for old in earlier if old.mode == mode]
        if not limits.allow(new, told):
            return None
        found = advice.earlier
        return Nudge(
            workspace=self.name,
            message=self._key(message),
            time=time,
            person=digest(message.person),
            channel=channel,
            mode=mode,
            suggest=advice.suggest and self.named[advice.suggest].id,
            words=advice.words,
            earlier=(self._key(found.question), self._key(found.answer)) if found else None,
        )

    def record(self, nudge: Nudge) -> bool:
        """False if its message has been forgotten meanwhile."""
        with self.database.write() as db:
            if is_kept := journal.find(db, nudge.message) is not None:
                nudges.save(db, nudge)
        return is_kept

    def nudge(self, code: str) -> Nudge | None:
        """One that was sent."""
        with self.database.read() as db:
            found = nudges.find(db, code)
        return found if found and (found.workspace, found.mode) == (self.name, "on") else None

    def message(self, key: int) -> Message | None:
        with self.database.read() as db:
            entry = journal.find(db, key)
        return self._renamed(entry) if entry and entry.channel in self.places else None

    def settle(self, nudge: Nudge, message: Message, outcome: Outcome) -> None:
        self.record(answered := replace(nudge, outcome=outcome))
        self._teach(answered, message)

    def figures(self) -> tuple[int, Counter[str]]:
        """The number of messages kept, and the tally of nudges."""
        with self.database.read() as db:
            return journal.size(db, self.name), nudges.tally(nudges.of_workspace(db, self.name))

    def _key(self, message: Message) -> int:
        return journal.key(self.name, message.id)

    def _renamed(self, entry: Entry) -> Message:
        return replace(entry.message, channel=self.places[entry.channel].name)

    def _store(self, messages: Sequence[Message]) -> list[Message]:
        heard = (Entry(message.channel or "", message) for message in messages)
        entries = [Entry(e.channel, self._renamed(e)) for e in heard if e.channel in self.places]
        # A nudge's own record is synced, and its message with it.
        with self.database.write(synced=False) as db:
            return [entry.message for entry in journal.add(db, self.name, entries, self.horizon)]

    def _is_due(self, message: Message, now: datetime) -> bool:
        is_late = message.time is None or now - message.time > LATE
        return not (is_late or self.profile.paused or digest(message.person) in self.profile.muted)

    def _name_places(self) -> None:
        """Forgotten channels are left out, and namesakes are told apart."""
        with self.database.read() as db:
            bars = removal.barred_among(db, [name_key("channel", p.name) for p in self._joined])
        self.named = {}
        for place in sorted(self._joined):
            if name_key("channel", place.name) not in bars:
                is_taken = place.name in self.named
                name = f"{place.name}-{digest(place.id)[:4]}" if is_taken else place.name
                self.named[name] = place._replace(name=name)
        self.places = {place.id: place for place in self.named.values()}

    def _describe(self) -> None:
        profile = self.profile
        facts = self.places, profile.keywords, profile.sensitivities, profile.sensitivity
        if facts != self._described:
            self._described = facts
            self.policy.describe({p.name: _channel(p, profile) for p in self.places.values()})

    def _relearn(self) -> None:
        self._name_places()
        self.policy = Policy(self._models, learns_words=self.options.learns_words)
        self._described = None
        self._describe()
        with self.database.read() as db:
            entries = journal.latest(db, self.name, KEPT)
            answered = [nudge for nudge in nudges.of_workspace(db, self.name) if nudge.outcome]
        moved = {nudge.message for nudge in answered if nudge.outcome == "moved"}
        history = (self._renamed(entry) for entry in entries if entry.channel in self.places)
        for batch in rows.batches(m for m in history if self._key(m) not in moved):
            self.policy.learn(batch)
        for nudge in answered:
            if message := self.message(nudge.message):
                self._teach(nudge, message)
        self.policy.settle()
        self._edition, self._is_behind = self.profile.edition, False

    def _teach(self, nudge: Nudge, message: Message) -> None:
        if nudge.outcome == "belongs":
            self.policy.belongs(message)
        elif nudge.outcome == "moved" and nudge.suggest in self.places:
            self.policy.moved(message, self.places[nudge.suggest].name)


def _names(places: dict[str, Place]) -> dict[str, str]:
    return {id: place.name for id, place in places.items()}


def _channel(place: Place, profile: Profile) -> Channel:
    return Channel(
        description=place.description,
        keywords=profile.keywords.get(place.id, ()),
        sensitivity=profile.sensitivities.get(place.id, profile.sensitivity),
        catch_all=place.read_only or None,
    )
