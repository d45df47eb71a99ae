"""A trained classifier over the features, kept with skops: loading it runs no code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from unsnarl.analyses.stance.pairs import LABELS, Probabilities
from unsnarl.analyses.stance.published import features
from unsnarl.analyses.stance.voice import Exchange
from unsnarl.errors import ModelError, needs_extra
from unsnarl.models import Model
from unsnarl.text.encoder import Encoder

with needs_extra("train", "--method features"):
    import skops.io

_FILE = "classifier.skops"
#: What the six classifiers are made of, beyond the types that skops itself trusts.
_TRUSTED = (
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.tree._tree.Tree",
)


class _Cleaning(msgspec.Struct):
    remove_giveaways: bool


@dataclass(frozen=True)
class Classifier:
    estimator: Any
    names: Sequence[str]
    encoder: Encoder
    remove_giveaways: bool

    @classmethod
    def load(cls, model: Model, encoder: Encoder) -> Classifier:
        content, manifest = model.read(_FILE), model.manifest
        if strangers := set(skops.io.get_untrusted_types(data=content)).difference(_TRUSTED):
            raise ModelError(
                f"The model {model.name} holds a {min(strangers)}, which is no part of this "
                "method. Train it again with `unsnarl train`."
            )
        estimator = skops.io.loads(content, trusted=_TRUSTED)
        return cls(
            estimator, manifest.features, encoder, model.settings(_Cleaning).remove_giveaways
        )

    def files(self) -> dict[str, bytes]:
        return {_FILE: skops.io.dumps(self.estimator)}

    def score(self, exchanges: Sequence[Exchange]) -> Probabilities:
        """A label that it was never shown, as neutral is among weak labels, scores zero."""
        rows = (
            features.describe(each.parent, each.reply, self.encoder, self.remove_giveaways)
            for each in exchanges
        )
        scores = np.zeros((len(exchanges), len(LABELS)))
        known = self.estimator.predict_proba(features.matrix(rows, self.names))
        scores[:, self.estimator.classes_] = known
        return scores
