"""The methods that `--method` chooses from."""

from unsnarl.analyses.contract import Method
from unsnarl.analyses.threads import elsner, model

_HERE = "unsnarl.analyses.threads"

DEFAULT = Method(model.start, f"{_HERE}.train:train", bundled="threads")
ELSNER = Method(
    elsner.start, f"{_HERE}.train_elsner:train", bundled="threads-elsner", shares_encoder=False
)
ELSNER_BERT = Method(
    elsner.start,
    f"{_HERE}.train_elsner:train_with_bert",
    encoder="google-bert/bert-base-uncased",
    shares_encoder=False,
)
