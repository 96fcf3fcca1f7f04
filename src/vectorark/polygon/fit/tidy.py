"""Undo the accidents of how a contour was drawn: its direction, its start, specks, and how it was subdivided."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.geometry.cubic import (
    contour_area,
    copy_cubic,
    direction_at,
    hull_length,
    is_line,
    kink_between,
    norm,
    point_at,
    put_cubic,
    put_line,
)

SAME = 0.002  # curves this close are one curve
DRIFT = 0.008  # the most that a run of merges may add up to
CORNER = math.radians(25)
KINK = math.radians(2)


@inner
def comes_first(ax: float, ay: float, bx: float, by: float) -> bool:
    """Top to bottom, then left to right."""
    return ay < by if abs(ay - by) > SAME else ax < bx


@inner
def runs_backwards(s: Array, closed: bool) -> bool:
    """A stroke runs from its upper end or, if its ends meet, clockwise."""
    (ax, ay), (bx, by) = point_at(s, 0, 0.0), point_at(s, len(s) - 1, 1.0)
    if closed or norm(ax - bx, ay - by) <= SAME:
        return contour_area(s, 0, len(s)) < 0
    return comes_first(bx, by, ax, ay)


@inner
def _off_chord(s: Array, i: int, k: int, x: float, y: float) -> float:
    """How far control point k is from the line between the segment's start and (x, y)."""
    ex, ey, px, py = x - s[i, 0, 0], y - s[i, 0, 1], s[i, k, 0] - s[i, 0, 0], s[i, k, 1] - s[i, 0, 1]
    t = min(max((px * ex + py * ey) / (ex * ex + ey * ey + 1e-30), 0.0), 1.0)
    return norm(px - t * ex, py - t * ey)


@inner
def _move(s: Array, i: int, end: int, x: float, y: float) -> None:
    """Move one end (0 or 3) of a segment, and its handle with it."""
    handle = 1 if end == 0 else 2
    s[i, handle, 0], s[i, handle, 1] = x + (s[i, handle, 0] - s[i, end, 0]), y + (s[i, handle, 1] - s[i, end, 1])
    s[i, end, 0], s[i, end, 1] = x, y


@kernel
def _without_specks(source: Array, closed: bool, backwards: bool, speck: float) -> Array:
    """Also turns the contour round, and straight cubics into lines."""
    s, n = np.empty((len(source), 4, 2)), 0
    x, y = point_at(source, len(source) - 1, 1.0) if backwards else point_at(source, 0, 0.0)
    first_x, first_y = x, y
    for i in range(len(source)):
        copy_cubic(source, len(source) - 1 - i if backwards else i, s, n, backwards)
        _move(s, n, 0, x, y)
        if hull_length(s, n) >= speck:
            x, y = s[n, 3, 0], s[n, 3, 1]
            bulge = max(_off_chord(s, n, 1, x, y), _off_chord(s, n, 2, x, y))
            if bulge < min(SAME, hull_length(s, n) / 200):
                put_line(s, n, s[n, 0, 0], s[n, 0, 1], x, y)
            n += 1
    if n and closed:
        _move(s, n - 1, 3, first_x, first_y)
    return s[:n]


@inner
def _merge(s: Array, a: int, b: int, to: Array, n: int) -> float:
    """Write as to[n] the one segment that a and b would be halves of, and return how far it is from them.

    A cubic split at t has inner handles in the ratio t : 1 − t, and outer ones that are t and 1 − t of its own.
    """
    x0, y0, x3, y3 = s[a, 0, 0], s[a, 0, 1], s[b, 3, 0], s[b, 3, 1]
    if is_line(s, a) and is_line(s, b):
        put_line(to, n, x0, y0, x3, y3)
        return _off_chord(s, a, 3, x3, y3)
    left, right = (
        norm(s[a, 3, 0] - s[a, 2, 0], s[a, 3, 1] - s[a, 2, 1]),
        norm(s[b, 1, 0] - s[b, 0, 0], s[b, 1, 1] - s[b, 0, 1]),
    )
    if left == 0 or right == 0:
        return np.inf
    t, error = left / (left + right), 0.0
    x1, y1 = x0 + (s[a, 1, 0] - x0) / t, y0 + (s[a, 1, 1] - y0) / t
    put_cubic(to, n, x0, y0, x1, y1, x3 + (s[b, 2, 0] - x3) / (1 - t), y3 + (s[b, 2, 1] - y3) / (1 - t), x3, y3)
    for half, along, whole in ((a, 0.5, t / 2), (a, 1.0, t), (b, 0.5, (1 + t) / 2)):
        (px, py), (qx, qy) = point_at(s, half, along), point_at(to, n, whole)
        error = max(error, norm(px - qx, py - qy))
    return error


@inner
def _curvature(s: Array, i: int, t: float) -> float:
    u = t + (0.01 if t < 0.5 else -0.01)
    (ax, ay), (bx, by), (px, py), (qx, qy) = (
        direction_at(s, i, t),
        direction_at(s, i, u),
        point_at(s, i, t),
        point_at(s, i, u),
    )
    return (ax * by - ay * bx) / math.copysign(norm(px - qx, py - qy) + 1e-12, u - t)


@kernel
def _start(s: Array) -> int:
    """Where a closed contour is cut open: the first of its plainest joins, since the fit must have a join there."""
    best, best_rank, scratch = 0, -1, np.empty((1, 4, 2))
    for b in range(len(s)):
        a = b - 1 if b else len(s) - 1
        kink = kink_between(s, a, b)
        if kink > KINK:
            rank = 5 if kink > CORNER else 4
        elif best_rank > 3:
            continue
        elif is_line(s, a) != is_line(s, b):
            rank = 3
        else:
            arriving, leaving = _curvature(s, a, 1.0), _curvature(s, b, 0.0)
            jumps = abs(arriving - leaving) > 0.3 * (abs(arriving) + abs(leaving)) + 1e-3
            rank = 0 if _merge(s, a, b, scratch, 0) < SAME else 1 + jumps
        if rank > best_rank or (
            rank == best_rank and comes_first(s[b, 0, 0], s[b, 0, 1], s[best, 0, 0], s[best, 0, 1])
        ):
            best, best_rank = b, rank
    return best


@kernel
def tidy(source: Array, closed: bool, backwards: bool, speck: float) -> Array:
    """The contour's segments; none if all of it is within `speck`."""
    s = _without_specks(source, closed, backwards, speck)
    out, n, drift = np.empty((len(s) + 1, 4, 2)), 0, 0.0
    first, spare = _start(s) if closed else 0, len(s)
    for step in range(len(s)):
        n = copy_cubic(s, (first + step) % len(s), out, n, False)
        error = _merge(out, n - 2, n - 1, out, spare) if n > 1 else np.inf
        if error < SAME and drift + error < DRIFT:
            n, drift = copy_cubic(out, spare, out, n - 2, False), drift + error
        else:
            drift = 0.0
    return out[:n]
