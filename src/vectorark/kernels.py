"""Compile numeric functions with Numba, once per version of their source."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import Any, Self, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import UserProvidedCacheLocator
from numba.extending import is_jitted, register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_CONFIG: Any = numba.config
_INNER: set[Callable[..., Any]] = set()


class SourceLocator(UserProvidedCacheLocator):
    """Keeps machine code under a digest of its sources, so that every installation of one release shares it.

    Numba notices edits to a function's own file only, yet builds in the kernels and constants of other files.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(Path(_CONFIG.CACHE_DIR or user_cache_path("vectorark"), _digest(function.__module__)))

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk if there is a place for it."""
    usual, _CONFIG.CACHE_LOCATOR_CLASSES = _CONFIG.CACHE_LOCATOR_CLASSES, f"{__name__}.SourceLocator"
    compiled = numba.njit(error_model="numpy")(function)
    with suppress(OSError):
        compiled.enable_caching()
    _CONFIG.CACHE_LOCATOR_CLASSES = usual
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A step of a kernel that makes no array. It is built into its callers, and is plain Python anywhere else.

    It compiles faster than a kernel, and spares the reference counting that outweighs the work of a small function.
    """
    _INNER.add(function)
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


@cache
def _digest(module_name: str) -> str:
    """Of this file, the module's source, the constants that it imports, and the modules whose kernels it calls."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(Path(__file__).read_bytes() + Path(str(module.__file__)).read_bytes())
    for value in vars(module).values():
        if isinstance(value, int | float | np.dtype):
            digest.update(repr(value).encode())
        elif isinstance(value, type):
            digest.update(repr(getattr(value, "_fields", ())).encode())
        elif (is_jitted(value) or (isfunction(value) and value in _INNER)) and value.__module__ != module_name:
            digest.update(_digest(value.__module__).encode())
    return digest.hexdigest()[:16]
