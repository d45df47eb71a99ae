"""Open gzip, xz and zstd data as plain streams, which fail clearly when damaged or cut off."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from typing import IO, Any

from unsnarl.errors import InputError
from unsnarl.formats import limits

Opener = Callable[[], IO[bytes]]

_BLOCK = 1 << 16
# zipfile raises RuntimeError for a password, and its subclass for an unknown method.
DAMAGE = (
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
)


def open_unpacked(open_packed: Opener, name: str, size: int) -> IO[bytes]:
    """The content of a file of `size` bytes, unpacked if its first bytes say that it is packed."""
    return io.BufferedReader(_Blocks(_unpack(open_packed, name, size)), _BLOCK)


def unreadable(name: str, error: Exception) -> InputError:
    if isinstance(error, OSError) and error.strerror:
        return InputError(f"Cannot read {name}: {error.strerror}. Check the path and permissions.")
    if "password" in str(error):
        return InputError(f"{name} is protected by a password. Unpack it, then give the folder.")
    return InputError(f"{name} is damaged or truncated ({error}). Download or export it again.")


def _unpack(open_packed: Opener, name: str, size: int) -> Iterator[bytes]:
    unpacked = 0
    try:
        with open_packed() as packed:
            magic = packed.read(4)
            packed.seek(0)
            data = _unpacking(packed, magic)
            while block := data.read(_BLOCK):
                unpacked += len(block)
                limits.check_unpacked(name, unpacked, size)
                yield block
    except DAMAGE as error:
        raise unreadable(name, error) from None


def _unpacking(packed: IO[bytes], magic: bytes) -> io.Reader[bytes]:
    # Parallel zstd compressors start with a skippable frame.
    if magic in (b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"):
        # Reddit's dumps need a window of 2 GB.
        return zstd.ZstdFile(packed, options={zstd.DecompressionParameter.window_log_max: 31})
    if magic == b"\xfd7zX":
        return lzma.LZMAFile(packed)
    return gzip.GzipFile(fileobj=packed) if magic.startswith(b"\x1f\x8b") else packed


class _Blocks(io.RawIOBase):
    """Blocks of bytes as a readable stream."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(left))
        buffer[:size], self._left = left[:size], left[size:]
        return size

    def close(self) -> None:
        self._blocks = filter(None, ())  # lets go of the generator, which closes its file
        super().close()
