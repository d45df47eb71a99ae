"""What a method's trainer is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from unsnarl.errors import UsageError
from unsnarl.models import Manifest, Model
from unsnarl.text.encoder import Encoder

_HANDED_DOWN = ("features", "thresholds", "data", "weaknesses")


@dataclass(frozen=True)
class Job[Data]:
    data: Sequence[Data]
    encoder: Encoder
    #: The user's `--config`.
    config: Mapping[str, Any]
    #: The model to build on, for a method that can. Without one, training starts from scratch.
    base: Model | None = None

    def settings[Settings: msgspec.Struct](self, kind: type[Settings]) -> Settings:
        """The config, checked against a trainer's settings."""
        try:
            if unknown := set(self.config) - set(kind.__struct_fields__):
                raise msgspec.ValidationError(f"there is no setting {min(map(str, unknown))!r}")
            plain = msgspec.to_builtins(dict(self.config), enc_hook=str)  # Paths, for one.
            return msgspec.convert(plain, kind, strict=False)
        except msgspec.ValidationError as error:
            known = ", ".join([*kind.__struct_fields__, *["from_scratch"] * bool(self.base)])
            raise UsageError(f"Bad config: {error}. This training takes: {known}.") from error

    def manifest(
        self, task: str, method: str, description: str, settings: msgspec.Struct, **fields: Any
    ) -> Manifest:
        """Records the settings, the encoder and what a base model hands down. `fields` overrule."""
        usual: dict[str, Any] = {"config": asdict(settings), "encoder": self.encoder.id}
        if self.base:
            description += f" Adapted from the model {self.base.folder.name}."
            usual |= {name: getattr(self.base.manifest, name) for name in _HANDED_DOWN}
        return Manifest(task=task, method=method, description=description, **usual | fields)


class Trained(NamedTuple):
    manifest: Manifest
    files: dict[str, bytes]
