"""Times as exports and people write them, to UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo
from functools import cache, cached_property, lru_cache
from itertools import pairwise
from typing import Any

from unsnarl.errors import InputError, UsageError
from unsnarl.formats.base import DamagedError, Reading
from unsnarl.formats.options import ReadOptions, zone_named

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
#: Where times of day are put when nothing gives their date.
NO_DATE = date(1970, 1, 1)
#: The first two fields of a date such as 03/04/2024, in the order written, and its year.
Fields = tuple[int, int, int]

_LONGEST = 100
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
_SERIAL = re.compile(r"(?:3[6-9]|4\d)\d{3}(?:[.,]\d+)?")
_SERIAL_START = datetime.fromisoformat("1899-12-30")
_COMPACT = re.compile(r"((?:19|20)\d\d[01]\d[0-3]\d)(\d{6})?")
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])\.?")
_CLOCK = re.compile(
    r"[\s,]*(?:(\d\d?)[:.](\d\d)(?:[:.](\d\d))?\s*(?:([ap])\.?\s?m\.?)?)?[\s,]*", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"(\d{4})\s?[年년./-]\s?(\d\d?)\s?[月월./-]\s?(\d\d?)[日일.]?")
_NAMED_MONTH = re.compile(r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{2,4}|[A-Za-z]{3,9} \d\d?, \d{4}")
_UNITS = ("hours", "days", "weeks", "months", "years")
_RELATIVE = re.compile(
    r"today|yesterday|(?:this|last)[ _-](?P<period>week|month|year)"
    r"|(?P<count>\d{1,3}) ?(?P<unit>[hdwy]|hour|day|week|month|year)s?(?: ago)?"
)
# Abbreviations with one usual meaning. Others, such as IST and CST, are refused.
_ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2,
    "EEST": 3, "MSK": 3, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4,
    "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip


def from_epoch(number: float) -> datetime:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by size.

    >>> from_epoch(1709625600) == from_epoch(1709625600000)
    True
    """
    size = abs(number)
    if size < 1e11:
        return EPOCH + timedelta(0, number)
    return EPOCH + timedelta(
        0, 0, number * 1000 if size < 1e14 else number if size < 1e17 else number // 1000
    )


def edit_mark(time: datetime | None) -> dict[str, Any]:
    """The `meta` of a message that was edited, by which the latest of its copies is known."""
    return {"edited": time.isoformat().replace("+00:00", "Z")} if time else {}


def hour_of_day(hour: int, afternoon: bool | None) -> int:
    """A clock's hour on the 24-hour scale. Exports do write 00:04 AM and 23:59 PM."""
    return hour if afternoon is None or hour > 12 else hour % 12 + 12 * afternoon


def full_year(year: int) -> int:
    return year if year > 99 else year + (2000 if year < 70 else 1900)


def settle_order(dates: Iterable[Fields]) -> tuple[bool | None, bool]:
    """Whether a file's dates put the day first (None if unknown), and whether that is certain.

    A field above 12 settles it. Failing that, the order under which time runs backwards less
    often is the likelier one.
    """
    seen: list[Fields] = []
    for fields in dates:
        first, second, _ = fields
        if (12 < first <= 31 and second <= 12) or (12 < second <= 31 and first <= 12):
            return first > 12, True
        if not seen or seen[-1] != fields:
            seen.append(fields)
    if all(first == second for first, second, _ in seen):
        return True, True
    day_first = sum((a[2], a[1], a[0]) > (b[2], b[1], b[0]) for a, b in pairwise(seen))
    month_first = sum((a[2], a[0], a[1]) > (b[2], b[0], b[1]) for a, b in pairwise(seen))
    in_order = min(day_first, month_first) <= 1 + len(seen) // 20
    return (day_first < month_first if in_order and day_first != month_first else None), False


def order_guess(name: str, day_first: bool) -> str:
    order, option = ("day/month", "--month-first") if day_first else ("month/day", "--day-first")
    return f"{name}: dates were read as {order}; {option} overrides that"


