"""Trains the default method: on top of a model if there is one to build on, or from scratch."""

from unsnarl.analyses.threads import adapt
from unsnarl.analyses.threads.labels import Log
from unsnarl.analyses.training import Job, Trained

_ABOUT = (
    "threads",
    "default",
    "Ranks each message's candidate parents with two passes of a small network.",
)


def train(job: Job[Log]) -> Trained:
    if job.base:
        adapting = job.settings(adapt.Settings)
        parameters = adapt.adapt(job.base, job.data, job.encoder, adapting)
        # No shortlist: the first pass draws it up, and has not learned this community's habits.
        manifest = job.manifest(*_ABOUT, adapting, thresholds={})
    else:
        from unsnarl.analyses.threads import fit

        fitting = job.settings(fit.Settings)
        parameters, features = fit.fit(job.data, job.encoder, fitting)
        manifest = job.manifest(*_ABOUT, fitting, features=features)
    return Trained(manifest, parameters.files())
