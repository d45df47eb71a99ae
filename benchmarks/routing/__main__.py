"""python -m benchmarks.routing [quality] [cold] [ideas] [published] [plots] [splits] [speed]

With no name, all run. `plots` redraws the pictures in docs/.
"""

from benchmarks.harness import run_parts
from benchmarks.routing.plots import plots
from benchmarks.routing.quality import cold, ideas, published, quality, splits
from benchmarks.routing.speed import speed

run_parts(quality, cold, ideas, published, plots, splits, speed)
