"""Compile with Numba, once per version of the source."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.compiler_lock import global_compiler_lock
from numba.extending import register_jitable
from platformdirs import user_cache_path

_CONFIG: Any = numba.config
_DIGESTS: dict[Callable[..., Any], str] = {}
_register = cache(register_jitable(_nrt=False, error_model="numpy"))


class SourceLocator(UserProvidedCacheLocator):
    """Keeps machine code under a digest of its sources, so that every installation of one release shares it.

    Numba notices edits to a function's own file only, yet builds in the kernels and constants of other files.
    """

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        self._cache_path = str(Path(_CONFIG.CACHE_DIR or user_cache_path("vectorark"), _DIGESTS[function]))

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        locator = cls(function, file)
        locator.ensure_cache_path()
        return locator


def dispatcher(function: Callable[..., Any], digest: str, inner: Sequence[Callable[..., Any]]) -> Any:
    """`inner` are the plain functions that it may call."""
    with global_compiler_lock:
        for each in inner:
            _register(each)
        _DIGESTS[function] = digest
        usual, _CONFIG.CACHE_LOCATOR_CLASSES = _CONFIG.CACHE_LOCATOR_CLASSES, f"{__name__}.SourceLocator"
        compiled = numba.njit(error_model="numpy")(function)
        with suppress(OSError):
            compiled.enable_caching()
        _CONFIG.CACHE_LOCATOR_CLASSES = usual
    return compiled
