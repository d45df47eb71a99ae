"""python -m benchmarks.routing [quality] [cold] [ideas] [published] [plots] [splits] [speed]

With no name, all run. `plots` redraws the pictures in docs/.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.routing.plots import plots
from benchmarks.routing.quality import cold, ideas, published, quality, splits
from benchmarks.routing.speed import speed

parts = {p.__name__: p for p in (quality, cold, ideas, published, plots, splits, speed)}
with tempfile.TemporaryDirectory() as scratch:
    for name in sys.argv[1:] or parts:
        parts[name](Path(scratch))
