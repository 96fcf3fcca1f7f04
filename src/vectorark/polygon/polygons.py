"""Rounded polygons as arrays, and the arc at one vertex."""

import math
from typing import NamedTuple

from vectorark.kernels import Array, inner
from vectorark.svg.geometry.cubic import norm

X, Y, D = range(3)
SHARP = -1.0
DECIMALS = 2
MAX_TURN = math.radians(120)  # every arc spans less


class Polygons(NamedTuple):
    """Shapes made of contours made of vertices.

    A vertex is (x, y, d). Unless d is SHARP, an arc rounds it off, touching both its edges at the distance d.
    """

    vertices: Array  # (vertices, 3) float64
    contour_starts: Array  # (contours + 1,) int64, into vertices
    closed: Array  # (contours,) bool
    shape_starts: Array  # (shapes + 1,) int64, into contours


@inner
def edge(v: Array, a: int, b: int) -> tuple[float, float, float]:
    """The unit direction from vertex a to vertex b, and the distance."""
    x, y = v[b, X] - v[a, X], v[b, Y] - v[a, Y]
    length = norm(x, y)
    return (x / length, y / length, length) if length > 0 else (1.0, 0.0, 0.0)


@inner
def reach(v: Array, k: int) -> float:
    """How much of each of its edges a vertex's arc takes."""
    return max(v[k, D], 0.0)


@inner
def before(k: int, count: int) -> int:
    return k - 1 if k else count - 1


@inner
def after(k: int, count: int) -> int:
    return k + 1 if k + 1 < count else 0


@inner
def make_room(v: Array, closed: bool) -> None:
    """Shrink arcs that overlap on an edge of one contour, in proportion. The ends of an open contour are sharp."""
    if not closed:
        v[0, D] = v[len(v) - 1, D] = SHARP
    for a in range(len(v)):
        b = after(a, len(v))
        taken, length = reach(v, a) + reach(v, b), edge(v, a, b)[2]
        if taken > length + 1e-9:
            for k in (a, b):
                v[k, D] = v[k, D] * length / taken if v[k, D] > 0 else SHARP
