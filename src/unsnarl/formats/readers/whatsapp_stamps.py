"""The stamp that opens a WhatsApp message, which follows the phone's language and calendar."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date, datetime, time
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from unsnarl.errors import InputError
from unsnarl.formats.base import DamagedError, Reading
from unsnarl.formats.times import hour_of_day, order_guess

#: Direction marks and byte order marks. U+200D is not among them: emoji need it.
MARKS = "\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u061c\ufeff"
INVISIBLE = re.compile(f"[{MARKS}]")

_FRAMES = {
    "ios": re.compile(rf"[{MARKS}]*\[([^\]]{{9,60}})\]:? ?"),
    "android": re.compile(rf"[{MARKS}]*((?:\D{{0,3}}|[A-Z][a-z]{{2,8}} )\d.{{8,45}}?) [-–] "),
    "old ios": re.compile(rf"[{MARKS}]*(\d.{{6,35}}?\d\d[:.]\d\d[^\d:]{{0,8}}): "),
}
_DATE = (
    r"(?P<a>\d{1,4}) ?(?P<mark>[./年년-]) ?(?P<b>\d\d?) ?[./月월-] ?"
    r"(?P<era>[RH令和平成]{0,2}) ?(?P<c>\d{1,4})"
)
_TIME = (
    r"(?P<hour>\d\d?)(?:[:.]| ?h ?)(?P<minute>\d\d)(?:(?:[:.]| ?min ?)(?P<second>\d\d)(?: s\b)?)?"
)
_LAYOUTS = [
    re.compile(
        rf"(?P<before>\D{{0,12}}){first}(?P<between>\D{{1,24}}){second}(?P<after>\D{{0,20}})"
    )
    for first, second in ((_DATE, _TIME), (_TIME, _DATE))
]
# Early versions named the month.
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NAMED_MONTH = re.compile(
    rf"\b(?:(?P<before>\d\d?) )?(?P<month>{'|'.join(_MONTHS)})[a-z]*"
    r"(?: (?P<after>\d\d?))?,? (?P<year>\d{4})"
)
# Words for parts of the day, without dots or spaces. Others are worked out from the chat itself.
_MORNING = (
    "am vorm vm fm ap de dop öö sa pg πμ дп morgens vormittags ص صباحًا قظ"
    " damanhã damadrugada delamañana delamadrugada inthemorning утра सुबह"
    " 上午 凌晨 清晨 早上 午前 오전"
)
_AFTERNOON = (
    "pm nachm nm em ip du odp ös ch ptg μμ пп mittags nachmittags abends م مساءً بظ"
    " datarde delatarde meio-dia delmediodía intheafternoon intheevening дня вечера दोपहर शाम"
    " 下午 中午 傍晚 晚上 午後 오후"
)
_HALVES = dict.fromkeys(_MORNING.split(), False) | dict.fromkeys(_AFTERNOON.split(), True)
_NIGHT = {"nachts", "रात", "danoite", "delanoche", "atnight", "ночи"}
_ERAS = {
    "r": 2018,
    "reiwa": 2018,
    "令和": 2018,
    "h": 1988,
    "heisei": 1988,
    "平成": 1988,
    "民國": 1911,
}
_FILLERS = {"be", "พศ", "น", "г", "р", "ч", "kl", "klo", "uhr", "à", "às", "at", "um", "日", "일"}
_FIRST_YEAR = 2009


class Stamp(NamedTuple):
    #: The date's three numbers as written, and the year that its era counts from.
    numbers: tuple[int, int, int, int]
    clock: tuple[int, int, int]
    #: The word for morning or afternoon, if any.
    half: str
    #: What all stamps of one export share, and those that someone pasted into it do not.
    layout: tuple[object, ...]


def split_stamp(line: str) -> tuple[Stamp, str] | None:
    """A line's stamp and the rest of it, or None if it continues a message.

    >>> stamp, rest = split_stamp("[27.03.22, 9:41:35 nachm.] Ada: hi")
    >>> stamp.numbers[:3], stamp.clock, stamp.half, rest
    ((27, 3, 22), (9, 41, 35), 'nachm', 'Ada: hi')
    """
    for name, frame in _FRAMES.items():
        if (found := frame.match(line)) and (stamp := _parse(found[1], name)):
            return stamp, line[found.end() :]
    return None


@lru_cache(maxsize=16)
def _parse(text: str, frame: str) -> Stamp | None:
    text = text if text.isascii() else INVISIBLE.sub("", text)
    text = _NAMED_MONTH.sub(_year_first, text)
    for index, layout in enumerate(_LAYOUTS):
        if found := layout.fullmatch(text):
            era, half = _words(*found.group("before", "era", "between", "after"))
            a, b, c, hour, minute, second = found.group("a", "b", "c", "hour", "minute", "second")
            return Stamp(
                (int(a), int(b), int(c), era),
                (int(hour), int(minute), int(second or 0)),
                half,
                (frame, index, second is None, found["mark"]),
            )
    return None


def _year_first(found: re.Match[str]) -> str:
    day = found["before"] or found["after"]
    return f"{found['year']}-{_MONTHS.index(found['month']) + 1}-{day}" if day else found[0]


@lru_cache(maxsize=64)
def _words(*gaps: str) -> tuple[int, str]:
    """The era and the part of the day, from what stands around the numbers."""
    words = re.split(r"[\s,،]+", " ".join(gaps).replace(".", "").lower())
    era = next((_ERAS[word] for word in words if word in _ERAS), 0)
    return era, "".join(word for word in words if word not in _ERAS and word not in _FILLERS)


class Calendar:
    """How the stamps of one chat are to be read, decided once from all of them."""

    def __init__(self, name: str, stamps: Iterable[Stamp], reading: Reading) -> None:
        self._name = name
        days: list[tuple[int, int, int, int]] = []
        follows: Counter[tuple[str, str]] = Counter()
        last, self._halves, unknown = None, dict(_HALVES), set()
        for stamp in stamps:
            if last is None or stamp.numbers != last.numbers:
                days.append(stamp.numbers)
            elif stamp.half != last.half:
                follows[last.half, stamp.half] += 1
            if stamp.half not in _HALVES and stamp.half not in _NIGHT:
                unknown.add((stamp.half, stamp.clock[0] > 12))
            last = stamp
        self._order = self._choose_order(days, last, reading)
        self._day = lru_cache(maxsize=4)(lambda numbers: self._date(numbers, self._order))
        self._learn_halves(
            {word for word, _ in unknown if word and (word, True) not in unknown}, follows, reading
        )

    def local_time(self, stamp: Stamp) -> datetime:
        hour, minute, second = stamp.clock
        afternoon = 6 <= hour < 12 if stamp.half in _NIGHT else self._halves.get(stamp.half)
        day = self._day(stamp.numbers)
        if day is None or hour > 23 or minute > 59 or second > 59:
            raise DamagedError("unreadable time")
        return datetime.combine(day, time(hour_of_day(hour, afternoon), minute, second))

    def _learn_halves(
        self, words: set[str], follows: Counter[tuple[str, str]], reading: Reading
    ) -> None:
        """Within a day, the word for morning is the one that the others follow."""
        for word in sorted(words):
            lead = sum(
                count * ((first == word) - (then == word))
                for (first, then), count in follows.items()
            )
            if lead:
                self._halves[word] = lead < 0
            meaning = (
                "afternoon"
                if lead < 0
                else "morning"
                if lead
                else "nothing, so times may be 12 hours off"
            )
            reading.guess(f"{self._name}: {word!r} beside a time was taken to mean {meaning}")

    def _choose_order(
        self, days: list[tuple[int, int, int, int]], sample: Stamp | None, reading: Reading
    ) -> str:
        if not days or sample is None or days[0][0] > 31:
            return "ymd"
        if reading.options.day_first is not None:
            return "dmy" if reading.options.day_first else "mdy"
        # Where nothing else decides, slashes with AM and PM suggest the United States.
        orders = (
            ["mdy", "dmy"]
            if sample.half in ("am", "pm") and "/" in sample.layout
            else ["dmy", "mdy"]
        )
        if len(set(days)) > 2 or days[0][3]:
            orders.insert(0 if days[0][3] else 2, "ymd")
        scores = {order: self._strain(days, order) for order in orders}
        best = min(orders, key=scores.__getitem__)
        if best == "ymd":
            reading.guess(
                f"{self._name}: dates were read as year/month/day; --day-first overrides that"
            )
        elif scores["dmy"][0] == scores["mdy"][0] and any(a != b for a, b, _, _ in days):
            reading.guess(order_guess(self._name, best == "dmy"))
        return best

    def _strain(self, days: list[tuple[int, int, int, int]], order: str) -> tuple[int, int, int]:
        """How badly an order fits: impossible dates, then steps back in time, then time covered."""
        dates = [day for numbers in days if (day := self._date(numbers, order))]
        gaps = [(after - before).days for before, after in pairwise(dates)]
        return len(days) - len(dates), sum(gap < 0 for gap in gaps), sum(map(abs, gaps))

    def _date(self, numbers: tuple[int, int, int, int], order: str) -> date | None:
        day, month, year = (numbers[order.index(part)] for part in "dmy")
        if numbers[3]:
            year += numbers[3]
        elif year < 100:
            # WhatsApp is younger than 2009, so 65 can only be short for the Buddhist year 2565.
            year += 2000 if year < 52 else 1957
        elif 2500 < year < 2700:
            year -= 543
        elif 1380 < year < 1425 and 1 <= month <= 12 and 1 <= day <= 31:
            return _from_persian(year, month, day)
        elif 1425 <= year < 1500:
            raise InputError(
                f"{self._name} has dates in the Hijri calendar, which cannot be converted exactly. "
                "Set the phone's calendar to Gregorian, and export the chat again."
            )
        try:
            return date(year, month, day) if year >= _FIRST_YEAR else None
        except ValueError:
            return None


def _from_persian(year: int, month: int, day: int) -> date:
    """From the Solar Hijri calendar, which has 8 leap years in 33.

    >>> str(_from_persian(1403, 1, 1)), str(_from_persian(1403, 12, 30))
    ('2024-03-20', '2025-03-20')
    """
    days = 365 * (year - 1) + (8 * year + 21) // 33 + 30 * (month - 1) + min(month - 1, 6) + day
    return date.fromordinal(days + 226_894)
