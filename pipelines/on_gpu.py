"""Run a command on a node of the Ray cluster that has a GPU, in this folder, which that node must mount too.

python pipelines/on_gpu.py dvc repro
"""

import subprocess
import sys
from pathlib import Path

import ray


def run(command: list[str], folder: Path) -> int:
    return subprocess.run(command, cwd=folder).returncode


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    ray.init("auto")
    # The task's demand is what makes an autoscaler start the node, so no GPU waits while the data is built.
    task = ray.remote(num_cpus=0, num_gpus=1)(run)
    sys.exit(ray.get(task.remote(sys.argv[1:], Path.cwd())))
