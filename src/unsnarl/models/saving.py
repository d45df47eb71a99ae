"""Writing a model folder."""

import hashlib
import tempfile
from collections.abc import Mapping
from pathlib import Path

import msgspec

from unsnarl.errors import OutputError
from unsnarl.models.manifest import MANIFEST, Manifest


def check_destination(folder: Path, task: str) -> None:
    """Refuse, before hours of training, a place that holds anything but this task's model."""
    held = _task_in(folder)
    if held == task or (folder.is_dir() and not any(folder.iterdir())):
        return
    if held:
        raise OutputError(f"{folder} holds a {held} model, which would be lost. Give a new folder.")
    if folder.exists():
        raise OutputError(f"{folder} exists and is not a model. Give a new or empty folder.")


def save_model(folder: Path, manifest: Manifest, files: Mapping[str, bytes]) -> None:
    """Write everything beside the folder first, so that a full disk leaves an old model whole."""
    check_destination(folder, manifest.task)
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = msgspec.structs.replace(manifest, files=checksums)
    contents = {
        **files,
        "README.md": manifest.card().encode(),
        MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)) + b"\n",
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            for name, content in contents.items():
                Path(staging, name).write_bytes(content)
            for name in contents:
                Path(staging, name).replace(folder / name)
    except OSError as error:
        raise OutputError(f"Cannot write the model to {folder}: {error.strerror}.") from error


def _task_in(folder: Path) -> str | None:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest).task
    except OSError, UnicodeError, msgspec.DecodeError:
        return None