class Clock:
    """Reads the times of one file, and reports what it had to assume.

    `stamps` gives all of the file's times. It is called only if one is ambiguous, like 03/04/24.
    """

    def __init__(
        self, reading: Reading, name: str = "", stamps: Callable[[], Iterable[object]] = tuple
    ) -> None:
        self._reading = reading
        self._name = name
        self._stamps = stamps
        self._zone = zone_named(reading.options.timezone)
        self._zone_is_guess = reading.options.timezone is None
        self._day_first = reading.options.day_first
        # Exports to the minute repeat their stamps, and these take longest to read.
        self._spelled = lru_cache(maxsize=64)(self._read_spelled)

    def utc(self, time: datetime) -> datetime:
        """In UTC. A time with no zone is taken to be in the user's."""
        if time.tzinfo is None:
            if self._zone_is_guess:
                self._zone_is_guess = False
                self._reading.guess(
                    "Times with no zone were read as UTC; --timezone overrides that"
                )
            time = time.replace(tzinfo=self._zone)
        return time if time.tzinfo is UTC else time.astimezone(UTC)

    def read(self, value: object) -> datetime:
        """A time from text or a number."""
        try:
            if isinstance(value, str):
                return self.utc(self._read_text(value))
            if type(value) is int or type(value) is float:
                # Eight digits are a date as often as not, so text's rules decide.
                return self.read(str(value)) if 1e7 < value < 1e8 else from_epoch(value)
            raise ValueError(value)
        except ValueError, ArithmeticError:
            raise DamagedError("unreadable time", repr(value)) from None

    def day(self, text: str) -> date:
        """The date in some text, whatever the zone."""
        try:
            return self._read_text(text).date()
        except ValueError, ArithmeticError:
            raise DamagedError("unreadable time", repr(text)) from None

    def _read_text(self, text: str) -> datetime:
        if text[4:5] == "-":
            try:
                return datetime.fromisoformat(text)
            except ValueError:
                pass
        text = text.strip()
        if len(text) > _LONGEST:
            raise ValueError(text)
        if compact := _COMPACT.fullmatch(text):
            return datetime.fromisoformat(f"{compact[1]}T{compact[2] or '00'}")
        if _SERIAL.fullmatch(text) and self._counts_days:
            return _SERIAL_START + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        if _NUMBER.fullmatch(text):
            return from_epoch(int(text) if text.isdigit() else float(text.replace(",", ".")))
        return self._spelled(text)

    @cached_property
    def _counts_days(self) -> bool:
        """Whether the times are a spreadsheet's count of days, where 45356.5 is a noon in 2024."""
        stamps = {bool(_SERIAL.fullmatch(str(stamp).strip())) for stamp in self._stamps() if stamp}
        if stamps == {True}:
            self._reading.guess(f"{self._name}: times were read as a spreadsheet's day numbers")
        return stamps == {True}

    def _read_spelled(self, text: str) -> datetime:
        if found := _YEAR_FIRST.match(text):
            day = date(*map(int, found.groups()))
        elif found := _NUMERIC_DATE.search(text):
            first, second, year = _fields(found)
            day_first = first == second or self._order(found)
            day = date(year, second, first) if day_first else date(year, first, second)
        elif found := _NAMED_MONTH.match(text):
            day = _named_day(found[0])
        elif _CLOCK.fullmatch(text) and text:
            self._reading.guess(f"{self._name}: times have no date, so {NO_DATE} stands in for it")
            day = NO_DATE
        else:
            return _parse_freely(text)
        rest = text[: found.start()] + text[found.end() :] if found else text
        if not (clock := _CLOCK.fullmatch(rest)):
            return _parse_freely(f"{day} {rest.removeprefix('T')}")
        hour = hour_of_day(int(clock[1] or 0), clock[4] in "pP" if clock[4] else None)
        return datetime.fromisoformat(f"{day}T{hour:02}:{clock[2] or '00'}:{clock[3] or '00'}")

    def _order(self, found: re.Match[str]) -> bool:
        if self._day_first is None:
            matches = (_NUMERIC_DATE.search(str(stamp)) for stamp in self._stamps())
            dates = [*dict.fromkeys(_fields(match) for match in matches if match), _fields(found)]
            day_first, certain = settle_order(dict.fromkeys(dates))
            if day_first is None and found[2] != ".":
                raise InputError(
                    f"{self._name}: the date {found[0]} could be day/month or month/day, and "
                    "nothing else settles it. Give --day-first or --month-first."
                )
            self._day_first = day_first is not False  # nobody writes month.day.year
            if not certain:
                self._reading.guess(order_guess(self._name, self._day_first))
        return self._day_first


def parse_time(text: str, timezone: str | None = None, day_first: bool | None = None) -> datetime:
    """A date or time that a user typed, in UTC.

    >>> parse_time("5 March 2024 09:00", "Europe/Berlin", None).isoformat()
    '2024-03-05T08:00:00+00:00'
    """
    if relative := _RELATIVE.fullmatch(text.strip().lower()):
        return _before_now(relative, zone_named(timezone)).astimezone(UTC)
    reading = Reading(ReadOptions(timezone=timezone, day_first=day_first))
    # A bare year or month is its first day here, not seconds since 1970.
    whole = re.sub(r"^(\d{4})(-\d\d)?$", lambda m: f"{m[1]}{m[2] or '-01'}-01", text.strip())
    try:
        if not _CLOCK.fullmatch(whole):
            return Clock(reading, repr(text)).read(whole)
    except InputError as error:
        raise UsageError(str(error)) from None
    except DamagedError:
        pass
    raise UsageError(
        f"{text!r} is not a date. Write it as 2024-03-05, 2024-03-05T09:30, last-month or 30d."
    )


def _before_now(said: re.Match[str], zone: tzinfo) -> datetime:
    """So long ago, or the start of this or the last day, week, month or year."""
    from dateutil.relativedelta import MO, relativedelta

    now = datetime.now(zone)
    if said["count"]:
        unit = next(unit for unit in _UNITS if unit.startswith(said["unit"]))
        return now - relativedelta(**{unit: int(said["count"])})  # type: ignore[arg-type]
    period = said["period"] or "day"
    start = {
        "day": relativedelta(),
        "week": relativedelta(weekday=MO(-1)),
        "month": relativedelta(day=1),
        "year": relativedelta(month=1, day=1),
    }[period]
    back = relativedelta(**{f"{period}s": said[0].startswith(("last", "yesterday"))})  # type: ignore[arg-type]
    return now.replace(hour=0, minute=0, second=0, microsecond=0) + start - back


def _fields(found: re.Match[str]) -> Fields:
    return int(found[1]), int(found[3]), full_year(int(found[4]))


@cache
def _named_day(text: str) -> date:
    return _parse_freely(text).date()


def _parse_freely(text: str) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int | None:
        if name and offset is None and name not in _ZONE_HOURS:
            raise ValueError(name)
        return _ZONE_HOURS[name] * 3600 if name and offset is None else offset

    # dateutil reads GMT+2 in the POSIX sense, as two hours behind.
    text = re.sub(r"\b(?:GMT|UTC) ?(?=[+-]\d)|\([\w ]+\)$", "", text)
    # It also fills in what the text lacks, which shows when two defaults give two results.
    defaults = (datetime.fromisoformat("2000-01-01"), datetime.fromisoformat("2004-03-03"))
    one, other = (parser.parse(text, default=default, tzinfos=zone) for default in defaults)
    if one != other:
        raise ValueError(text)
    return one
