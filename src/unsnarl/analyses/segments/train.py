"""Trains the default method: on top of a model if there is one to build on, or from scratch."""

from msgspec import Struct

from unsnarl.analyses.segments import adapt, features, tune
from unsnarl.analyses.segments.curves import curve_files
from unsnarl.analyses.segments.decode import Rule
from unsnarl.analyses.segments.documents import Document, split
from unsnarl.analyses.segments.passage import UNITS
from unsnarl.analyses.training import Job, Trained


def train(job: Job[Document]) -> Trained:
    settings: Struct
    if job.base:
        settings = adapting = job.settings(adapt.Settings)
        fitted = [document for document in job.data if not document.held_out]
        tagger, files = adapt.adapt(job.base, fitted, job.encoder, adapting), {}
        inherited = job.base.manifest.thresholds
        # A user's few held-out documents would fit a rule by chance. So the base's rules keep
        # their shapes, and all documents choose the thresholds: one layer cannot overfit them.
        shapes = {unit: [Rule.load(inherited, unit) or Rule()] for unit in UNITS}
        held_out = list(job.data)
    else:
        from unsnarl.analyses.segments import fit

        settings = fitting = job.settings(fit.Settings)
        tagger, curves = fit.fit(job.data, job.encoder, fitting)
        _, held_out = split(job.data)
        inherited, files, shapes = {}, curve_files(curves), dict.fromkeys(UNITS, tune.POOLED)
    manifest = job.manifest(
        "segments",
        "default",
        "Tags the sentences that open a paragraph, section or topic, with a small network.",
        settings,
        features=features.NAMES,
        thresholds=inherited | tune.thresholds(held_out, tagger, job.encoder, shapes),
    )
    return Trained(manifest, tagger.files() | files)
