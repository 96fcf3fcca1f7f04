"""The `dvc` process that a stage works for."""

import time
from contextlib import suppress

import psutil

_WATCH_SECONDS = 0.05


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


def wait_for_end(process: psutil.Process) -> None:
    while alive(process):
        time.sleep(_WATCH_SECONDS)
