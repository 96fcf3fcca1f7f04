"""Turn VTracer's polygons into smooth lines that stay on the boundary.

Its own spline mode balloons at blunt corners between long sides, by tens of pixels.
"""

import math

import numpy as np

from vectorark.kernels import Array, kernel

OUTSET = 0.3  # VTracer joins the outer corners of a staircase, so slanted sides come out this far outside
CORNER_CUT = 0.3  # the furthest that a rounded corner passes from its vertex
PIECE = 1.5  # the longest line


@kernel
def smoothed(polygon: Array) -> Array:
    """A closed polygon's (n, 2) vertices as a closed polyline of short lines.

    Each vertex is rounded by a parabola that touches both sides at a distance t, and so passes t·sin(turn/2)/2 from it.
    """
    sides = _sides(polygon)
    points, count = np.empty((int(sides[:, 2].sum() * 2 / PIECE) + 8 * len(sides) + 1, 2)), 0
    for index in range(len(sides)):
        ux, uy, before, ax, ay = sides[index - 1]
        vx, vy, after, bx, by = sides[index]
        cut = 4 * CORNER_CUT / max(math.sqrt((vx - ux) ** 2 + (vy - uy) ** 2), 1e-9)
        back, on = min(cut, before / 2), min(cut, after / 2)
        x, y = polygon[index, 0], polygon[index, 1]
        entry = x + ax - ux * back, y + ay - uy * back
        leave = x + bx + vx * on, y + by + vy * on
        count = _add_line(points, count, (x + ax - ux * before / 2, y + ay - uy * before / 2), entry)
        count = _add_parabola(points, count, entry, (x + (ax + bx) / 2, y + (ay + by) / 2), leave, back + on)
        count = _add_line(points, count, leave, (x + bx + vx * after / 2, y + by + vy * after / 2))
    points[count, 0], points[count, 1] = points[0, 0], points[0, 1]
    return points[: count + 1]


@kernel
def _sides(polygon: Array) -> Array:
    """For the side that leaves each vertex: its direction (x, y), length, and the shift (x, y) that undoes OUTSET."""
    sides, area = np.empty((len(polygon), 5)), 0.0
    for index in range(len(polygon)):
        area += polygon[index - 1, 0] * polygon[index, 1] - polygon[index, 0] * polygon[index - 1, 1]
    for index in range(len(polygon)):
        dx, dy = polygon[index, 0] - polygon[index - 1, 0], polygon[index, 1] - polygon[index - 1, 1]
        length = max(math.sqrt(dx * dx + dy * dy), 1e-9)
        inset = math.copysign(OUTSET, area) if dx and dy else 0.0
        side = sides[index - 1]
        side[0], side[1], side[2] = dx / length, dy / length, length
        side[3], side[4] = -inset * side[1], inset * side[0]
    return sides


@kernel
def _add_line(points: Array, count: int, a: tuple[float, float], b: tuple[float, float]) -> int:
    length = math.sqrt((b[0] - a[0]) ** 2 + (b[1] - a[1]) ** 2)
    return _add_parabola(points, count, a, ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), b, length)


@kernel
def _add_parabola(
    points: Array, count: int, a: tuple[float, float], b: tuple[float, float], c: tuple[float, float], length: float
) -> int:
    """Append points of the quadratic Bézier (a, b, c), without its end."""
    pieces = math.ceil(length / PIECE - 1e-6)
    for piece in range(pieces):
        t = piece / pieces
        for axis in range(2):
            points[count + piece, axis] = (1 - t) * (1 - t) * a[axis] + 2 * t * (1 - t) * b[axis] + t * t * c[axis]
    return count + pieces
