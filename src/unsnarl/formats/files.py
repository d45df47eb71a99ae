"""Turn an input (a file, folder, archive or standard input) into files that readers can open."""

import glob
import json
import os
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from unsnarl.errors import InputError
from unsnarl.formats import compression, decoding, json_text, limits, remote

_HEAD = 1 << 17
_PACKED_SUFFIX = re.compile(r"\.(gz|xz|zst|zstd)$", re.IGNORECASE)
# Word and Excel files are zips too, but not of exports.
_DOCUMENTS = {".docx", ".xlsx", ".pptx", ".odt", ".ods", ".epub", ".apk", ".jar"}

# Finder's leavings, and what Spark and Dask write beside the parts of a table.
_LITTER = {"__MACOSX", "_SUCCESS", "_metadata", "_common_metadata"}


class File:
    """One file of an input. It can be opened any number of times, and is never compressed."""

    def __init__(
        self,
        name: str,
        path: PurePosixPath,
        opener: compression.Opener,
        size: int,
        encoding: str | None,
        archive: dict[PurePosixPath, File] | None = None,
    ) -> None:
        #: What messages to the user call it.
        self.name = name
        #: Its whole path, with a zip as a folder and without `.gz`. Names of channels are in it.
        self.path = _unpacked_path(path)
        self.size = size
        self.open_raw = opener
        self._encoding = encoding
        self._archive = archive

    def open(self) -> IO[bytes]:
        return compression.open_unpacked(self.open_raw, self.name, self.size)

    def text(
        self, encoding: str | None = None, errors: str = "strict"
    ) -> AbstractContextManager[IO[str]]:
        """Open it as text: by default in Unicode, as programs write it."""
        return decoding.as_text(self.open(), self.name, encoding or self._unicode, errors)

    def lines(self, encoding: str | None = None, errors: str = "strict") -> Iterator[str]:
        """Its lines, as `decoding.split_lines` gives them."""
        with self.text(encoding, errors) as text:
            yield from decoding.split_lines(text, self.name)

    def near(self, path: PurePosixPath) -> File | None:
        """Another file of the same export, such as `file.path.parent / "users.json"`."""
        if self._archive is not None:
            return self._archive.get(path)
        found = [each for end in ("", ".gz", ".zst") if (each := Path(f"{path}{end}")).is_file()]
        return _on_disk(found[0], self._encoding) if found else None

    @cached_property
    def start(self) -> bytes:
        """Its first bytes."""
        with self.open() as data:
            return data.read(_HEAD)

    @cached_property
    def encoding(self) -> str:
        """The encoding that it seems to have, for formats that people save themselves."""
        sample = self.start
        while len(self.start) == _HEAD and sample[-1:] >= b"\x80":
            sample = sample[:-2]  # do not end inside a character
        return self._encoding or decoding.name_encoding(sample)

    @cached_property
    def head(self) -> str:
        """Its first lines, for detection."""
        return self.start.decode(self._unicode, "replace").lstrip("\ufeff")

    @property
    def _unicode(self) -> str:
        return self._encoding or json.detect_encoding(self.start)

    @property
    def outline(self) -> frozenset[str]:
        """The paths in its first JSON values, such as `messages.item.id`. Empty if not JSON."""
        return self._sketch.paths

    @property
    def is_json_lines(self) -> bool:
        return self._sketch.is_lines

    @cached_property
    def _sketch(self) -> json_text.Sketch:
        return json_text.sketch(self.head)

    def forget(self) -> None:
        """Drop what detection looked at, so that memory does not grow with the number of files."""
        for sample in ("start", "head", "_sketch"):
            self.__dict__.pop(sample, None)


def source_name(source: str | Path) -> str:
    if remote.is_url(source):
        return remote.shown(str(source))
    return "standard input" if str(source) == "-" else str(source)


def expanded(source: str | Path) -> list[str | Path]:
    """What a pattern such as `logs/*.txt` names. Windows and notebooks leave that to us."""
    is_pattern = "*" in str(source) and not os.path.lexists(source)
    matches = glob.glob(str(source), recursive=True) if is_pattern else []  # noqa: PTH207
    return [*sorted(matches, key=_natural)] or [source]


def list_files(
    source: str | Path, encoding: str | None, stack: ExitStack
) -> tuple[list[File], bool]:
    """The files of one input, and whether it is a folder or zip. They last as long as `stack`."""
    path = Path(source)
    try:
        if str(source) == "-":
            file = _copy_of(sys.stdin.buffer, source_name(source), encoding, stack)
        elif remote.is_url(source):
            found, is_folder = _at_url(str(source), encoding)
            if is_folder:
                return _with_members(found, encoding, stack), True
            [file] = found
        elif path.is_dir():
            found = [_on_disk(each, encoding) for each in _walk(path)]
            return _with_members(found, encoding, stack), True
        elif path.is_file():
            file = _on_disk(path, encoding)
        else:
            with path.open("rb") as pipe:
                file = _copy_of(pipe, str(path), encoding, stack)
        members = _members(file, encoding, stack)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} does not exist. Check the path.") from None
    except OSError as error:
        raise compression.unreadable(str(error.filename or source), error) from None
    return ([file], False) if members is None else (members, True)


