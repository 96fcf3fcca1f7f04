"""Set up a project and run commands in it, for the benchmarks beside this module."""

import os
import subprocess
import sys
import time
from pathlib import Path

from projects import BIN
from ruamel.yaml import YAML


def configure(project: Path, **sections: dict) -> None:
    params = YAML().load(project / "params.yaml")
    for section, keys in sections.items():
        params[section].update(keys)
    YAML().dump(params, project / "params.yaml")


def run(project: Path, tool: str, *arguments: str) -> None:
    """What it prints is progress, so it goes to stderr."""
    subprocess.run([BIN / tool, *arguments], cwd=project, check=True, stdout=sys.stderr)


def cost(project: Path, *arguments: str) -> str:
    """Of a `vectorark` command, as a whole process with its children."""
    begun = time.monotonic()
    with subprocess.Popen([BIN / "vectorark", *arguments], cwd=project, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`vectorark {' '.join(arguments)}` failed")
    seconds, cpu = time.monotonic() - begun, usage.ru_utime + usage.ru_stime
    return f"{seconds:.2f} s, {cpu:.2f} s of CPU, {usage.ru_maxrss / 1024:,.0f} MB in the largest process"
