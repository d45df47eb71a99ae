"""Outputs that appear whole or not at all, so that a failed run never damages an earlier one."""

import io
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from unsnarl.errors import OutputError
from unsnarl.formats import remote


def check_file(path: str | Path) -> None:
    """Refuse a path or URL at which a file cannot be written."""
    if remote.is_url(path := remote.localised(path)):
        remote.check_file(str(path))
        return
    if str(path).endswith(("/", os.sep)):
        raise OutputError(f"Cannot write {path}: this format is one file. Leave out the slash.")
    with _explained(path := Path(path)):
        _check_parent(path)
        if path.exists() and not path.is_file():
            kind = "a folder" if path.is_dir() else "not an ordinary file"
            raise OutputError(f"Cannot write {path}: it is {kind}. Choose another name.")


def check_folder(path: Path) -> None:
    """Refuse a path at which a folder cannot be written."""
    with _explained(path):
        _check_parent(path)
        if path.exists() and not path.is_dir():
            raise OutputError(f"Cannot write the folder {path}: it is a file. Choose another name.")
        if _real(path) == Path.cwd():
            raise OutputError("Cannot replace the current folder. Name a new folder inside it.")


@contextmanager
def atomic_file(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file that takes the place of `path` once the block has ended without an error."""
    check_file(path := remote.localised(path))
    if remote.is_url(path):
        with remote.uploaded(str(path)) as draft, draft.open("xb") as file:
            yield file
        return
    with _drafted(Path(path)) as (draft, target):
        with draft.open("xb") as file:
            _inherit_permissions(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


@contextmanager
def atomic_text(path: str | Path) -> Iterator[TextIO]:
    """Like `atomic_file`, for UTF-8 text. Line ends are kept, and a lone surrogate becomes `?`."""
    with atomic_file(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8", errors="replace", newline="")
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def atomic_folder(path: str | Path) -> Iterator[Path]:
    """An empty folder that replaces `path`, and all in it, if the block ends without an error."""
    if remote.is_url(path := remote.localised(path)):
        with remote.uploaded(str(path)) as draft:
            draft.mkdir()
            yield draft
        return
    check_folder(Path(path))
    with _drafted(Path(path)) as (draft, target):
        draft.mkdir()
        _inherit_permissions(target, draft)
        yield draft
        _swap(draft, target)


@contextmanager
def _drafted(path: Path) -> Iterator[tuple[Path, Path]]:
    """Where to write, and where that is to end up. Whatever is left of the draft is removed."""
    target = _real(path)
    draft = _beside(target)
    with _explained(path):
        try:
            yield draft, target
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            draft.unlink(missing_ok=True)


def _swap(draft: Path, target: Path) -> None:
    # No system renames a folder over a full one, so the old one steps aside until the new is in.
    old = _beside(target)
    try:
        with suppress(FileNotFoundError):
            target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
    shutil.rmtree(old, ignore_errors=True)


def _check_parent(path: Path) -> None:
    folder = _real(path).parent
    if not folder.is_dir():
        raise OutputError(f"Cannot write {path}: there is no folder {folder}. Create it first.")
    if not os.access(folder, os.W_OK):
        raise OutputError(f"Cannot write {path}: {folder} is read-only. Choose another folder.")


def _real(path: Path) -> Path:
    """Where a write lands: a symbolic link is written through, not replaced."""
    return Path(os.path.realpath(path))


def _beside(target: Path) -> Path:
    """A free name on the same disk, since only there is a rename atomic."""
    return target.with_name(f".unsnarl-{secrets.token_hex(6)}.tmp")


def _inherit_permissions(target: Path, draft: Path) -> None:
    """An output that its owner made private stays private. Not every disk keeps permissions."""
    with suppress(OSError):
        shutil.copymode(target, draft)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. Check that the disk has room and "
            "that no other program has it open, or choose another path."
        ) from error
