"""Compile numeric functions with Numba, once per version of their source."""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import is_jitted, register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_INNER: set[Callable[..., Any]] = set()


def kernel(function: Function) -> Function:
    """Compile `function` on its first call and keep the machine code on disk.

    Numba notices edits to a function's own file only, yet builds in the kernels that it calls from other files.
    The cache folder is therefore named after the sources of all of them.
    """
    config: Any = numba.config
    chosen = config.CACHE_DIR
    config.CACHE_DIR = str(Path(chosen or user_cache_path("vectorark")) / _digest(function.__module__))
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        config.CACHE_DIR = chosen


def inner(function: Function) -> Function:
    """A step of a kernel that makes no array. It is built into its callers, and is plain Python anywhere else.

    It compiles faster than a kernel, and spares the reference counting that outweighs the work of a small function.
    """
    _INNER.add(function)
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


@cache
def _digest(module_name: str) -> str:
    module = sys.modules[module_name]
    compiled = [value for value in vars(module).values() if is_jitted(value) or (isfunction(value) and value in _INNER)]
    callees = {function.__module__ for function in compiled} - {module_name}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    for callee in sorted(callees):
        digest.update(_digest(callee).encode())
    return digest.hexdigest()[:16]
