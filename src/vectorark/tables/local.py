"""Work on files in supervised children of this process, with no project and no Ray."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import cloudpickle

from vectorark.rejection import Reason, Rejected
from vectorark.tables.cluster import cores
from vectorark.tables.code import Code
from vectorark.tables.supervisor import Call, Supervisor


class Load(NamedTuple):
    """What one file may take, and how files are shared out."""

    seconds: float = 120
    megabytes: int = 4096
    batch_files: int = 32
    files_a_worker: int = 64  # fewer do not repay starting one
    most_workers: int = sys.maxsize


def map_supervised(work: Callable[[Any], Any], files: Sequence[Any], load: Load) -> Iterator[Any]:
    """The fields of each named tuple that `work` returns, or a `Rejected`, in order. A crash costs one file."""

    def attempt(file: Any) -> Any:
        try:
            return work(file)
        except OSError as error:
            raise Rejected(Reason.UNREADABLE, error.strerror or str(error)) from None

    call = Call(cloudpickle.dumps(attempt), Code({}, {}, {}), load.seconds, load.megabytes)
    supervisors: dict[int, Supervisor] = {}

    def run(batch: Sequence[Any]) -> list[Any]:
        return supervisors.setdefault(threading.get_ident(), Supervisor()).run(call, batch)

    batches = [files[start : start + load.batch_files] for start in range(0, len(files), load.batch_files)]
    pool = ThreadPoolExecutor(min(cores(), load.most_workers, len(files) // load.files_a_worker + 1))
    try:
        for outcomes in pool.map(run, batches):
            yield from outcomes
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for supervisor in list(supervisors.values()):
            supervisor.abandon()  # or Ctrl-C would wait for the files in hand
        pool.shutdown()
        for supervisor in supervisors.values():
            supervisor.stop()
