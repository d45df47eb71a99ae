"""Recipes that rebuild the bundled models. Run them from the repository root."""

import os
from pathlib import Path

from platformdirs import user_cache_path

DATA = Path(os.environ.get("UNSNARL_DATA", "../shared/data"))
CACHE = user_cache_path("unsnarl") / "training"
