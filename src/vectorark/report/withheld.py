"""A part of the report that cannot be shown. The page says why, and the build goes on."""

from collections.abc import Callable
from typing import Any, TypeVar

import pyarrow as pa

from vectorark.tables.errors import BuildError

Part = TypeVar("Part")


class Withheld(Exception):
    def __init__(self, cause: str, is_stale: bool = False) -> None:
        super().__init__(cause)
        self.cause, self.is_stale = cause, is_stale


def attempted(read: Callable[..., Part], *arguments: Any) -> Part | Withheld:
    """git carries the curves and scores, so a merge may have left them in any state."""
    try:
        return read(*arguments)
    except Withheld as withheld:
        return withheld
    except (BuildError, OSError, ValueError, LookupError, TypeError, AttributeError, pa.ArrowException) as error:
        return Withheld(f"Its files cannot be read ({type(error).__name__}: {error}).", is_stale=True)
