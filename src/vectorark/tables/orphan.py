"""A stage outlives a killed `dvc`, and would go on writing outputs under the feet of the next one."""

import atexit
import gc
import os
import threading

import psutil

from vectorark.tables.guard import guard_files
from vectorark.tables.processes import owner, wait_for_end


def end_with_dvc() -> None:
    """End this process when the `dvc` that started it ends, and leave DVC able to run. Outside a stage, do nothing."""
    if "DVC_STAGE" in os.environ:
        atexit.register(gc.freeze)  # or the next stage waits while Python searches all that it imported for cycles
        guard_files(dvc := owner())
        end_with(dvc)


def end_with(process: psutil.Process) -> None:
    threading.Thread(target=_follow, args=(process,), daemon=True).start()


def _follow(process: psutil.Process) -> None:
    wait_for_end(process)
    os._exit(1)
