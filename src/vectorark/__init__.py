"""The dataset build system for image vectorization."""

from typing import TYPE_CHECKING, Any

from vectorark.rejection import Reason, Rejected

if TYPE_CHECKING:
    from vectorark.api import (
        from_polygons,
        normalise,
        score,
        to_polygons,
        to_svg,
        validate_normal_form,
        validate_polygons,
        vectorize,
    )

__all__ = [
    "Reason",
    "Rejected",
    "from_polygons",
    "normalise",
    "score",
    "to_polygons",
    "to_svg",
    "validate_normal_form",
    "validate_polygons",
    "vectorize",
]


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that the command line starts without NumPy and Numba."""
    if name not in __all__:
        raise AttributeError(f"module 'vectorark' has no attribute {name!r}")
    from vectorark import api

    return getattr(api, name)
