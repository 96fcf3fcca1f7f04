"""How far the samples are from a stretch of the polygon, and how that changes as its vertices move.

Vertex k answers for the samples on its arc and on the line after it. Those depend on eight numbers, in this order:
x and y of the vertex before, its own x, y and d, and x, y and d of the vertex after.
"""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.samples import WEIGHT
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import MAX_TURN, SHARP, D, X, Y, after, before, edge, reach
from vectorark.svg.geometry.cubic import norm

WINDOW = 8  # vertices that move together
OVERLAP_WEIGHT = 0.3  # two arcs that overlap a little barely change the curve, so a soft constraint is enough
MIN_COS = math.cos(MAX_TURN - 0.004)


class System(NamedTuple):
    """The Gauss-Newton equations of a window, and room to work on them."""

    hessian: Array  # (3 · WINDOW, 3 · WINDOW)
    gradient: Array  # (3 · WINDOW,), pointing downhill
    rows: Array  # (3, 8): how three displacements of the curve follow from the eight numbers
    moments: Array  # (3, 4): the samples' Gram matrix in those displacements, and their offsets
    columns: Array  # (8,): where each of the eight numbers is in the equations, or -1


@kernel
def new_system() -> System:
    size = 3 * WINDOW
    return System(np.empty((size, size)), np.empty(size), np.empty((3, 8)), np.empty((3, 4)), np.empty(8, np.int64))


@inner
def sample_count(s: Scaffold) -> int:
    return len(s.p) - 1 if s.closed else len(s.p)


@inner
def range_end(s: Scaffold, k: int) -> int:
    """Past the last sample of vertex k. On a closed contour sample numbers wrap round."""
    return s.first[k + 1] if k + 1 < len(s.v) else s.first[0] + len(s.p) - 1 if s.closed else len(s.p)


@inner
def _past(p: Array, i: int, count: int, x: float, y: float, ux: float, uy: float) -> bool:
    i += count if i < 0 else -count if i >= count else 0
    return (p[i, X] - x) * ux + (p[i, Y] - y) * uy >= 0


@inner
def _locate(s: Scaffold, k: int) -> None:
    """Slide a round vertex's first sample to where its arc now begins."""
    v, first, count = s.v, s.first, sample_count(s)
    ux, uy, _ = edge(v, before(k, len(v)), k)
    x, y = v[k, X] - ux * v[k, D], v[k, Y] - uy * v[k, D]
    low, high = first[k - 1] if k else max(first[-1] - count, 1 - count), min(range_end(s, k), 2 * count - 1)
    while first[k] < high and not _past(s.p, first[k], count, x, y, ux, uy):
        first[k] += 1
    while first[k] > low and _past(s.p, first[k] - 1, count, x, y, ux, uy):
        first[k] -= 1


@inner
def _set_row(rows: Array, r: int, values: tuple) -> None:
    for c in range(8):
        rows[r, c] = values[c]


@inner
def _set_moments(moments: Array, gram: tuple, offsets: tuple) -> None:
    moments[0, 0], moments[0, 1], moments[0, 2], moments[1, 1], moments[1, 2], moments[2, 2] = gram
    moments[1, 0], moments[2, 0], moments[2, 1] = gram[1], gram[2], gram[4]
    moments[0, 3], moments[1, 3], moments[2, 3] = offsets


@inner
def _add(system: System) -> None:
    """hessian += Rᵀ·G·R and gradient += Rᵀ·offsets, for the numbers that are free."""
    hessian, gradient, rows, m, columns = system
    for a in range(8):
        if columns[a] >= 0:
            r0, r1, r2 = rows[0, a], rows[1, a], rows[2, a]
            gradient[columns[a]] += r0 * m[0, 3] + r1 * m[1, 3] + r2 * m[2, 3]
            g0 = r0 * m[0, 0] + r1 * m[1, 0] + r2 * m[2, 0]
            g1 = r0 * m[0, 1] + r1 * m[1, 1] + r2 * m[2, 1]
            g2 = r0 * m[0, 2] + r1 * m[1, 2] + r2 * m[2, 2]
            for b in range(8):
                if columns[b] >= 0:
                    hessian[columns[a], columns[b]] += g0 * rows[0, b] + g1 * rows[1, b] + g2 * rows[2, b]


