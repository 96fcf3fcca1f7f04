"""The straight edges that bound a fill or a stroke under the nonzero rule.

An edge is a row (x0, y0, x1, y1, contour). Edges come in no order: only the winding that they add up to matters.
"""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import BUTT, MITER, ROUND, SQUARE, Geometry
from vectorark.svg.geometry.cubic import (
    chords_needed,
    direction_at,
    hull_length,
    hull_turn,
    is_line,
    norm,
    point_at,
    turn_between,
)
from vectorark.svg.geometry.flatten import polylines

# A place on a centre line: x, y and the unit tangent.
Pose = tuple[float, float, float, float]


@inner
def _put(edges: Array, n: int, x0: float, y0: float, x1: float, y1: float) -> int:
    if n < len(edges):
        edges[n, 0], edges[n, 1], edges[n, 2], edges[n, 3], edges[n, 4] = x0, y0, x1, y1, 0.0
    return n + 1


@kernel
def fill_edges(geometry: Geometry, shape: int, tolerance: float) -> Array:
    first, last = geometry.shape_starts[shape], geometry.shape_starts[shape + 1]
    points, starts = polylines(geometry.segments, geometry.contour_starts[first : last + 1], tolerance)
    edges = np.empty((len(points), 5))
    for contour in range(last - first):
        for i in range(starts[contour], starts[contour + 1]):
            j = i + 1 if i + 1 < starts[contour + 1] else starts[contour]
            edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3] = points[i, 0], points[i, 1], points[j, 0], points[j, 1]
            edges[i, 4] = contour
    return edges


@inner
def _round(edges: Array, n: int, x: float, y: float, ax: float, ay: float, turn: float, step: float) -> int:
    """The arc about (x, y) from offset a, clockwise through `turn`.

    Its points lie on multiples of `step`, which divides a right angle, so the arc's extremes are exact.
    """
    start, radius = math.atan2(ay, ax), norm(ax, ay)
    for k in range(math.floor(start / step) + 1, math.ceil((start + turn) / step) + 1):
        angle = min(k * step, start + turn)
        bx, by = radius * math.cos(angle), radius * math.sin(angle)
        n = _put(edges, n, x + ax, y + ay, x + bx, y + by)
        ax, ay = bx, by
    return n


@inner
def _join(
    edges: Array, n: int, at: Pose, vx: float, vy: float, half: float, join: int, limit: float, step: float
) -> int:
    """Turn on the spot to direction v. The inner side passes through the centre line, which keeps winding positive."""
    x, y, ux, uy = at
    turn = turn_between(ux, uy, vx, vy)
    if turn < 0:
        ux, uy, vx, vy, turn = -vx, -vy, -ux, -uy, -turn
    ax, ay, bx, by = uy * half, -ux * half, vy * half, -vx * half
    if turn < 1e-3:
        return _put(edges, _put(edges, n, x + ax, y + ay, x + bx, y + by), x - bx, y - by, x - ax, y - ay)
    n = _put(edges, _put(edges, n, x - bx, y - by, x, y), x, y, x - ax, y - ay)
    if join == ROUND:
        return _round(edges, n, x, y, ax, ay, turn, step)
    if join == MITER and limit * math.cos(turn / 2) >= 1:
        tip_x, tip_y = x + (ax + bx) / (1 + math.cos(turn)), y + (ay + by) / (1 + math.cos(turn))
        return _put(edges, _put(edges, n, x + ax, y + ay, tip_x, tip_y), tip_x, tip_y, x + bx, y + by)
    return _put(edges, n, x + ax, y + ay, x + bx, y + by)


@inner
def _cap(edges: Array, n: int, at: Pose, half: float, cap: int, step: float) -> int:
    x, y, ux, uy = at
    ax, ay = uy * half, -ux * half
    if cap == ROUND:
        return _round(edges, n, x, y, ax, ay, math.pi, step)
    if cap == SQUARE:
        far_x, far_y = x + ux * half, y + uy * half
        n = _put(edges, n, x + ax, y + ay, far_x + ax, far_y + ay)
        n = _put(edges, n, far_x - ax, far_y - ay, x - ax, y - ay)
        x, y = far_x, far_y
    return _put(edges, n, x + ax, y + ay, x - ax, y - ay)


