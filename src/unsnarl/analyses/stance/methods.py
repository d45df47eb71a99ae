"""The methods that `--method` chooses from."""

from functools import lru_cache

from unsnarl.analyses.contract import Method, Setup
from unsnarl.analyses.stance.judge import Judge, Scorer
from unsnarl.analyses.stance.student import Student
from unsnarl.models import Model

_HERE = "unsnarl.analyses.stance"
_load_student = lru_cache(maxsize=2)(Student.load)


def _student(setup: Setup) -> Judge:
    return Judge(_load_student(setup.model).score, setup)


@lru_cache(maxsize=1)
def _teacher_scorer(model: Model) -> Scorer:
    from unsnarl.analyses.stance.teacher import Teacher

    return Teacher.load(model).score


def _teacher(setup: Setup) -> Judge:
    return Judge(_teacher_scorer(setup.model), setup)


def _published(setup: Setup) -> Judge:
    from unsnarl.analyses.stance.published.classifier import Classifier

    return Judge(Classifier.load(setup.model, setup.encoder).score, setup)


DEFAULT = Method(_student, f"{_HERE}.train:train", bundled="stance", shares_encoder=False)
TRANSFORMER = Method(
    _teacher,
    f"{_HERE}.train:train_teacher",
    encoder="cross-encoder/nli-deberta-v3-xsmall",
    shares_encoder=False,
)
FEATURES = Method(_published, f"{_HERE}.published.train:train", shares_encoder=False)
