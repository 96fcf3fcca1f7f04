"""DVC empties dvc.lock and its table of busy paths before it writes them, and refuses to run if it was killed between.

No stage runs after that, so a small process outlives each `dvc` to put the two files right.
"""

import fcntl
import json
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from vectorark.tables.processes import wait_for_end

LOCK = Path("dvc.lock")
BUSY = Path(".dvc/tmp/rwlock")
_COPY = Path(".dvc/tmp/vectorark-dvc.lock")  # as it was when the latest stage began
_ON_GUARD = Path(".dvc/tmp/vectorark-guard")


def guard_files(dvc: psutil.Process) -> None:
    if not BUSY.exists():  # not a project's root
        return
    with suppress(OSError), _ON_GUARD.open("w") as post:  # a full disk is for the stage to report
        if LOCK.exists():
            shutil.copyfile(LOCK, _COPY.with_suffix(".draft")).replace(_COPY)
        fcntl.flock(post, fcntl.LOCK_EX | fcntl.LOCK_NB)  # fails if an earlier stage has started the guard
        subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(dvc.pid)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[post.fileno()],
            start_new_session=True,
        )


def mend_torn_files() -> None:
    """Without the copy, DVC runs every stage again, and the store makes good the loss."""
    try:
        with suppress(FileNotFoundError):
            json.loads(BUSY.read_bytes())
    except ValueError:
        BUSY.unlink()
    if LOCK.exists() and _is_cut(LOCK.read_bytes()):
        if _COPY.exists():
            _COPY.replace(LOCK)
        else:
            LOCK.unlink()
    _COPY.unlink(missing_ok=True)


def _is_cut(lock: bytes) -> bool:
    """DVC can read a lock that ends after a whole `key: value` line."""
    return not lock.endswith(b"\n") or lock.rstrip().endswith(b":")


if __name__ == "__main__":
    with suppress(psutil.NoSuchProcess):
        wait_for_end(psutil.Process(int(sys.argv[1])))
    mend_torn_files()
