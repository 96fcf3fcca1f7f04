"""Make exact what the pixels cannot tell from exact: circles, sharp corners, straight edges and right angles.

Lengths are in pixels, and an error is Σ weight·(distance of a sample)². Each change may add `budget` to it.
"""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.circle import best_circle, circle_vertices
from vectorark.polygon.fit.primitives import ROUND_TOKENS
from vectorark.polygon.fit.prune import prune
from vectorark.polygon.fit.residuals import System, measure_vertex, sample_count
from vectorark.polygon.fit.samples import WEIGHT
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import SHARP, D, X, Y, after, before, edge, make_room, reach
from vectorark.recover.refinement.targets import settle
from vectorark.svg.geometry.cubic import norm

BUDGET = 25.0  # pixels of edge, each off by the doubt
MOST_TILT = 0.09  # radians
ON_PAGE_EDGE = 0.3


@kernel
def _error(s: Scaffold, system: System) -> float:
    total = 0.0
    for k in range(len(s.v)):
        total += measure_vertex(s, k, system, k < 0, 0.0)[0]
    return total


@kernel
def _as_circle(s: Scaffold, system: System, doubt: float) -> Array:
    """Four vertices, or none. The circle must pass near the hidden samples too."""
    p, count = s.p, sample_count(s)
    x, y, radius = best_circle(p, p[:count, WEIGHT].copy())
    error = total = turned = worst = 0.0
    for i in range(count):
        ax, ay, bx, by = p[i, X] - x, p[i, Y] - y, p[after(i, count), X] - x, p[after(i, count), Y] - y
        off = abs(norm(ax, ay) - radius)
        error, total, worst = error + p[i, WEIGHT] * off * off, total + p[i, WEIGHT], max(worst, off)
        turned += math.atan2(ax * by - ay * bx, ax * bx + ay * by)
    spare = min(BUDGET, total) * doubt**2 / 2 + 0.3 * total * doubt**2
    if abs(turned) > math.pi and worst < 6 * doubt and error < min(_error(s, system), total * doubt**2) + spare:
        return circle_vertices(x, y, radius, turned > 0)
    return np.empty((0, 3))


@inner
def _sharpen(s: Scaffold, doubt: float, rounding: float) -> None:
    """An arc is a corner if it is as short as blur makes one look, or barely leaves the lines beside it."""
    v = s.v
    for k in range(len(v)):
        a, b = before(k, len(v)), after(k, len(v))
        (ux, uy, behind), (wx, wy, ahead), d = edge(v, a, k), edge(v, k, b), v[k, D]
        inset = d * norm(wx - ux, wy - uy) / (2 + norm(wx + ux, wy + uy))
        between_lines = min(behind - reach(v, a), ahead - reach(v, b)) > 3 * d
        if d > 0 and (d < min(rounding, 0.35 * min(behind, ahead)) or (between_lines and inset < 1.5 * doubt)):
            v[k, D], s.fixed[k, D] = SHARP, True


@inner
def _tilt_cost(v: Array, a: int, x: float, y: float) -> float:
    """The error of turning the edge after vertex a about its middle, to lie along (x, y) or square to it."""
    ux, uy, length = edge(v, a, after(a, len(v)))
    tilt = min(abs(ux * y - uy * x), abs(ux * x + uy * y))
    length -= 0.5 * (reach(v, a) + reach(v, after(a, len(v))))
    return length**3 * tilt**2 / 12 if tilt < MOST_TILT else np.inf


@inner
def _straight(v: Array, a: int) -> float:
    return edge(v, a, after(a, len(v)))[2] - reach(v, a) - reach(v, after(a, len(v)))


@inner
def _grain(s: Scaffold, budget: float) -> tuple[float, float]:
    """The direction to square edges to: the page's, unless more straight length lies square to the longest line."""
    v, edges, longest = s.v, len(s.v) - (not s.closed), 0
    for a in range(edges):
        longest = a if _straight(v, a) > _straight(v, longest) else longest
    x, y, _ = edge(v, longest, after(longest, len(v)))
    upright = slanted = sin = cos = 0.0
    for a in range(edges):
        length, (ux, uy, _) = max(_straight(v, a), 0.0), edge(v, a, after(a, len(v)))
        upright += 3 * length * (_tilt_cost(v, a, 1.0, 0.0) < budget)
        if _tilt_cost(v, a, x, y) < 2 * budget:
            angle = 4 * math.atan2(uy, ux)
            slanted += length * (a != longest)
            sin, cos = sin + length**3 * math.sin(angle), cos + length**3 * math.cos(angle)
    angle = math.atan2(sin, cos) / 4 if slanted > upright + 4 else 0.0
    return math.cos(angle), math.sin(angle)


@inner
def _turn(points: Array, cos: float, sin: float) -> None:
    for i in range(len(points)):
        points[i, X], points[i, Y] = points[i, X] * cos - points[i, Y] * sin, points[i, X] * sin + points[i, Y] * cos


@inner
def _square(s: Scaffold, budget: float, width: float, height: float) -> None:
    """Fix the edges that may be level or upright. Those along the page's edge go exactly there."""
    v = s.v
    for a in range(len(v) - (not s.closed)):
        b = after(a, len(v))
        axis = X if abs(v[a, X] - v[b, X]) < abs(v[a, Y] - v[b, Y]) else Y
        if _tilt_cost(v, a, 1.0, 0.0) < budget and not (s.fixed[a, axis] or s.fixed[b, axis]):
            value = (v[a, axis] + v[b, axis]) / 2
            for side in (0.0, width if axis == X else height):
                value = side if abs(value - side) < ON_PAGE_EDGE and _straight(v, a) > 2 else value
            v[a, axis] = v[b, axis] = value
            s.fixed[a, axis] = s.fixed[b, axis] = True


@inner
def _even_corners(s: Scaffold, doubt: float) -> None:
    """Square corners of nearly one roundness get the same."""
    v, fixed = s.v, s.fixed
    for k in range(len(v)):
        if fixed[k, X] and fixed[k, Y] and not fixed[k, D]:
            d, total, count = v[k, D], 0.0, 0
            for stage in range(2):
                for j in range(k, min(len(v), k + 64)):
                    if fixed[j, X] and fixed[j, Y] and not fixed[j, D] and abs(v[j, D] - d) < 4 * doubt:
                        if stage:
                            v[j, D], fixed[j, D] = total / count, True
                        else:
                            total, count = total + v[j, D], count + 1


@kernel
def snapped(s: Scaffold, system: System, doubt: float, rounding: float, width: float, height: float) -> Array:
    """The vertices of a settled contour, with fewer and more regular numbers. `rounding` is the d that blur hides."""
    circle = _as_circle(s, system, doubt) if s.closed else s.v[:0]
    if len(circle):
        return circle
    budget = BUDGET * doubt**2
    _sharpen(s, doubt, rounding)
    s = prune(s, system, ROUND_TOKENS / budget, 4 * doubt)
    settle(s, system)
    cos, sin = _grain(s, budget)
    _turn(s.v, cos, -sin)
    _turn(s.p, cos, -sin)
    _square(s, budget, np.nan if sin else width, np.nan if sin else height)
    make_room(s.v, s.closed)
    settle(s, system)
    _even_corners(s, doubt)
    make_room(s.v, s.closed)
    _turn(s.v, cos, sin)
    return s.v
