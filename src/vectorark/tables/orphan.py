"""A stage outlives a killed `dvc`, and would go on writing outputs under the feet of the next one."""

import os
import threading
import time
from contextlib import suppress

import psutil

_WATCH_SECONDS = 0.1


def end_with_dvc() -> None:
    """End this process when the `dvc` that started it ends. Outside a stage, do nothing."""
    if "DVC_STAGE" in os.environ:
        threading.Thread(target=_watch, args=(owner(),), daemon=True).start()


def owner() -> psutil.Process:
    """The `dvc` that runs this stage, or else this process."""
    this = psutil.Process()
    with suppress(psutil.Error):
        return next((process for process in (this, *this.parents()) if "DVC_STAGE" not in process.environ()), this)
    return this


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


def _watch(dvc: psutil.Process) -> None:
    while alive(dvc):
        time.sleep(_WATCH_SECONDS)
    os._exit(1)
