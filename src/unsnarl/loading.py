"""From names on a command line to a pipeline: picks each task's model, and checks that they fit."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from unsnarl import registry
from unsnarl.analyses.contract import Method
from unsnarl.errors import ModelError, UsageError
from unsnarl.models import Model, open_model
from unsnarl.pipeline import Pipeline
from unsnarl.text.encoder import Encoder, load_encoder

#: A bundled model's name or a folder; or one for each of several tasks.
ModelNames = str | Path | Sequence[str | Path] | None


@dataclass(frozen=True)
class Step:
    method: Method
    model: Model
    encoder: Encoder


class Plan:
    """The models for some tasks, loaded once. Each stream then gets a pipeline of its own."""

    def __init__(
        self,
        tasks: Sequence[str] | None = None,
        *,
        model: ModelNames = None,
        method: str | None = None,
        encoder: str | None = None,
        live: bool = False,
    ) -> None:
        order = _with_needs(registry.task_names() if tasks is None else tasks)
        names = [model] if isinstance(model, str | Path) else model or []
        given = {m.manifest.task: m for m in (open_model(name, *order) for name in names)}
        if len(given) < len(names):
            raise UsageError("Two of the models are for the same task. Give --model once a task.")
        # A method's name applies to the tasks that have it. If none has, the error lists them.
        has_method = [task for task in order if method in registry.method_names(task)] or order
        self.steps = {
            task: _step(task, given.get(task), method if task in has_method else None, encoder)
            for task in order
        }
        self._live = live
        shared = {s.encoder.id: s.encoder for s in self.steps.values() if s.method.shares_encoder}
        if len(shared) > 1:
            raise ModelError("These models were trained with different encoders. Run them apart.")
        self._encoder = next(iter(shared.values()), None) or load_encoder()

    def pipeline(self) -> Pipeline:
        steps = self.steps.values()
        return Pipeline(
            [s.method.start(s.model, s.encoder, self._live) for s in steps], self._encoder
        )

    def describe(self) -> dict[str, str]:
        """Each task's model and options, for the receipt."""
        return {
            task: f"{Path(step.model.name).name} {step.model.checksum[:8]} "
            f"(method {step.model.manifest.method}, {Path(step.encoder.id.name).name} "
            f"{step.encoder.id.checksum[:8]}{', live' * self._live})"
            for task, step in self.steps.items()
        }


def _with_needs(tasks: Sequence[str]) -> list[str]:
    ordered = (name for task in tasks for name in [*_with_needs(registry.task(task).needs), task])
    return list(dict.fromkeys(ordered))


def _step(task: str, model: Model | None, method: str | None, encoder_name: str | None) -> Step:
    chosen = registry.method(
        task, method or (model.manifest.method if model else registry.DEFAULT_METHOD)
    )
    if model is None:
        if chosen.bundled is None:
            raise ModelError(
                f"No {method} model is bundled. Train one with `unsnarl train {task} DATA "
                f"--method {method} -o DIR`, then give --model DIR."
            )
        model = open_model(chosen.bundled, task)
    elif method not in (None, model.manifest.method):
        raise ModelError(
            f"The model {model.name} is of the method {model.manifest.method}, not {method}. "
            "Leave out --method."
        )

    wanted = model.manifest.encoder
    encoder = load_encoder(encoder_name or (wanted.name if wanted else None))
    if wanted and wanted.checksum != encoder.id.checksum:
        raise ModelError(
            f"The model {model.name} was trained with other vectors ({wanted.name} "
            f"{wanted.checksum[:8]}) than those of {encoder.id.name}. Train one for them with "
            f"`unsnarl train {task} DATA --encoder {encoder.id.name} -o DIR`."
        )
    return Step(chosen, model, encoder)
