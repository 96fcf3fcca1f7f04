"""Give each round vertex the numbers with the least  tokens + price · squared error."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.numbers import CHOICES, choice, tokens_of
from vectorark.polygon.fit.refine import MIN_ROUNDNESS
from vectorark.polygon.fit.residuals import System, measure
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import MAX_TURN, SHARP, D, X, Y, after, before, edge, reach
from vectorark.svg.geometry.cubic import norm

SLIDE_WEIGHT = 0.004  # a shallow vertex can slide along the curve almost for free, but only so far
WITHIN = 0.9  # of the tolerance, at the samples; the curve between them strays a little further


@inner
def _room(v: Array, k: int, x: float, y: float) -> float:
    """The greatest roundness that vertex k could have at (x, y)."""
    a, b = before(k, len(v)), after(k, len(v))
    return min(norm(x - v[a, X], y - v[a, Y]) - reach(v, a), norm(x - v[b, X], y - v[b, Y]) - reach(v, b))


@inner
def _best_numbers(s: Scaffold, k: int, system: System, price: float, coarsest: int) -> tuple[float, float, float]:
    """By the quadratic model of the error. Each number is chosen near its best value given those before it."""
    v, h, g = s.v, system.hessian, system.gradient
    hxx, hyy, hdd = h[X, X] + SLIDE_WEIGHT, h[Y, Y] + SLIDE_WEIGHT, h[D, D] + SLIDE_WEIGHT
    best, least = (v[k, X], v[k, Y], v[k, D]), np.inf
    for i in range(coarsest, coarsest + 1 if s.fixed[k, X] else CHOICES):
        x = v[k, X] if s.fixed[k, X] else choice(v[k, X], i)
        dx = x - v[k, X]
        for j in range(coarsest, coarsest + 1 if s.fixed[k, Y] else CHOICES):
            y = v[k, Y] if s.fixed[k, Y] else choice(v[k, Y] + min(max((g[Y] - h[X, Y] * dx) / hyy, -0.5), 0.5), j)
            dy = y - v[k, Y]
            placed = hxx * dx * dx + hyy * dy * dy + 2 * (h[X, Y] * dx * dy - g[X] * dx - g[Y] * dy)
            pull, tokens = g[D] - h[X, D] * dx - h[Y, D] * dy, tokens_of(x) + tokens_of(y)
            if tokens + price * (placed - pull * pull / hdd) > least:
                continue
            room = _room(v, k, x, y)
            for index in range(coarsest, CHOICES):
                d = choice(min(v[k, D] + min(max(pull / hdd, -0.5), 0.5), room), index)
                dd = d - v[k, D]
                cost = tokens + tokens_of(d) + price * (placed + hdd * dd * dd - 2 * pull * dd)
                if MIN_ROUNDNESS <= d <= room + 1e-9 and cost < least:
                    best, least = (x, y, d), cost
    return best


@inner
def shorten(s: Scaffold, system: System, price: float, limit: float) -> None:
    """Vertex by vertex, each making up for the rounding of the last. Long numbers stay where short ones stray."""
    v = s.v
    for k in range(len(v)):
        if s.fixed[k, D]:
            continue
        error, worst = measure(s, k, 1, system, True, 0.0)
        allowed, start = max(worst, limit), (v[k, X], v[k, Y], v[k, D])
        for coarsest in range(0, CHOICES, 2):
            v[k, X], v[k, Y], v[k, D] = start
            v[k, X], v[k, Y], v[k, D] = _best_numbers(s, k, system, price, coarsest)
            new_error, worst = measure(s, k, 1, system, False, 0.0)
            if worst <= allowed and price * (new_error - error) < 8:
                break


@inner
def snap(s: Scaffold) -> None:
    """Put any vertex that found no short numbers on the text's grid, clear of its neighbours' arcs."""
    v = s.v
    for k in range(len(v)):
        v[k, X], v[k, Y] = math.floor(v[k, X] * 100 + 0.5) / 100, math.floor(v[k, Y] * 100 + 0.5) / 100
    for k in range(len(v)):
        if v[k, D] != SHARP:
            d = math.floor(min(v[k, D], _room(v, k, v[k, X], v[k, Y])) * 100 + 1e-7) / 100
            v[k, D] = (
                d if d > 0 and _cosine(v, before(k, len(v)), k, after(k, len(v))) > math.cos(MAX_TURN) + 1e-9 else SHARP
            )


@inner
def _cosine(v: Array, a: int, k: int, b: int) -> float:
    """Of the turn at vertex k, on the way from a to b."""
    (ux, uy, _), (wx, wy, _) = edge(v, a, k), edge(v, k, b)
    return ux * wx + uy * wy


@inner
def _is_idle(v: Array, a: int, k: int, b: int) -> bool:
    """Whether vertex k, between a and b, changes nothing."""
    ux, uy, wx, wy = v[k, X] - v[a, X], v[k, Y] - v[a, Y], v[b, X] - v[k, X], v[b, Y] - v[k, Y]
    return abs(ux * wy - uy * wx) < 1e-7 and ux * wx + uy * wy >= 0


@kernel
def without_idle_vertices(v: Array, closed: bool) -> Array:
    """Rounding can repeat a vertex, or put it in line with its neighbours."""
    first, n = 0, 0
    for k in range(len(v)):
        while n > 1 and _is_idle(v, n - 2, n - 1, k):
            n -= 1
        v[n, X], v[n, Y], v[n, D], n = v[k, X], v[k, Y], v[k, D], n + 1
    while closed and n - first > 2:
        if _is_idle(v, n - 2, n - 1, first):
            n -= 1
        elif _is_idle(v, n - 1, first, first + 1):
            first += 1
        else:
            break
    return v[first : n - (n - first == 2 and edge(v, first, first + 1)[2] == 0)]
