"""The record that describes a model without loading it."""

from typing import Any

import msgspec

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

#: Data set to metric to value.
Scores = dict[str, dict[str, float]]


class EncoderId(msgspec.Struct, frozen=True):
    """Names an encoder exactly: a model is only valid on the vectors it was trained with."""

    name: str
    checksum: str


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    task: str
    method: str
    description: str
    #: The model's inputs, in order. Code that computes other features refuses the model.
    features: list[str] = []
    thresholds: dict[str, float] = {}
    #: The settings it was trained with.
    config: dict[str, Any] = {}
    encoder: EncoderId | None = None
    #: Each data set it saw, with its credit and licence.
    data: dict[str, str] = {}
    licence: str = ""
    weaknesses: list[str] = []
    scores: Scores = {}
    #: File name to SHA-256.
    files: dict[str, str] = {}

    def card(self) -> str:
        """The same facts for people, in Markdown."""
        lines = [f"# {self.task}: {self.method}", "", self.description, "", "## Data", ""]
        lines += [f"- {name}: {credit}" for name, credit in self.data.items()]
        if self.licence:
            lines += ["", "## Licence", "", self.licence]
        if self.weaknesses:
            lines += ["", "## Weaknesses", "", *(f"- {each}" for each in self.weaknesses)]
        if self.scores:
            lines += ["", "## Scores", ""]
            for name, scores in self.scores.items():
                figures = ", ".join(f"{metric} {value:.1f}" for metric, value in scores.items())
                lines.append(f"- {name}: {figures}")
        return "\n".join(lines) + "\n"
