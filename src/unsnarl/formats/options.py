"""What a user can say about how to read an export."""

import io
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

import msgspec

from unsnarl.errors import UsageError
from unsnarl.types import Message

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d)(?::?([0-5]\d))?", re.IGNORECASE)


class ReadOptions(msgspec.Struct, frozen=True, kw_only=True):
    """Overrides for the readers' guesses, and filters on what they yield."""

    format: str | None = None
    encoding: str | None = None
    #: The zone of times that name none: `Europe/Berlin` or `+02:00`. UTC is assumed without it.
    timezone: str | None = None
    #: Whether 03/04 is the 3rd of April.
    day_first: bool | None = None
    #: A field of `Message` to the column of a table that holds it.
    columns: dict[str, str] = {}
    include_system: bool = False
    include_private: bool = False
    channels: tuple[str, ...] = ()
    since: datetime | None = None
    #: Exclusive.
    until: datetime | None = None
    #: Stop at the first damaged record, where the default is to skip and report it.
    strict: bool = False

    def __post_init__(self) -> None:
        zone_named(self.timezone)
        if self.encoding is not None:
            _check_encoding(self.encoding)
        for field in self.columns:
            if field not in Message.__struct_fields__:
                raise UsageError(
                    f"--columns: a message has no field {field!r}. "
                    f"Choose from: {', '.join(Message.__struct_fields__)}."
                )
        if any(limit and limit.tzinfo is None for limit in (self.since, self.until)):
            raise UsageError("since and until need a time zone, such as tzinfo=datetime.UTC.")
        if self.since and self.until and self.since >= self.until:
            raise UsageError("--since is not before --until, so nothing could match. Swap them.")


@cache
def zone_named(name: str | None) -> tzinfo:
    """The zone for `Europe/Berlin` (in any letter case) or `+02:00`; UTC for None."""
    if name is None or name.upper() in ("UTC", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)

    import difflib
    import zoneinfo

    zones = {zone.lower(): zone for zone in zoneinfo.available_timezones()}
    if name.lower() in zones:
        return zoneinfo.ZoneInfo(zones[name.lower()])
    close = [zones[zone] for zone in difflib.get_close_matches(name.lower(), zones, cutoff=0.5)]
    raise UsageError(
        f"--timezone: there is no zone {name!r}. Give an offset such as +02:00, "
        f"or a name such as {', '.join(close or ['Europe/Berlin', 'America/New_York'])}."
    )


def _check_encoding(name: str) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), name)
    except LookupError, ValueError:
        raise UsageError(
            f"--encoding: there is no text encoding {name!r}. "
            "Usual ones are utf-8, utf-16, cp1252, cp1251, gb18030 and shift_jis."
        ) from None
