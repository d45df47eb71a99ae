"""Files at fsspec URLs, such as `s3://bucket/chat/`."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from unsnarl.errors import InputError, OutputError, UnsnarlError
from unsnarl.formats.compression import Opener

# A scheme has two letters or more, unlike a Windows drive. `::` chains file systems.
_URL = re.compile(r"(?:\w+::)*[a-zA-Z][\w+.-]+://")
_SIGNATURE = re.compile(r"(?<=://)[^/]*@|\?.*")


class Found(NamedTuple):
    path: PurePosixPath
    #: Its path inside the folder that was named, if one was.
    inner: str
    opener: Opener
    size: int


def is_url(path: str | Path) -> bool:
    return isinstance(path, str) and _URL.match(path) is not None


def shown(url: str) -> str:
    """A URL without its password or signature, which must not get into a report.

    >>> shown("sftp://ada:p@ss@host/chat.zip?token=1"), shown("why?.jsonl")
    ('sftp://host/chat.zip', 'why?.jsonl')
    """
    return _SIGNATURE.sub("", url) if is_url(url) else url


def localised(path: str | Path) -> str | Path:
    """A `file://` URL as the path that it names. Anything else stays as it is."""
    return _locate(path)[1] if isinstance(path, str) and path.startswith("file://") else path


def find(url: str) -> tuple[list[Found], bool]:
    """The file at a URL or the files under it, and whether it is a folder."""
    with _explained(url, InputError, "read"):
        system, root = _locate(url)
        info = system.info(root)
        is_folder = info["type"] == "directory"
        listed = system.find(root, detail=True) if is_folder else {root: info}
    return [
        Found(
            PurePosixPath(_SIGNATURE.sub("", path)),
            path.removeprefix(root),
            partial(_open, system, path, url),
            each["size"] or 0,
        )
        for path, each in listed.items()
    ], is_folder


def names_in(url: str) -> list[str]:
    """What a folder holds. One that is not there holds nothing."""
    with _explained(url, OutputError, "write"):
        system, root = _locate(url)
        paths = system.ls(root, detail=False) if system.exists(root) else []
    return [PurePosixPath(path).name for path in paths]


def check_file(url: str) -> None:
    with _explained(url, OutputError, "write"):
        system, path = _locate(url)
        if system.isdir(path):
            raise OutputError(f"Cannot write {shown(url)}: it is a folder. Choose another name.")


@contextmanager
def uploaded(url: str) -> Iterator[Path]:
    """A local place for a file or a flat folder, which replaces what is at `url` at the end."""
    with (
        _explained(url, OutputError, "write"),
        tempfile.TemporaryDirectory(prefix="unsnarl-") as scratch,
    ):
        system, root = _locate(url)
        yield (draft := Path(scratch, "draft"))
        is_folder = draft.is_dir()
        files = {f"{root}/{f.name}": f for f in draft.iterdir()} if is_folder else {root: draft}
        system.makedirs(root if is_folder else str(PurePosixPath(root).parent), exist_ok=True)
        # Where the file system allows, nothing shows until every byte has arrived.
        with system.transaction:
            for path, file in files.items():
                with file.open("rb") as source, system.open(path, "wb") as target:
                    shutil.copyfileobj(source, target)
        if is_folder and (stale := set(system.find(root)) - files.keys()):
            system.rm(sorted(stale))


def _locate(url: str) -> tuple[Any, str]:
    import fsspec

    system, path = fsspec.url_to_fs(url, skip_instance_cache=True)
    return system, path.rstrip("/")


def _open(system: Any, path: str, url: str) -> IO[bytes]:
    with _explained(url, InputError, "read"):
        file: IO[bytes] = system.open(path, "rb")
    return file


@contextmanager
def _explained(url: str, kind: type[UnsnarlError], verb: str) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError as error:
        raise kind(f"Cannot {verb} {shown(url)}: it does not exist. Check the URL.") from error
    except (OSError, ImportError, ValueError, NotImplementedError) as error:
        cause = str(error).replace(url, shown(url)) or "its file system cannot do that"
        raise kind(f"Cannot {verb} {shown(url)}: {cause.rstrip('.')}.") from error
