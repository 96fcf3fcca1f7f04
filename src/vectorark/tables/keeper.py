"""Ray's driver for one `dvc repro`. It passes the stages' tasks to Ray, and ends when their owner does."""

import os
import pickle
import select
import shutil
import signal
import site
import socket
import sys
import time
from contextlib import suppress
from functools import cache
from itertools import islice
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from vectorark.tables.cluster import cluster_address, worker_cap
from vectorark.tables.errors import BuildError
from vectorark.tables.processes import alive
from vectorark.tables.startup import spare_pandas, warm_up

_START_SECONDS = 180
_IDLE_SECONDS = 60  # an idle Ray does not sit beside hours of training
_WATCH_SECONDS = 0.1
_MAX_PENDING = 2048

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or `uv run` uploads the whole project
}
# For this machine's workers. Python and Arrow would each keep the memory of a large shard, which the other could use.
_THRIFTY = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_MMAP_THRESHOLD_": str(2**20)}


def start_ray(folder: Path, cpus: int | None = None, gpus: int = 0) -> None:
    """Join the cluster at RAY_ADDRESS, or start one that keeps its files in `folder` and contacts nothing.

    That one has `gpus`, and all the cores unless `cpus` is given.
    """
    os.environ.update(_QUIET)
    if not cluster_address():
        # Ray listens on loopback only where it believes that clusters are not supported, and it asks three
        # clouds' metadata services who hosts it unless it finds this file in the home folder.
        os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", HOME=str(folder), PYTHONUSERBASE=site.getuserbase())
        (folder / "ray_bootstrap_config.yaml").write_text("min_workers: 0\n")
    import ray

    if address := cluster_address():
        # Ray would go on trying a wrong address for many minutes.
        url = urlsplit(address if "//" in address else f"//{address}")
        if url.port:
            socket.create_connection((url.hostname, url.port), timeout=10).close()
        ray.init(address, log_to_driver=False)
        return
    from ray._private.utils import get_num_cpus

    cores = min(max(1, int(get_num_cpus())), worker_cap() or sys.maxsize)
    ray.init(
        "local",
        num_cpus=cpus or cores,
        num_gpus=gpus,
        object_store_memory=80 * 2**20,  # rows travel by the store, so Ray's least is enough
        include_dashboard=False,
        log_to_driver=False,
        _temp_dir=str(folder),
    )


def _call(home: str | None, function: bytes, argument: bytes) -> bytes | BuildError:
    """The Ray task."""
    import ray.cloudpickle

    spare_pandas()
    if home:
        os.environ["HOME"] = home
    try:
        return bytes(ray.cloudpickle.dumps(pickle.loads(function)(pickle.loads(argument))))
    except (BuildError, OSError) as error:
        return BuildError(str(error))


@cache
def _task() -> Any:
    import ray

    return ray.remote(_call).options(num_cpus=1, max_retries=3)


def _warm_workers(home: str) -> None:
    import ray

    for _ in range(int(ray.cluster_resources()["CPU"])):
        _task().remote(home, pickle.dumps(warm_up), pickle.dumps(None))


def _serve(stage: Connection, request: Any, home: str | None, owner: psutil.Process) -> bool:
    """Whether every task was done. If not, Ray must end: cancelling a task just as it finishes can crash it."""
    import ray

    function, arguments = request
    task, shared = _task(), ray.put(function)
    limit = (cluster_address() and worker_cap()) or _MAX_PENDING
    waiting, pending = enumerate(arguments), dict[Any, int]()
    while pending := pending | {task.remote(home, shared, arg): i for i, arg in islice(waiting, limit - len(pending))}:
        # A stage sends nothing more, so a readable connection is a closed one.
        if stage.poll() or not alive(owner):
            return False
        for done in ray.wait(list(pending), timeout=_WATCH_SECONDS)[0]:
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                result = BuildError(f"a task failed: {error}")
            stage.send((pending.pop(done), result))
            if isinstance(result, BuildError):
                return False
    return True


def _keep(listener: socket.socket, folder: Path, owner: psutil.Process) -> None:
    home, failure = None if cluster_address() else str(Path.home()), None
    os.environ.update(_THRIFTY)
    signal.alarm(_START_SECONDS)
    try:
        start_ray(folder)
    except Exception as error:
        failure = BuildError(f"cannot use Ray at {cluster_address() or 'localhost'}: {error}")
    signal.alarm(0)
    if home and not failure and not select.select([listener], [], [], 0)[0]:
        _warm_workers(home)
    last_used = time.monotonic()
    while alive(owner) and time.monotonic() - last_used < _IDLE_SECONDS:
        if select.select([listener], [], [], _WATCH_SECONDS)[0]:
            with Connection(listener.accept()[0].detach()) as stage:
                stage.send(failure)
                if failure or (request := stage.recv()) is None or not _serve(stage, request, home, owner):
                    return
            last_used = time.monotonic()


def main(link: Path, owner: psutil.Process, listener: socket.socket) -> None:
    listener.set_inheritable(False)
    folder = link.readlink()
    try:
        with listener, suppress(EOFError, ConnectionError):  # a stage was killed
            _keep(listener, folder, owner)
    finally:
        with suppress(OSError):
            if link.readlink() == folder:
                link.unlink()
        if "ray" in sys.modules:
            sys.modules["ray"].shutdown()
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    main(Path(sys.argv[1]), psutil.Process(int(sys.argv[2])), socket.socket(fileno=int(sys.argv[3])))
