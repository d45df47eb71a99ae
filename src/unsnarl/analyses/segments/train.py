"""Trains the default method: on top of a model if there is one to build on, or from scratch."""

from msgspec.structs import asdict

from unsnarl.analyses.segments import adapt, features, tune
from unsnarl.analyses.segments.curves import curve_files
from unsnarl.analyses.segments.decode import Rule
from unsnarl.analyses.segments.documents import Document, split
from unsnarl.analyses.segments.passage import UNITS
from unsnarl.analyses.training import Job, Trained
from unsnarl.models import Manifest


def train(job: Job[Document]) -> Trained:
    description = (
        "Tags the sentences that open a paragraph, section or topic, with a small network."
    )
    fitted, held_out = split(job.data)
    if job.base:
        adapting = job.settings(adapt.Settings)
        tagger, files = adapt.adapt(job.base, fitted, job.encoder, adapting), {}
        config, inherited = asdict(adapting), job.base.manifest
        description += f" Adapted from the model {job.base.folder.name}."
        # A user's few held-out documents would fit a rule by chance. So the base's rules keep
        # their shapes, and all documents choose the thresholds: one layer cannot overfit them.
        shapes = {unit: [Rule.load(inherited.thresholds, unit) or Rule()] for unit in UNITS}
        held_out = list(job.data)
    else:
        from unsnarl.analyses.segments import fit

        fitting = job.settings(fit.Settings)
        tagger, curves = fit.fit(job.data, job.encoder, fitting)
        config, inherited, files = asdict(fitting), None, curve_files(curves)
        shapes = dict.fromkeys(UNITS, tune.POOLED)
    rules = tune.thresholds(held_out, tagger, job.encoder, shapes)
    manifest = Manifest(
        task="segments",
        method="default",
        description=description,
        features=features.NAMES,
        thresholds=inherited.thresholds | rules if inherited else rules,
        config=config,
        encoder=job.encoder.id,
        data=inherited.data if inherited else {},
    )
    return Trained(manifest, tagger.files() | files)
