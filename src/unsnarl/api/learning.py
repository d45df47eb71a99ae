"""Training and measuring models."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Unpack

import yaml
from msgspec.structs import replace

from unsnarl import registry
from unsnarl.analyses.training import Job, Trained
from unsnarl.api.reading import Options, PathLike, read_options
from unsnarl.errors import InputError, UsageError
from unsnarl.loading import Plan
from unsnarl.models import Scores, check_destination, save_model
from unsnarl.tasks import Source, Workshop
from unsnarl.text.encoder import load_encoder
from unsnarl.types import Receipt


@dataclass(frozen=True)
class Training:
    folder: Path
    #: On held-out data, the scores of the model that was built on, if any, and of the new one.
    before: Scores
    after: Scores


def evaluate(
    task: str,
    data: PathLike,
    *,
    split: str | None = None,
    label: str | None = None,
    unit: str | None = None,
    model: str | Path | None = None,
    method: str | None = None,
    encoder: str | None = None,
    live: bool = False,
    workers: int | None = None,
    receipt: Receipt | None = None,
    **options: Unpack[Options],
) -> Scores:
    """Score a model on a public corpus, on your own labels, or on an export's recorded replies.

    The result maps each data set found to its metrics, in percent.
    """
    own = _take_own(task, options)
    plan = Plan(
        [task],
        model=model,
        method=method,
        encoder=encoder,
        live=live,
        alone=True,
        workers=workers,
        **own,
    )
    source = Source(Path(data), split, label, read_options(options), receipt or Receipt(), unit)
    source.receipt.models.update(plan.describe())
    sets = _workshop(task).test_sets(source)
    for seen in sets.keys() & plan.steps[task].setup.model.manifest.data.keys():
        source.receipt.notes.append(f"This model was trained on {seen}, so that score flatters it")
    return _scores(task, sets, plan)


def train(
    task: str,
    data: PathLike,
    output: PathLike,
    *,
    split: str | None = None,
    label: str | None = None,
    unit: str | None = None,
    model: str | Path | None = None,
    method: str | None = None,
    encoder: str | None = None,
    config: Mapping[str, Any] | PathLike | None = None,
    receipt: Receipt | None = None,
    **options: Unpack[Options],
) -> Training:
    """Train a model and save it in the folder `output`.

    Your own data adapts the bundled model, or `model`. A public corpus, another encoder or
    `from_scratch: true` in `config` (a dictionary or a YAML file) starts from nothing.
    """
    folder, workshop = Path(output), _workshop(task)
    method_name = method or registry.DEFAULT_METHOD
    chosen = registry.method(task, method_name)
    settings = dict(config if isinstance(config, Mapping) else _read_yaml(config))
    settings |= _take_own(task, options)
    from_scratch = settings.pop("from_scratch", False) or method_name != registry.DEFAULT_METHOD
    if model and from_scratch:
        raise UsageError("This training starts from nothing, so it cannot build on --model.")
    check_destination(folder, task)
    source = Source(Path(data), split, label, read_options(options), receipt or Receipt(), unit)
    lesson = workshop.lesson(source)

    if not from_scratch and (model or (lesson.adapts and not encoder)):
        base = Plan([task], model=model, encoder=encoder, alone=True)
        chosen, setup = base.steps[task]
        if (its := setup.model.manifest.method) != registry.DEFAULT_METHOD:
            raise UsageError(
                f"A model of the method {its} cannot be built on. Give --method {its} instead."
            )
        job = Job(lesson.train, setup.encoder, settings, setup.model)
        before = _scores(task, lesson.held_out, base)
    else:
        job, before = Job(lesson.train, load_encoder(encoder or chosen.encoder), settings), {}
    trained: Trained = resolve_name(chosen.trainer)(job)

    # Measuring the saved files, not what is in memory, proves that they load.
    with tempfile.TemporaryDirectory() as trial:
        save_model(Path(trial), *trained)
        after = _scores(task, lesson.held_out, Plan([task], model=Path(trial), alone=True))
    credits = trained.manifest.data | lesson.credits
    save_model(folder, replace(trained.manifest, data=credits, scores=after), trained.files)
    return Training(folder, before, after)


def _take_own(task: str, options: Any) -> dict[str, Any]:
    """Take the options that are not about reading out of `options`."""
    own = {name: options.pop(name) for name in options.keys() - Options.__annotations__.keys()}
    if foreign := own.keys() - set(registry.task(task).options):
        raise UsageError(f"{task} has no option --{min(foreign)}. Leave it out.")
    return own


def _workshop(task: str) -> Workshop:
    workshop: Workshop = resolve_name(registry.task(task).workshop)
    return workshop


def _scores(task: str, sets: Mapping[str, Sequence[Any]], plan: Plan) -> Scores:
    return {name: _workshop(task).score(data, plan.run) for name, data in sets.items()}


def _read_yaml(path: PathLike | None) -> dict[str, Any]:
    try:
        settings = yaml.safe_load(Path(path).read_bytes()) if path else None
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read the config {path}: {error}") from error
    if not isinstance(settings, dict | None):
        raise InputError(f"The config {path} must hold lines such as `epochs: 4`.")
    return settings or {}
