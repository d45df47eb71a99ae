"""Trains the student, on top of a model or from scratch, or with `--encoder` a transformer."""

from msgspec.structs import asdict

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
from unsnarl.text.encoder import STATIC, Encoder

DESCRIPTION = "Reads a reply's words in order, and whether its parent asks, with a small network."


def train(job: Job[Pair]) -> Trained:
    if job.encoder.id.name != STATIC:
        return train_teacher(job)
    if job.base:
        adapting = job.settings(adapt.Settings)
        student = adapt.adapt(Student.load(job.base), job.data, adapting)
        description = f"{DESCRIPTION} Adapted from the model {job.base.folder.name}."
        manifest = student_manifest(
            description, asdict(adapting), job.encoder, job.base.manifest.data
        )
    else:
        from unsnarl.analyses.stance import fit_student

        fitting = job.settings(fit_student.Settings)
        exchanges = [exchange(pair.parent, pair.reply) for pair in job.data]
        targets = one_hot(job.data) * pair_weights(job.data, fitting.balance)[:, None]
        student = fit_student.fit(exchanges, targets, job.encoder, fitting)
        manifest = student_manifest(DESCRIPTION, asdict(fitting), job.encoder, {})
    return Trained(manifest, student.files())


def student_manifest(
    description: str, config: dict[str, object], encoder: Encoder, data: dict[str, str]
) -> Manifest:
    return Manifest(
        task="stance",
        method="default",
        description=description,
        features=list(FEATURES),
        thresholds={"unsure": THRESHOLD},
        config=config,
        encoder=encoder.id,
        data=data,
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
    manifest = Manifest(
        task="stance",
        method="transformer",
        description="A transformer, fine-tuned to read a reply together with its parent.",
        thresholds={"unsure": THRESHOLD},
        config=asdict(settings),
        data={job.encoder.id.name.rpartition("/")[2]: "the transformer that it started from"},
    )
    return Trained(manifest, teacher.files())