@inner
def _side(edges: Array, n: int, a: Pose, b: Pose, half: float) -> int:
    """The left side of the stroke from a to b.

    Where the pen is wider than the bend, the side runs backwards and bounds a triangle beyond the centre of
    curvature with negative winding. That triangle is added twice more, the other way round.
    """
    x0, y0, x1, y1 = a[0] + a[3] * half, a[1] - a[2] * half, b[0] + b[3] * half, b[1] - b[2] * half
    if (x1 - x0) * (a[2] + b[2]) + (y1 - y0) * (a[3] + b[3]) >= 0:
        return _put(edges, n, x0, y0, x1, y1)
    radius = norm(b[0] - a[0], b[1] - a[1]) / max(norm(b[2] - a[2], b[3] - a[3]), 1e-9)
    cx, cy = a[0] + a[3] * min(radius, half), a[1] - a[2] * min(radius, half)
    for _ in range(2):
        n = _put(edges, _put(edges, n, x0, y0, cx, cy), cx, cy, x1, y1)
    return _put(edges, n, x1, y1, x0, y0)


@inner
def _sweep(edges: Array, n: int, a: Pose, b: Pose, half: float, step: float) -> int:
    """Move the pen from a to b. A step that turns sharply, as over a cusp, goes straight between two round joins."""
    sharp = a[2] * b[2] + a[3] * b[3] < 0.85
    vx, vy, length = b[2], b[3], norm(b[0] - a[0], b[1] - a[1])
    if sharp:
        ux, uy = ((b[0] - a[0]) / length, (b[1] - a[1]) / length) if length > 0 else (vx, vy)
        n = _join(edges, n, a, ux, uy, half, ROUND, 1.0, step)
        a, b = (a[0], a[1], ux, uy), (b[0], b[1], ux, uy)
        n = _join(edges, n, b, vx, vy, half, ROUND, 1.0, step)
    n = _side(edges, n, a, b, half)
    return _side(edges, n, (b[0], b[1], -b[2], -b[3]), (a[0], a[1], -a[2], -a[3]), half)


@kernel
def stroke_edges(geometry: Geometry, shape: int, paints: Array, tolerance: float) -> Array:
    s, paint = geometry.segments, paints[shape]
    half, cap, join, limit = paint.width / 2, paint.cap, paint.join, paint.miter_limit
    step = math.pi / 2 / min(math.ceil(math.pi / 2 * math.sqrt(half / (8 * tolerance)) + 1), 64)
    edges = np.empty((2048, 5))
    while True:
        n = 0
        for contour in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            first, last = geometry.contour_starts[contour], geometry.contour_starts[contour + 1]
            start = pen = point_at(s, first, 0.0) + direction_at(s, first, 0.0)
            moved = False
            for i in range(first, last):
                if hull_length(s, i) < tolerance / 100:
                    continue
                pose = pen[:2] + direction_at(s, i, 0.0)
                if moved:
                    n = _join(edges, n, pen, pose[2], pose[3], half, join, limit, step)
                else:
                    start, moved = pose, True
                pen = pose
                steps = (
                    1 if is_line(s, i) else max(chords_needed(s, i, tolerance), int(1.5 * hull_turn(s, i) / step) + 1)
                )
                for k in range(1, steps + 1):
                    pose = point_at(s, i, k / steps) + direction_at(s, i, k / steps)
                    n, pen = _sweep(edges, n, pen, pose, half, step), pose
            if moved and geometry.closed[contour]:
                end = start[:2] + pen[2:]
                n = _join(
                    edges, _sweep(edges, n, pen, end, half, step), end, start[2], start[3], half, join, limit, step
                )
            elif moved or cap != BUTT:
                n = _cap(edges, n, pen, half, cap, step)
                n = _cap(edges, n, (start[0], start[1], -start[2], -start[3]), half, cap, step)
        if n <= len(edges):
            return edges[:n]
        edges = np.empty((n, 5))


@kernel
def paint_edges(geometry: Geometry, shape: int, paints: Array, stroke: bool, tolerance: float) -> Array:
    if stroke:
        return stroke_edges(geometry, shape, paints, tolerance)
    return fill_edges(geometry, shape, tolerance)
