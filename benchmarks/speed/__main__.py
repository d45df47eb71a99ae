"""Every figure in docs/speed.md. Run it on a quiet machine, with all the extras installed.

    python -m benchmarks.speed [floors] [workers] [shapes] [features] [services] [cluster] [memory]

With no name, all run but `memory`, which takes about an hour and 20 GB of disk.
"""

import platform

import psutil

from benchmarks.harness import run_parts
from benchmarks.speed.floors import floors
from benchmarks.speed.matrix import features, services, shapes
from benchmarks.speed.scale import cluster, memory, workers

if __name__ == "__main__":
    print(f"{psutil.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    run_parts(floors, workers, shapes, features, services, cluster, memory, usual=6)
