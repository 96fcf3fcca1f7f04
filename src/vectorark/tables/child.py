"""The process in which row functions run, so that a crash or a hang in native code costs one row."""

import gc
import pickle
import re
import resource
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import Any

from numba.core import event

from vectorark.rejection import Reason, Rejected
from vectorark.tables.code import Code, differences
from vectorark.tables.errors import REFUSED_MEMORY, BuildError

_MAX_DETAIL = 500
_OBJECTS_A_COLLECTION = 10_000  # at the default of 700, Python searches Numba's modules again and again as they load


class _Deadline(event.Listener):
    """A timer whose signal ends the process, even inside native code. It stands still while Numba compiles."""

    def __init__(self) -> None:
        self.depth = 0
        self.left = 0.0

    def set(self, seconds: float) -> float:
        return signal.setitimer(signal.ITIMER_REAL, seconds)[0]

    def on_start(self, _: event.Event) -> None:
        if self.depth == 0:
            self.left = self.set(0)
        self.depth += 1

    def on_end(self, _: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0:
            self.set(self.left)


def serve(parent: Connection, outcomes: Connection) -> None:
    """Answer each batch twice: once its function is loaded, and once each row has its outcome."""
    deadline = _Deadline()
    event.register("numba:compiler_lock", deadline)
    while True:
        function, code, seconds, rows = parent.recv()
        try:
            call = _load(function, code)
            parent.send(None)
            for row in rows:
                deadline.set(seconds)
                outcome = _outcome(call, row)
                deadline.set(0)
                _record(outcome, outcomes)
            parent.send(None)
        except MemoryError:
            sys.exit(REFUSED_MEMORY)
        except (BuildError, OSError, ImportError) as fault:
            parent.send(BuildError(str(fault)))
            return


def _record(outcome: Any, outcomes: Connection) -> None:
    try:
        outcomes.send(outcome)
    except OSError as error:
        raise BuildError(f"cannot write to {tempfile.gettempdir()} ({error.strerror}); TMPDIR picks another") from None


@lru_cache(1)
def _load(function: bytes, code: bytes) -> Callable[[Any], Any]:
    call: Callable[[Any], Any] = pickle.loads(function)
    if changed := differences(Code(*pickle.loads(code))):
        raise BuildError(f"a worker has another version of {', '.join(changed)} than the stage began with")
    return call


def _outcome(call: Callable[[Any], Any], row: Any) -> Any:
    try:
        return tuple(map(_plain, call(row)))
    except Rejected as rejection:
        return Rejected(rejection.reason, _tidy(rejection.detail))
    except (BuildError, OSError, ImportError, MemoryError):
        raise  # the machine's fault, perhaps, and not the row's
    except BaseException as error:  # a panic in Rust is no Exception
        return Rejected(Reason.CRASHED, _tidy(re.sub(r" at 0x[0-9a-f]+", "", f"{type(error).__name__}: {error}")))


def _plain(value: Any) -> Any:
    """The value as pyarrow gives it back from a shard, with dicts for NamedTuples."""
    if isinstance(value, tuple):
        return dict(zip(value._fields, map(_plain, value), strict=True))  # type: ignore[attr-defined]
    return list(map(_plain, value)) if isinstance(value, list) else value


def _tidy(detail: str) -> str:
    return detail[:_MAX_DETAIL].encode(errors="backslashreplace").decode()


if __name__ == "__main__":
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(EOFError, ConnectionError):
        serve(*(Connection(int(descriptor)) for descriptor in sys.argv[1:]))
