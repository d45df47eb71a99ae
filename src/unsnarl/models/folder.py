"""Finding and reading model folders. A wrong or damaged model is refused, never replaced."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import safetensors.numpy
from numpy.typing import NDArray

from unsnarl.errors import ModelError
from unsnarl.models.manifest import FORMAT_VERSION, MANIFEST, Manifest

BUNDLED = Path(__file__).parent / "bundled"


class _Version(msgspec.Struct):
    format_version: int


@dataclass(frozen=True)
class Model:
    name: str
    folder: Path
    manifest: Manifest

    def __hash__(self) -> int:
        """So that what is loaded from it can be cached, until its manifest changes."""
        return hash(self.folder)

    @property
    def checksum(self) -> str:
        """One digest over all of the model's files."""
        return hashlib.sha256(msgspec.json.encode(self.manifest.files, order="sorted")).hexdigest()

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.folder.iterdir())

    def read(self, file: str) -> bytes:
        try:
            content = (self.folder / file).read_bytes()
        except OSError as error:
            raise _damaged(self.folder, f"{file}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.manifest.files.get(file):
            raise _damaged(self.folder, f"{file} does not match its checksum")
        return content

    def arrays(self, file: str) -> dict[str, NDArray[Any]]:
        return safetensors.numpy.load(self.read(file))

    def settings[Settings: msgspec.Struct](self, kind: type[Settings]) -> Settings:
        """The part of the manifest's config that inference needs."""
        try:
            return msgspec.convert(self.manifest.config, kind)
        except msgspec.ValidationError as error:
            raise _damaged(self.folder, f"a bad setting: {error}") from error

    def check_features(self, features: Sequence[str]) -> None:
        if self.manifest.features != list(features):
            raise ModelError(
                f"The model {self.name} was trained on other features than this version of "
                "unsnarl computes. Train it again with `unsnarl train`."
            )


def bundled_models() -> list[Model]:
    return [_open(path.parent.name, path.parent) for path in sorted(BUNDLED.glob(f"*/{MANIFEST}"))]


def open_model(name: str | Path, *tasks: str) -> Model:
    """Open a bundled model by name, or a folder. `./NAME` means the folder when there are both."""
    names = [path.name for path in sorted(BUNDLED.iterdir())]
    folder = BUNDLED / name if name in names else Path(name)
    if not (folder / MANIFEST).is_file():
        known = [model.name for model in bundled_models() if model.manifest.task in tasks]
        raise ModelError(
            f"No model at {name}. Give a folder written by `unsnarl train`, "
            f"or a bundled model: {', '.join(known)}."
        )
    model = _open(str(name), folder)
    if model.manifest.task not in tasks:
        raise ModelError(
            f"The model {name} is for {model.manifest.task}, not {' or '.join(tasks)}. "
            "`unsnarl models` lists the bundled ones."
        )
    return model


def _open(name: str, folder: Path) -> Model:
    try:
        content = (folder / MANIFEST).read_bytes()
        version = msgspec.json.decode(content, type=_Version).format_version
        if version != FORMAT_VERSION:
            raise ModelError(
                f"The model at {folder} has format version {version}, and this unsnarl reads "
                f"version {FORMAT_VERSION}. Upgrade unsnarl."
            )
        return Model(name, folder, msgspec.json.decode(content, type=Manifest))
    except (OSError, UnicodeError, msgspec.DecodeError) as error:
        raise _damaged(folder, f"{MANIFEST}: {error}") from error


def _damaged(folder: Path, cause: str) -> ModelError:
    return ModelError(f"The model at {folder} is damaged ({cause}). Copy or train it again.")
