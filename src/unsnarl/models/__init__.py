"""Models on disk: a folder of inert files, described and checksummed by a manifest."""

from unsnarl.models.folder import BUNDLED, Model, bundled_models, open_model
from unsnarl.models.manifest import EncoderId, Manifest, Scores
from unsnarl.models.saving import check_destination, save_model

__all__ = [
    "BUNDLED",
    "EncoderId",
    "Manifest",
    "Model",
    "Scores",
    "bundled_models",
    "check_destination",
    "open_model",
    "save_model",
]