def _with_members(files: list[File], encoding: str | None, stack: ExitStack) -> list[File]:
    return [file for each in files for file in _members(each, encoding, stack) or [each]]


def _at_url(url: str, encoding: str | None) -> tuple[list[File], bool]:
    found, is_folder = remote.find(url)
    near: dict[PurePosixPath, File] = {}
    files = [
        File(str(path), path, opener, size, encoding, near)
        for path, inner, opener, size in sorted(found, key=lambda each: _natural(each.inner))
        if not any(map(_is_litter, inner.split("/")))
    ]
    near.update((file.path, file) for file in files)
    return files, is_folder


def _on_disk(path: Path, encoding: str | None) -> File:
    whole = PurePosixPath(Path(os.path.normpath(path.absolute())).as_posix())
    return File(str(path), whole, partial(_open, path), path.stat().st_size, encoding)


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _copy_of(pipe: IO[bytes], name: str, encoding: str | None, stack: ExitStack) -> File:
    """A pipe can be read only once, and detection and some readers need more."""
    path = _scratch_folder(stack) / "input"
    opener = _copy(pipe, path)
    return File(name, PurePosixPath(), opener, path.stat().st_size, encoding, {})


def _scratch_folder(stack: ExitStack) -> Path:
    # Windows cannot delete a file that a failed reader still holds open, and that is not the error.
    folder = tempfile.TemporaryDirectory(prefix="unsnarl-", ignore_cleanup_errors=True)
    return Path(stack.enter_context(folder))


def _copy(data: IO[bytes], path: Path) -> compression.Opener:
    with path.open("wb") as copy:
        shutil.copyfileobj(data, copy)
    return partial(_open, path)


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir(), key=lambda each: _natural(each.name)):
        if _is_litter(path.name):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not folder.resolve().is_relative_to(path.resolve()):
            yield from _walk(path)


def _members(file: File, encoding: str | None, stack: ExitStack) -> list[File] | None:
    """The files in an archive, or None if it is not one. A zip is read in place."""
    if file.path.suffix.lower() in (".tar", ".tgz"):
        return _tar_members(file, encoding, stack)
    with file.open_raw() as data:
        if data.read(4) not in (b"PK\3\4", b"PK\5\6") or file.path.suffix.lower() in _DOCUMENTS:
            return None
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(file.open_raw())))
    except compression.DAMAGE as error:
        raise compression.unreadable(file.name, error) from None
    limits.check_unpacked(file.name, sum(info.file_size for info in archive.infolist()), file.size)
    entries = [
        (_member_name(info), partial(archive.open, info), info.file_size)
        for info in archive.infolist()
    ]
    return _inside(file, entries, encoding)


def _tar_members(file: File, encoding: str | None, stack: ExitStack) -> list[File]:
    """A packed tar can only be read from its start, so its files are copied out, by number."""
    folder = _scratch_folder(stack)
    entries = []
    try:
        with file.open() as data, tarfile.open(fileobj=data, mode="r|", errors="replace") as tar:
            for number, info in enumerate(tar):
                if info.isfile() and not info.issparse() and (member := tar.extractfile(info)):
                    entries.append((info.name, _copy(member, folder / str(number)), info.size))
    except tarfile.TarError as error:
        raise compression.unreadable(file.name, error) from None
    return _inside(file, entries, encoding)


def _inside(
    archive: File, entries: Iterable[tuple[str, compression.Opener, int]], encoding: str | None
) -> list[File]:
    members: dict[PurePosixPath, File] = {}
    files = [
        File(
            f"{archive.name}/{name}",
            archive.path / name.lstrip("/"),
            opener,
            size,
            encoding,
            members,
        )
        for name, opener, size in sorted(entries, key=lambda entry: _natural(entry[0]))
        if not name.endswith("/") and not any(map(_is_litter, name.split("/")))
    ]
    members.update((file.path, file) for file in files)
    return files


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename.replace("\\", "/")
    if not name.isascii() and not info.flag_bits & 0x800:
        # Slack writes UTF-8 names without the flag that says so, and zipfile then assumes cp437.
        with suppress(UnicodeError):
            return name.encode("cp437").decode()
    return name


def _unpacked_path(path: PurePosixPath) -> PurePosixPath:
    return path.with_suffix("") if _PACKED_SUFFIX.fullmatch(path.suffix) else path


def _is_litter(name: str) -> bool:
    return name in _LITTER or (name.startswith(".") and name not in (".", ".."))


def _natural(name: str) -> str:
    """A sort key under which `part 2` comes before `part 10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
