"""The date and time of each line of a log, from stamps that often give only the minute."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from itertools import pairwise

from unsnarl.formats.base import Reading
from unsnarl.formats.files import File
from unsnarl.formats.options import zone_named
from unsnarl.formats.readers.irc_lines import STAMP
from unsnarl.formats.times import NO_DATE, Clock, from_epoch, hour_of_day

_PATH_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?([01]\d)[-_./]?([0-3]\d)(?!\d)")
_YEAR = re.compile(r"\d{4}|\d[-/.]\d")
_DAY = timedelta(days=1)
#: A step back this small is lag, a merged log or the end of summer time, and not a new day.
_SLACK = timedelta(minutes=61)


def without_date(name: str) -> str:
    return _PATH_DATE.sub("", name).strip(" _.-")


class LogClock:
    """Follows a log across midnight, and across noon if its clock has 12 hours and no marker."""

    def __init__(self, file: File, reading: Reading) -> None:
        self._file, self._reading = file, reading
        self._clock = Clock(reading, file.name, lambda: (stamp["date"] for stamp in self._stamps()))
        self._day: date | None = None
        self._last: datetime | None = None
        self._last_stamp = ""
        self._time: datetime | None = None
        self._date_named = lru_cache(maxsize=4)(self._read_date)
        #: The current time as the log has it, which no option changes. Ids are made from it.
        self.label = ""

    def mark_day(self, text: str) -> None:
        """Take note of a line such as `--- Day changed Tue Jan 05 2027`."""
        self._day = self._clock.day(text)
        self._last, self._last_stamp = None, ""

    def advance(self, stamp: re.Match[str]) -> datetime | None:
        """The time of a line. An untimed one has that of the line before, or the log's first."""
        if stamp["hour"] is None and stamp["epoch"] is None:
            if self._time is None and (first := self._first_timed):
                return self.advance(first)
            return self._time
        if stamp[0] != self._last_stamp:
            local = from_epoch(float(stamp["epoch"])) if stamp["epoch"] else self._local(stamp)
            self._time, self._last_stamp = self._clock.utc(local), stamp[0]
            self.label = str(local) if self._day != NO_DATE else f"{self._file.path.name} {local}"
        return self._time

    def _local(self, stamp: re.Match[str]) -> datetime:
        written, hour, minute, second, fraction, half, zone = stamp.group(
            "date", "hour", "minute", "second", "fraction", "half", "zone"
        )
        clock = time(
            hour_of_day(int(hour), half in "pP" if half else None),
            int(minute),
            int(second or 0),
            int(fraction[:6].ljust(6, "0")) if fraction else 0,
        )
        # A date after a channel's name is that of the log's file, and can outlast midnight.
        if written and not (stamp["channel"] and self._day == self._date_named(written)):
            self._day = self._date_named(written)
            local = datetime.combine(self._day, clock)
        elif self._last is None:
            self._day = self._day or self._day_from_path()
            local = datetime.combine(self._day, clock)
        else:
            local = self._next_after(self._last, clock)
        self._last = local
        return local.replace(tzinfo=zone_named(zone.strip())) if zone else local

    def _next_after(self, last: datetime, clock: time) -> datetime:
        local = datetime.combine(last.date(), clock)
        if timedelta(0) <= local - last < _DAY / 2 - _SLACK:
            return local
        period = _DAY / 2 if self._has_twelve_hours else _DAY
        step = (local - last) % period
        # Late lines are rare, and a long silence is not: only minutes may go back over midnight.
        slack = _SLACK if local < last else timedelta(minutes=5)
        return last + (step - period if period - step <= slack else step)

    @cached_property
    def _has_twelve_hours(self) -> bool:
        hours: list[int] = []
        for stamp in self._stamps():
            if stamp["hour"] and (stamp["half"] or int(stamp["hour"]) > 12):
                return False
            if stamp["hour"] and int(stamp["hour"]) not in hours[-1:]:
                hours.append(int(stamp["hour"]))
        # Such a clock goes from 12 to 1, or from 11 to 0, while people are still talking.
        if wraps := any(before - after >= 9 for before, after in pairwise(hours)):
            self._reading.guess(
                f"{self._file.name}: its clock has 12 hours and no AM or PM, so gaps are right "
                "but times may be 12 hours off"
            )
        return wraps

    @cached_property
    def _first_timed(self) -> re.Match[str] | None:
        return next((stamp for stamp in self._stamps() if stamp["hour"] or stamp["epoch"]), None)

    def _stamps(self) -> Iterator[re.Match[str]]:
        return filter(None, map(STAMP.match, self._file.lines(errors="replace")))

    def _read_date(self, written: str) -> date:
        if _YEAR.search(written):
            return self._clock.day(written)
        before = self._day or self._day_from_path()
        day = self._clock.day(f"{written} {before.year}")
        return day.replace(year=day.year + 1) if (before - day).days > 31 else day

    def _day_from_path(self) -> date:
        for found in reversed(_PATH_DATE.findall("/".join(self._file.path.parts[-4:]))):
            with suppress(ValueError):
                return date(*map(int, found))
        self._reading.guess(
            f"{self._file.name} has no date, so it starts on {NO_DATE}; "
            "to set one, put it in the file's name, as in 2024-03-05.log"
        )
        return NO_DATE
