"""Shorten the time from a process's start to its first row."""

import pickle
import sys

from vectorark.kernels import kernel
from vectorark.tables.code import Code
from vectorark.tables.supervisor import SUPERVISOR, Call


def warm_up(_: None) -> None:
    """A task for a worker that has no work yet: start its child, and let that load Numba."""
    SUPERVISOR.run(Call(pickle.dumps(_call_a_kernel), Code({}, {}, {}), seconds=60, megabytes=2048), [0])


def _call_a_kernel(row: int) -> tuple[int]:
    return (_same(row),)


@kernel
def _same(number: int) -> int:
    return number


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def spare_pandas() -> None:
    """pyarrow imports pandas to ask whether its first list is a Series, which takes 0.2 s and 50 MB.

    Finding none, it does not look again until it is asked for a DataFrame.
    """
    import pyarrow as pa  # a child has no need of it

    sys.meta_path.insert(0, finder := _NoPandas())
    try:
        pa.array([0])
    finally:
        sys.meta_path.remove(finder)
