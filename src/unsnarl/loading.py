"""From names on a command line to a pipeline: picks each task's model, and checks that they fit."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import msgspec

from unsnarl import registry
from unsnarl.analyses.contract import Method, Setup
from unsnarl.errors import ModelError, UsageError
from unsnarl.models import BUNDLED, Model, open_model
from unsnarl.pipeline import Pipeline
from unsnarl.runners import batch
from unsnarl.text.encoder import Encoder, load_encoder
from unsnarl.text.language import language_code
from unsnarl.types import Analyzed, Message

#: A bundled model's name or a folder; or one for each of several tasks.
ModelNames = str | Path | Sequence[str | Path] | None


class Step(NamedTuple):
    method: Method
    setup: Setup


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
        alone: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        checkpoints: str | Path | None = None,
        **options: Any,
    ) -> None:
        """`alone` leaves out the tasks that these need, for input that has their answers."""
        if workers is not None and workers < 1:
            raise UsageError("--workers is a number of cores: give 1 or more.")
        if scheduler and live:
            raise UsageError("--live reads one unbroken stream, so it cannot use --scheduler.")
        if checkpoints and not scheduler:
            raise UsageError("--checkpoints has no effect without --scheduler. Give both.")
        self._live, self._workers = live, workers
        self._scheduler, self._checkpoints = scheduler, checkpoints
        tasks = [tasks] if isinstance(tasks, str) else tasks
        asked = registry.task_names() if tasks is None else tasks
        order = list(asked) if alone else with_needs(asked)
        self._per_channel = [task for task in order if _is_per_channel(task)]
        order = list(dict.fromkeys([*self._per_channel, *order]))
        if unknown := options.keys() - {name for t in order for name in registry.task(t).options}:
            raise TypeError(f"there is no option {min(unknown)!r}")
        if options.get("lang"):
            options["lang"] = language_code(options["lang"])
        names = [model] if isinstance(model, str | Path) else model or []
        given = {m.manifest.task: m for m in (open_model(name, *order) for name in names)}
        if len(given) < len(names):
            raise UsageError("Two of the models are for the same task. Give --model once a task.")
        # A method's name applies to the tasks that have it. If none has, the error lists them.
        has_method = [task for task in order if method in registry.method_names(task)] or order

        self.steps: dict[str, Step] = {}
        for task in order:
            named = method if task in has_method else None
            chosen, opened = _choose(task, given.get(task), named, options.get("lang"))
            own = {n: options[n] for n in registry.task(task).options if _is_set(options.get(n))}
            vectors = _encoder(opened, encoder if task in asked else None)
            self.steps[task] = Step(chosen, Setup(opened, vectors, live, own))
        shared = {s.encoder.id: s.encoder for m, s in self.steps.values() if m.shares_encoder}
        if len(shared) > 1:
            raise ModelError("These models were trained with different encoders. Run them apart.")
        self._encoder = next(iter(shared.values()), None)

    def pipeline(self, **options: Any) -> Pipeline:
        """One unbroken stream, to feed. `options` are the tasks' own, for this stream only."""
        return _pipeline(self._with(options, self.steps), self._encoder)

    def run(self, messages: Iterable[Message], /, **options: Any) -> Iterator[Analyzed]:
        """A whole input, in partitions, which give the same results wherever they are run.

        Live decisions, and documents that are to be read `whole`, are one unbroken stream.
        """
        if self._live or options.get("whole") or not self._per_channel:
            return self.pipeline(**options).run(messages)
        split = self._with(options, self._per_channel)
        tasks = list(map(registry.task, self._per_channel))
        rest = [task for task in self.steps if task not in self._per_channel]
        job = batch.Job(
            start_here=partial(_pipeline, split, self._encoder),
            start_elsewhere=Recipe(tuple(map(_named, split))),
            stitches=[resolve_name(task.stitch)() if task.stitch else None for task in tasks],
            ordered=_pipeline(self._with(options, rest), self._encoder if rest else None),
            is_independent=not any(registry.task(task).needs for task in rest),
        )
        # A bad option or model is refused now, before any reading.
        job.start_here()
        if self._scheduler:
            from unsnarl.runners.cluster import cluster

            workers = cluster(job.start_elsewhere, self._scheduler, self._checkpoints)
            return batch.spread(job, messages, workers)
        return batch.run(job, messages, self._workers)

    def describe(self) -> dict[str, str]:
        """Each task's model and options, for the receipt."""
        return {task: _describe(step.setup) for task, step in self.steps.items()}

    def _with(self, options: Mapping[str, Any], tasks: Iterable[str]) -> list[Step]:
        steps = (self.steps[task] for task in tasks)
        return [Step(m, replace(setup, options={**setup.options, **options})) for m, setup in steps]


