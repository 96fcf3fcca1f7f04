"""Run a row function in a child process, under a deadline and a memory cap."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import psutil

from vectorark.rejection import Reason, Rejected
from vectorark.tables.code import Code
from vectorark.tables.errors import REFUSED_MEMORY, BuildError

_BATCH_ROWS = 64
_KILLED_TRIES = 3
_WATCH_SECONDS = 0.05
_POOLS = ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")
_ENVIRONMENT = {
    **{f"{pool}_NUM_THREADS": "1" for pool in _POOLS},
    "OPENCV_FOR_THREADS_NUM": "1",
    "PYTHONHASHSEED": "0",
    # glibc would hand each image-sized buffer back to the kernel, and fault it in again for the next row.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}


class Call(NamedTuple):
    function: bytes  # pickled, so that only the child imports what it needs
    code: Code
    seconds: float  # for one row
    megabytes: int  # for the whole child


class Fatal(Rejected):
    """The row ended the process that worked on it."""


class _Child:
    """It writes each outcome to a nameless file, which survives it, and does not wake this process for every row."""

    def __init__(self) -> None:
        self.pipe, far_end = Pipe()
        with far_end, tempfile.TemporaryFile() as file:
            self.outcomes = Connection(os.dup(file.fileno()))
            shared = [far_end.fileno(), file.fileno()]
            command = [sys.executable, "-P", "-m", "vectorark.tables.child", *map(str, shared)]
            environment = os.environ | _ENVIRONMENT
            self.process = psutil.Popen(command, env=environment, pass_fds=shared, stdin=subprocess.DEVNULL)
        self.loaded: dict[str, str | None] = {}

    def suits(self, call: Call) -> bool:
        """It is alive, has not leaked memory, and has imported nothing that was edited since."""
        versions = {**call.code.library, **call.code.tools}
        current = all(self.loaded.setdefault(name, version) == version for name, version in versions.items())
        return current and self.process.poll() is None and not self._over(call.megabytes)

    def run(self, call: Call, rows: Sequence[Any]) -> tuple[list[Any], Fatal | None]:
        """The outcomes of the first rows, and what ended the child at the next one, if there is a next."""
        try:
            self.pipe.send((call.function, pickle.dumps(tuple(call.code)), call.seconds, rows))
            self._receive(call)
        except (Fatal, ConnectionError) as error:
            raise BuildError(f"a worker could not load the stage's code: {error}") from None
        try:
            self._receive(call)
        except Fatal as fatal:
            self._kill()
            outcomes = self._take_outcomes()
            return outcomes, fatal if len(outcomes) < len(rows) else None
        return self._take_outcomes(), None

    def stop(self) -> None:
        self._kill()
        self.pipe.close()
        self.outcomes.close()

    def _kill(self) -> None:
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()

    def _take_outcomes(self) -> list[Any]:
        """Leave the file empty. The child shares its position."""
        file, outcomes = self.outcomes.fileno(), []
        os.lseek(file, 0, os.SEEK_SET)
        with suppress(EOFError, OSError):  # the last may be cut short
            while True:
                outcomes.append(self.outcomes.recv())
        os.ftruncate(file, os.lseek(file, 0, os.SEEK_SET))
        return outcomes

    def _over(self, megabytes: int) -> bool:
        return bool(self.process.memory_info().rss > megabytes * 2**20)

    def _receive(self, call: Call) -> Any:
        while not self.pipe.poll(_WATCH_SECONDS):
            if self._over(call.megabytes):
                raise Fatal(Reason.OUT_OF_MEMORY, f"took more than {call.megabytes} MB")
        try:
            answer = self.pipe.recv()
        except (EOFError, OSError):
            status = int(self.process.wait())
            if status == -signal.SIGALRM:
                raise Fatal(Reason.TIMED_OUT, f"took more than {call.seconds:g} s") from None
            if status == REFUSED_MEMORY:
                raise Fatal(Reason.OUT_OF_MEMORY, "asked for more memory than there is") from None
            cause = signal.Signals(-status).name if status < 0 else f"exit status {status}"
            raise Fatal(Reason.CRASHED, f"the process ended with {cause}") from None
        if isinstance(answer, BuildError):
            raise answer
        return answer


class Supervisor:
    """Keeps its child from one shard and stage to the next: starting one costs as much as a hundred rows."""

    def __init__(self) -> None:
        self._child: _Child | None = None
        self._abandoned = False

    def run(self, call: Call, rows: Sequence[Any]) -> list[Any]:
        """For each row: its result as a tuple, a Rejected, or a Fatal if it also ended a fresh child on its own."""
        outcomes: list[Any] = []
        while len(outcomes) < len(rows):
            if self._extend(outcomes, call, rows[len(outcomes) :][:_BATCH_ROWS]):
                self._try_alone(outcomes, call, rows[len(outcomes)])
        return outcomes

    def stop(self) -> None:
        if self._child:
            self._child.stop()
        self._child = None

    def abandon(self) -> None:
        """From another thread: end the row in hand, and start no other."""
        self._abandoned = True
        if child := self._child:
            with suppress(psutil.NoSuchProcess):
                child.process.kill()

    def _try_alone(self, outcomes: list[Any], call: Call, row: Any) -> None:
        """SIGKILL comes from outside, and a machine short of memory may send it to an innocent row twice."""
        for _ in range(_KILLED_TRIES):
            fatal = self._extend(outcomes, call, [row])
            if not (fatal and fatal.detail.endswith(signal.SIGKILL.name)):
                break
        outcomes += [fatal] if fatal else []

    def _extend(self, outcomes: list[Any], call: Call, rows: Sequence[Any]) -> Fatal | None:
        if self._abandoned:
            raise BuildError("the work was interrupted")
        if self._child is None or not self._child.suits(call):
            self.stop()
            self._child = _Child()
            self._child.suits(call)
        try:
            done, fatal = self._child.run(call, rows)
        except BaseException:
            self.stop()
            raise
        outcomes += done
        return fatal


SUPERVISOR = Supervisor()
atexit.register(SUPERVISOR.stop)
