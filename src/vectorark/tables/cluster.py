"""Run tasks on Ray, or in this process when there are too few to pay for starting it.

DVC starts a new process for each stage. Ray's driver is therefore a process of its own, the keeper, which all
the stages of one `dvc repro` share. Its workers keep their imports and compiled code from stage to stage.
"""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import compress
from multiprocessing.connection import Client, Connection
from pathlib import Path
from typing import TypeVar

import cloudpickle
import psutil
from tqdm import tqdm

from vectorark.tables.errors import BuildError
from vectorark.tables.processes import owner
from vectorark.tables.store import STATE, Store, digest_of

RAY_FROM_ROWS = 200
LOG = STATE / "ray.log"
_CHECKS_PER_TASK = 32

Argument = TypeVar("Argument")
Result = TypeVar("Result")


def run_tasks(
    function: Callable[[Argument], Result], arguments: Sequence[Argument], *, busy: bool = True
) -> Iterator[tuple[int, Result]]:
    """Yield `(index, function(arguments[index]))` as each finishes. They start in order, one Ray Core task each.

    Unless the work is `busy`, Ray is used only if it is already running or RAY_ADDRESS names a cluster.
    """
    if not arguments:
        return
    keeper = _find_keeper() or (_start_keeper() if busy or cluster_address() else None)
    if keeper is None:
        yield from enumerate(map(function, arguments))
        return
    with keeper:
        keeper.send((cloudpickle.dumps(function), [cloudpickle.dumps(each) for each in arguments]))
        for _ in arguments:
            index, result = _receive(keeper)
            yield index, cloudpickle.loads(result)


def held(store: Store, digests: Sequence[str]) -> set[str]:
    """Those of the files that are in the store and sound. That takes reading them, so a cluster's workers do it."""
    batches = [digests[start : start + _CHECKS_PER_TASK] for start in range(0, len(digests), _CHECKS_PER_TASK)]
    if not cluster_address():
        with ThreadPoolExecutor(cores()) as threads:
            return set(compress(digests, threads.map(store.holds, digests)))
    return {each for _, sound in run_tasks(lambda batch: list(filter(store.holds, batch)), batches) for each in sound}


def expect_work() -> None:
    """Let Ray start in the background, for a later stage of this `dvc repro`."""
    if owner() != psutil.Process() and not _link().exists():
        _launch_keeper()


def stop_ray() -> None:
    """End the keeper now. Left alone, it ends with the `dvc` that it serves."""
    if keeper := _find_keeper():
        with keeper, suppress(EOFError):
            keeper.send(None)
            keeper.recv()


def cluster_address() -> str | None:
    address = os.environ.get("RAY_ADDRESS", "")
    return None if address in ("", "local") else address


def worker_cap() -> int | None:
    text = os.environ.get("VECTORARK_WORKERS", "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise BuildError(f"VECTORARK_WORKERS must be a whole number above 0, not {text!r}")
    return int(text) if text else None


def cores() -> int:
    """How many things to do at once on this machine."""
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return worker_cap() or allowed or 1


def _link() -> Path:
    """A link to the keeper's private folder. The socket is there because its path must be short."""
    dvc = owner()
    return STATE / f"ray-{digest_of([dvc.pid, dvc.create_time(), cluster_address(), worker_cap()])[:12]}"


def _find_keeper() -> Connection | None:
    with suppress(OSError, EOFError):
        keeper = Client(str(_link().readlink() / "keeper"))
        if isinstance(greeting := keeper.recv(), BuildError):
            raise greeting
        return keeper
    return None


def _launch_keeper() -> None:
    """The socket is bound here and handed over, so a stage can connect at once and wait for Ray to be ready."""
    link, folder = _link(), tempfile.mkdtemp(prefix="vectorark-", dir="/tmp")
    STATE.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(folder)
    tqdm.write(f"connecting to Ray at {cluster_address()}" if cluster_address() else "starting Ray", sys.stderr)
    with socket.socket(socket.AF_UNIX) as listener, LOG.open("w") as log:
        listener.bind(f"{folder}/keeper")
        listener.listen()
        arguments = map(str, (link.absolute(), owner().pid, listener.fileno()))
        subprocess.Popen(
            [sys.executable, "-P", "-m", "vectorark.tables.keeper", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )


def _start_keeper() -> Connection:
    _launch_keeper()
    if keeper := _find_keeper():
        return keeper
    raise BuildError(f"Ray did not start; see {LOG}")


def _receive(keeper: Connection) -> tuple[int, bytes]:
    try:
        index, answer = keeper.recv()
    except (EOFError, OSError):
        raise BuildError(f"Ray has stopped; see {LOG}. The next run takes up the finished shards") from None
    if isinstance(answer, BuildError):
        raise answer
    return index, answer
