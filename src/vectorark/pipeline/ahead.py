"""In the first build after an install, compile the later stages' kernels while the workers compile the first one's."""

import subprocess
import sys
from pathlib import Path

from vectorark.kernels import CACHE
from vectorark.tables.cluster import cluster_address, cores
from vectorark.tables.code import code_of
from vectorark.tables.processes import owner
from vectorark.tables.store import digest_of

REHEARSAL = "vectorark.pipeline.rehearsal"


def compile_ahead() -> None:
    """A stage that needs a kernel which is still in hand waits for it."""
    if cluster_address() or not _is_first_build():
        return
    print("the first build with this code also compiles it, which takes about a minute", file=sys.stderr)
    for stage in ("polygonise", "render") if cores() > 1 else ():
        command, nothing = [sys.executable, "-P", "-m", REHEARSAL, stage, str(owner().pid)], subprocess.DEVNULL
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)


def _is_first_build() -> bool:
    """And note that the next is not. If the cache cannot be written, there is nowhere to compile to."""
    code = code_of(Path(__file__).with_name("rehearsal.py"))
    try:
        CACHE.mkdir(parents=True, exist_ok=True)
        (CACHE / f"built-{digest_of(code)[:16]}").touch(exist_ok=False)
    except OSError:
        return False
    return True
