"""Mark numeric functions for Numba, which is imported only when one of them is first called."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache, cached_property, update_wrapper
from inspect import isfunction
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Array = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])

_INNER: list[Callable[..., Any]] = []
CACHE = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("vectorark"))
_OWN_SOURCE = b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))


class _Kernel:
    def __init__(self, function: Callable[..., Any], folder: Path | None) -> None:
        update_wrapper(self, function)
        self.function, self.folder = function, folder

    def __reduce__(self) -> str | tuple[Any, ...]:
        """A project's own kernel reaches a worker without its source, so nothing there could tell stale code."""
        is_ours = self.function.__module__.startswith("vectorark.")
        return self.function.__name__ if is_ours else (_Kernel, (self.function, None))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.compiled(*arguments, **keywords)

    @cached_property
    def compiled(self) -> Any:
        from vectorark.kernels.compiler import dispatcher

        return dispatcher(self.function, self.folder, _INNER)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global that another kernel calls."""
        return self.compiled._numba_type_


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk if there is a place for it."""
    # The digest is taken now, since the source may be edited before the first call.
    return cast(Function, _Kernel(function, CACHE / _digest(function.__module__)))


def inner(function: Function) -> Function:
    """A step of a kernel that makes no array. It is built into its callers, and is plain Python anywhere else.

    It compiles faster than a kernel, and spares the reference counting that outweighs the work of a small function.
    """
    _INNER.append(function)
    return function


@cache
def _digest(module_name: str) -> str:
    """Of this package, the module's source, the constants that it imports, and the modules whose kernels it calls."""
    module = sys.modules[module_name]
    digest = hashlib.sha256(_OWN_SOURCE + Path(str(module.__file__)).read_bytes())
    for value in vars(module).values():
        if isinstance(value, int | float | np.dtype):
            digest.update(repr(value).encode())
        elif isinstance(value, type):
            digest.update(repr(getattr(value, "_fields", ())).encode())
        elif (
            isinstance(value, _Kernel) or (isfunction(value) and value in _INNER)
        ) and value.__module__ != module_name:
            digest.update(_digest(value.__module__).encode())
    return digest.hexdigest()[:16]