class _NamedStep(NamedTuple):
    task: str
    model: str
    fingerprint: str
    encoder: str
    options: Mapping[str, Any]


@dataclass(frozen=True)
class Recipe:
    """Some of a plan's steps, by name, for another process to load from its own disk."""

    steps: tuple[_NamedStep, ...]

    def __call__(self) -> Pipeline:
        steps = []
        for task, name, fingerprint, encoder, options in self.steps:
            model = open_model(name, task)
            if fingerprint != _fingerprint(model):
                raise ModelError(
                    f"A worker has another version of unsnarl or of the model {name}. "
                    "Install the same on every machine."
                )
            method = registry.method(task, model.manifest.method)
            steps.append(Step(method, Setup(model, _encoder(model, encoder), options=options)))
        return _pipeline(steps, next((s.encoder for m, s in steps if m.shares_encoder), None))


def _named(step: Step) -> _NamedStep:
    model, setup = step.setup.model, step.setup
    name = model.name if model.folder == BUNDLED / model.name else str(model.folder.resolve())
    return _NamedStep(
        model.manifest.task, name, _fingerprint(model), setup.encoder.id.name, setup.options
    )


@lru_cache(maxsize=16)
def _fingerprint(model: Model) -> str:
    """Unlike a model's checksum, it covers the thresholds and the code that reads them."""
    return sha256(msgspec.json.encode([version("unsnarl"), model.manifest])).hexdigest()


def _pipeline(steps: Iterable[Step], encoder: Encoder | None) -> Pipeline:
    return Pipeline([method.start(setup) for method, setup in steps], encoder)


def _is_set(value: object) -> bool:
    """Zero is a value, which its task may want to refuse."""
    return bool(value) or type(value) in (int, float)


def _is_per_channel(task: str) -> bool:
    return all(registry.task(name).per_channel for name in with_needs([task]))


def _describe(setup: Setup) -> str:
    model, encoder = setup.model, setup.encoder.id
    details = [
        f"method {model.manifest.method}",
        f"{Path(encoder.name).name} {encoder.checksum[:8]}",
        *["live"] * setup.live,
        # Names only: a value may be a private word or path.
        *(f"--{name}" for name in setup.options),
    ]
    return f"{model.folder.name} {model.checksum[:8]} ({', '.join(details)})"


def with_needs(tasks: Sequence[str]) -> list[str]:
    ordered = (name for task in tasks for name in [*with_needs(registry.task(task).needs), task])
    return list(dict.fromkeys(ordered))


def _choose(
    task: str, model: Model | None, method: str | None, lang: str | None
) -> tuple[Method, Model]:
    if model and model.manifest.method not in registry.method_names(task):
        raise ModelError(
            f"The model {model.name} is of the method {model.manifest.method}, which is not "
            "installed. Install the plugin that trained it."
        )
    name = method or (model.manifest.method if model else registry.DEFAULT_METHOD)
    chosen = registry.method(task, name)
    if model is None:
        if chosen.bundled is None:
            raise ModelError(
                f"No {method} model is bundled. Train one with `unsnarl train {task} DATA "
                f"--method {method} -o DIR`, then give --model DIR."
            )
        speaks = chosen.by_language and lang and (BUNDLED / lang).is_dir()
        return chosen, open_model(lang if lang and speaks else chosen.bundled, task)
    if name != model.manifest.method:
        raise ModelError(
            f"The model {model.name} is of the method {model.manifest.method}, not {method}. "
            "Leave out --method."
        )
    return chosen, model


def _encoder(model: Model, name: str | None) -> Encoder:
    wanted, task = model.manifest.encoder, model.manifest.task
    encoder = load_encoder(name or (wanted.name if wanted else None))
    if wanted and wanted.checksum != encoder.id.checksum:
        raise ModelError(
            f"The model {model.name} was trained with other vectors ({wanted.name} "
            f"{wanted.checksum[:8]}) than those of {encoder.id.name}. Train one for them with "
            f"`unsnarl train {task} DATA --encoder {encoder.id.name} -o DIR`."
        )
    return encoder
