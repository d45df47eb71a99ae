"""Limits on input, set far above real use so that a runaway file is refused early."""

from unsnarl.errors import InputError

#: Characters in the text of one message.
MESSAGE = 1_000_000
#: Characters in one line, CSV cell or JSON string.
LINE = 64_000_000
#: Levels of JSON arrays and objects inside each other.
DEPTH = 200
#: Bytes that one zip, gzip or zstd file may unpack to.
UNPACKED = 1_000_000_000_000
#: Unpacked size over packed size, which applies once RATIO_FROM bytes are unpacked.
RATIO = 500
RATIO_FROM = 100_000_000


def exceeded(where: str, what: str) -> InputError:
    return InputError(f"{where}: {what}, which is past the limit. Check that it is a chat export.")


def check_unpacked(where: str, unpacked: int, packed: int) -> None:
    if unpacked > UNPACKED:
        raise exceeded(where, f"it unpacks to more than {UNPACKED:,} bytes")
    if unpacked > max(RATIO_FROM, packed * RATIO):
        raise exceeded(where, f"it unpacks to more than {RATIO} times its size")
