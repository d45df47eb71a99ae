"""Trains the default method: on top of a model if there is one to build on, or from scratch."""

from msgspec.structs import asdict

from unsnarl.analyses.threads import adapt
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.training import Job, Trained
from unsnarl.models import Manifest


def train(job: Job[Log]) -> Trained:
    description = "Ranks each message's candidate parents with two passes of a small network."
    if job.base:
        adapting = job.settings(adapt.Settings)
        parameters = adapt.adapt(job.base, job.data, job.encoder, adapting)
        features, config = job.base.manifest.features, asdict(adapting)
        description += f" Adapted from the model {job.base.folder.name}."
    else:
        from unsnarl.analyses.threads import fit

        fitting = job.settings(fit.Settings)
        parameters, features = fit.fit(job.data, job.encoder, fitting)
        config = asdict(fitting)
    manifest = Manifest(
        task="threads",
        method="default",
        description=description,
        features=features,
        config=config,
        encoder=job.encoder.id,
        data=job.base.manifest.data if job.base else {},
    )
    return Trained(manifest, parameters.files())
