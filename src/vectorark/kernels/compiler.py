"""Compile with Numba, once per version of the source."""

import fcntl
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable

_CONFIG: Any = numba.config
_FOLDERS: dict[Callable[..., Any], Path] = {}
_HELD: set[Path] = set()
_register = cache(register_jitable(_nrt=False, error_model="numpy"))


class SourceLocator(UserProvidedCacheLocator):
    """Keeps machine code under a digest of its sources, so that every installation of one release shares it.

    Numba notices edits to a function's own file only, yet builds in the kernels and constants of other files.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(_FOLDERS[function])

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator


def dispatcher(function: Callable[..., Any], folder: Path | None, inner: Sequence[Callable[..., Any]]) -> Any:
    """`folder` keeps its machine code, and `inner` are the plain functions that it may call."""
    with global_compiler_lock:
        for each in inner:
            _register(each)
        compiled = numba.njit(error_model="numpy")(function)
        if folder:
            _keep_in(folder, compiled)
    return compiled


def _keep_in(folder: Path, compiled: Any) -> None:
    _FOLDERS[compiled.py_func] = folder
    usual, _CONFIG.CACHE_LOCATOR_CLASSES = _CONFIG.CACHE_LOCATOR_CLASSES, f"{__name__}.SourceLocator"
    with suppress(OSError):
        compiled.enable_caching()
        compiled.compile = partial(_compile_once, compiled.compile, folder / f"{compiled.__name__}.lock")
    _CONFIG.CACHE_LOCATOR_CLASSES = usual


def _compile_once(compile_or_load: Callable[[Any], Any], lock: Path, signature: Any) -> Any:
    """Other processes wait for the first, and load its work. A caller's lock is always taken before its callee's."""
    with global_compiler_lock, ExitStack() as held:
        if lock not in _HELD:  # a kernel may call itself with other types
            _HELD.add(lock)
            held.callback(_HELD.remove, lock)
            with suppress(OSError):  # the cache has been deleted, or its file system has no locks
                fcntl.flock(held.enter_context(lock.open("a")), fcntl.LOCK_EX)
        return compile_or_load(signature)