@inner
def _arc(s: Scaffold, k: int, system: System, derive: bool) -> tuple[float, float, int]:
    """The squared error and the worst error on vertex k's arc, and the first sample past it.

    The arc's sideways displacement is close to quadratic along its chord, so it follows from that at both ends and
    in the middle. The middle lies d·tan(φ/4) inside the vertex, for a turn φ.
    """
    v, p, count, d = s.v, s.p, sample_count(s), s.v[k, D]
    (ux, uy, behind), (wx, wy, ahead) = edge(v, before(k, len(v)), k), edge(v, k, after(k, len(v)))
    cos, sin, i, end = ux * wx + uy * wy, ux * wy - uy * wx, s.first[k], range_end(s, k)
    if cos < MIN_COS or min(behind, ahead) < 1e-3:
        return np.inf, np.inf, end
    bisector = math.sqrt(2 + 2 * cos)
    mx, my, curvature, scale = (ux + wx) / bisector, (uy + wy) / bisector, sin / (1 + cos) / d, 2 / (d * bisector)
    total = worst = g00 = g01 = g02 = g11 = g12 = g22 = o0 = o1 = o2 = 0.0
    while i < end:
        j = i + (count if i < 0 else -count if i >= count else 0)
        x, y = p[j, X] - v[k, X], p[j, Y] - v[k, Y]
        if x * wx + y * wy > d:
            break
        across = y * ux - x * uy
        off = across - curvature * ((x * ux + y * uy + d) ** 2 + across * across) / 2
        off = 2 * off / (1 + math.sqrt(abs(1 - 2 * curvature * off)))
        t, weight = min(max((x * mx + y * my) * scale, -1.0), 1.0), p[j, WEIGHT]
        b0, b1, b2 = t * (t - 1) / 2, 1 - t * t, t * (t + 1) / 2
        g00, g01, g02 = g00 + weight * b0 * b0, g01 + weight * b0 * b1, g02 + weight * b0 * b2
        g11, g12, g22 = g11 + weight * b1 * b1, g12 + weight * b1 * b2, g22 + weight * b2 * b2
        o0, o1, o2 = o0 + weight * off * b0, o1 + weight * off * b1, o2 + weight * off * b2
        total, worst, i = total + weight * off * off, max(worst, abs(off)), i + 1
    if derive:
        inset = sin / (1 + cos + bisector)  # tan(φ/4)
        swing, a, b = d * (1 + inset * inset) / 4, d / behind, d / ahead
        px, py, nx, ny = -uy * swing / behind, ux * swing / behind, -wy * swing / ahead, wx * swing / ahead
        _set_row(system.rows, 0, (-uy * a, ux * a, -uy * (1 - a), ux * (1 - a), 0.0, 0.0, 0.0, 0.0))
        _set_row(system.rows, 1, (px, py, -my - px - nx, mx - py - ny, inset, nx, ny, 0.0))
        _set_row(system.rows, 2, (0.0, 0.0, -wy * (1 - b), wx * (1 - b), 0.0, -wy * b, wx * b, 0.0))
        _set_moments(system.moments, (g00, g01, g02, g11, g12, g22), (o0, o1, o2))
        _add(system)
    return total, worst, i


@inner
def _line(s: Scaffold, k: int, start: int, system: System, derive: bool, stiffness: float) -> tuple[float, float]:
    """The squared error and the worst error on the edge after vertex k, with a penalty if its two arcs overlap."""
    v, p, count, following = s.v, s.p, sample_count(s), after(k, len(s.v))
    wx, wy, length = edge(v, k, following)
    total = worst = g00 = g01 = g11 = o0 = o1 = 0.0
    for i in range(start, range_end(s, k)):
        j = i + (count if i < 0 else -count if i >= count else 0)
        x, y = p[j, X] - v[k, X], p[j, Y] - v[k, Y]
        off, along, weight = y * wx - x * wy, x * wx + y * wy, p[j, WEIGHT]
        t = along / (length + 1e-9)
        g00, g01, g11 = g00 + weight * (1 - t) ** 2, g01 + weight * t * (1 - t), g11 + weight * t * t
        o0, o1 = o0 + weight * off * (1 - t), o1 + weight * off * t
        total, worst = total + weight * off * off, max(worst, norm(off, max(-along, along - length, 0.0)))
    overlap = reach(v, k) + reach(v, following) - length
    stiffness, overlap = stiffness if overlap > -0.02 else 0.0, max(overlap, 0.0)
    if derive:
        _set_row(system.rows, 0, (0.0, 0.0, -wy, wx, 0.0, 0.0, 0.0, 0.0))
        _set_row(system.rows, 1, (0.0, 0.0, 0.0, 0.0, 0.0, -wy, wx, 0.0))
        _set_row(system.rows, 2, (0.0, 0.0, -wx, -wy, -1.0, wx, wy, -1.0))
        _set_moments(system.moments, (g00, g01, 0.0, g11, 0.0, stiffness), (o0, o1, stiffness * overlap))
        _add(system)
    return total + stiffness * overlap * overlap, worst


@inner
def measure_vertex(s: Scaffold, k: int, system: System, derive: bool, stiffness: float) -> tuple[float, float]:
    if k == len(s.v) - 1 and not s.closed:
        return 0.0, 0.0
    total, worst, start = _arc(s, k, system, derive) if s.v[k, D] != SHARP else (0.0, 0.0, s.first[k])
    on_line, worst_on_line = _line(s, k, start, system, derive, stiffness)
    return total + on_line, max(worst, worst_on_line)


@inner
def measure(s: Scaffold, low: int, size: int, system: System, derive: bool, stiffness: float) -> tuple[float, float]:
    """The squared error and the worst error of all that `size` vertices from `low` can move.

    With `derive`, the system is filled in for those vertices.
    """
    m = len(s.v)
    for a in range(3 * size if derive else 0):
        system.gradient[a] = 0.0
        for b in range(3 * size):
            system.hessian[a, b] = 0.0
    affected = min(size + 2, m)
    for step in range(affected):
        k = (low - 1 + step + m) % m
        if s.v[k, D] != SHARP:
            _locate(s, k)
    total, worst = 0.0, 0.0
    for step in range(affected):
        k = (low - 1 + step + m) % m
        if step == size + 1 and s.v[k, D] == SHARP:
            break
        for c in range(8 if derive else 0):
            vertex, axis = (before(k, m), c) if c < 2 else (k, c - 2) if c < 5 else (after(k, m), c - 5)
            place = vertex - low + (m if vertex < low else 0)
            system.columns[c] = 3 * place + axis if place < size and not s.fixed[vertex, axis] else -1
        error, farthest = measure_vertex(s, k, system, derive, stiffness)
        total, worst = total + error, max(worst, farthest)
    return total, worst
