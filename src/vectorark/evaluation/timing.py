"""Time a system as if it had run alone, though it shares its work on a picture with the others."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from numba.core import event

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """In CPU time. Work during which Numba compiled or loaded a kernel is timed again."""
    for _ in range(2):
        with event.install_recorder("numba:compiler_lock") as compilations:
            start = time.process_time()
            result = work()
            seconds = time.process_time() - start
        if not compilations.buffer:
            break
    return result, seconds


class SharedWork:
    """Keeps what pure functions gave, and what that took. Texts are alike by value, other arguments by identity."""

    def __init__(self) -> None:
        self._done: dict[tuple[object, ...], tuple[Any, float, object]] = {}
        self._spared = 0.0

    def once(self, function: Callable[..., Result], /, *arguments: object) -> Result:
        key = function, *(each if isinstance(each, str | bytes) else id(each) for each in arguments)
        if key in self._done:
            self._spared += self._done[key][1]
        else:
            self._done[key] = *timed(lambda: function(*arguments)), arguments  # held, so that no id is used again
        result: Result = self._done[key][0]
        return result

    def timed(self, work: Callable[[], Result]) -> tuple[Result, float]:
        """With the seconds that `once` spared it."""

        def alone() -> Result:
            self._spared = 0.0
            return work()

        result, seconds = timed(alone)
        return result, seconds + self._spared
