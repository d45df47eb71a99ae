"""Trains the student, on top of a model or from scratch, or with `--encoder` a transformer."""

from msgspec import Struct

from unsnarl.analyses.stance import adapt
from unsnarl.analyses.stance.balance import pair_weights
from unsnarl.analyses.stance.inputs import FEATURES
from unsnarl.analyses.stance.judge import THRESHOLD
from unsnarl.analyses.stance.pairs import Pair, one_hot
from unsnarl.analyses.stance.student import Student
from unsnarl.analyses.stance.voice import exchange
from unsnarl.analyses.training import Job, Trained
from unsnarl.errors import UsageError
from unsnarl.models import Manifest
from unsnarl.text.encoder import STATIC


def train(job: Job[Pair]) -> Trained:
    if job.encoder.id.name != STATIC:
        return train_teacher(job)
    if job.base:
        adapting = job.settings(adapt.Settings)
        student = adapt.adapt(Student.load(job.base), job.data, adapting)
        manifest = student_manifest(job, adapting)
    else:
        from unsnarl.analyses.stance import fit_student

        fitting = job.settings(fit_student.Settings)
        exchanges = [exchange(pair.parent, pair.reply) for pair in job.data]
        targets = one_hot(job.data) * pair_weights(job.data, fitting.balance)[:, None]
        student = fit_student.fit(exchanges, targets, job.encoder, fitting)
        manifest = student_manifest(job, fitting)
    return Trained(manifest, student.files())


def student_manifest(job: Job[Pair], settings: Struct) -> Manifest:
    return job.manifest(
        "stance",
        "default",
        "Reads a reply's words in order, and whether its parent asks, with a small network.",
        settings,
        features=list(FEATURES),
        thresholds={"unsure": THRESHOLD},
    )


def train_teacher(job: Job[Pair]) -> Trained:
    """The folder holds the whole transformer, so it runs without the one that it started from."""
    from unsnarl.analyses.stance import fit_teacher
    from unsnarl.text.transformer import TransformerEncoder

    if not isinstance(job.encoder, TransformerEncoder):
        raise UsageError(
            "A transformer is fine-tuned from another. Leave out --model, and name one on the hub "
            "or a trained model's folder with --encoder."
        )
    settings = job.settings(fit_teacher.Settings)
    teacher = fit_teacher.fit(job.encoder.folder, job.data, settings)
    manifest = job.manifest(
        "stance",
        "transformer",
        "A transformer, fine-tuned to read a reply together with its parent.",
        settings,
        thresholds={"unsure": THRESHOLD},
        encoder=None,
        data={job.encoder.id.name.rpartition("/")[2]: "the transformer that it started from"},
    )
    return Trained(manifest, teacher.files())
