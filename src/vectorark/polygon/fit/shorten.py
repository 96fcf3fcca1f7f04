"""Give each round vertex the numbers with the least  tokens + price · squared error."""

import math

import numpy as np

from vectorark.kernels import kernel
from vectorark.polygon.fit.numbers import CHOICES, choice, tokens_of
from vectorark.polygon.fit.refine import MIN_ROUNDNESS
from vectorark.polygon.fit.residuals import System, measure
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import SHARP, D, X, Y, after, before, reach
from vectorark.svg.geometry.cubic import norm

SAME_BONUS = 1.0  # tokens, for repeating the last roundness, as the corners of a rounded rectangle should
SLIDE_WEIGHT = 0.004  # a shallow vertex can slide along the curve almost for free, but only so far
WITHIN = 0.9  # of the tolerance, at the samples; the curve between them strays a little further


@kernel
def _best_numbers(s: Scaffold, k: int, system: System, price: float, coarsest: int) -> tuple[float, float, float]:
    """By the quadratic model of the error. Each number is chosen near its best value given those before it."""
    v, h, g = s.v, system.hessian, system.gradient
    a, b = before(k, len(v)), after(k, len(v))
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
            room = min(norm(x - v[a, X], y - v[a, Y]) - reach(v, a), norm(x - v[b, X], y - v[b, Y]) - reach(v, b))
            for index in range(coarsest, CHOICES):
                d = choice(min(v[k, D] + min(max(pull / hdd, -0.5), 0.5), room), index)
                dd = d - v[k, D]
                cost = (
                    tokens
                    + tokens_of(d)
                    + price * (placed + hdd * dd * dd - 2 * pull * dd)
                    - SAME_BONUS * (d == v[a, D])
                )
                if MIN_ROUNDNESS <= d <= room + 1e-9 and cost < least:
                    best, least = (x, y, d), cost
    return best


@kernel
def shorten(s: Scaffold, system: System, price: float, limit: float) -> None:
    """Vertex by vertex, so that each makes up for the rounding of the last. Long numbers stay where short ones stray."""
    v, one = s.v, np.int64(1)
    for k in range(len(v)):
        if v[k, D] == SHARP:
            continue
        error, worst = measure(s, k, one, system, np.bool_(True), 0.0)
        allowed, start = max(worst, limit), (v[k, X], v[k, Y], v[k, D])
        for coarsest in range(0, CHOICES, 2):
            v[k, X], v[k, Y], v[k, D] = start
            v[k, X], v[k, Y], v[k, D] = _best_numbers(s, k, system, price, coarsest)
            new_error, worst = measure(s, k, one, system, np.bool_(False), 0.0)
            if worst <= allowed and price * (new_error - error) < 8:
                break


@kernel
def snap(s: Scaffold) -> None:
    """Put whatever had no room for a short number on the text's grid, with no two arcs overlapping."""
    v = s.v
    for k in range(len(v)):
        v[k, X], v[k, Y] = math.floor(v[k, X] * 100 + 0.5) / 100, math.floor(v[k, Y] * 100 + 0.5) / 100
    for k in range(len(v)):
        if v[k, D] != SHARP:
            a, b = before(k, len(v)), after(k, len(v))
            room = min(
                norm(v[k, X] - v[a, X], v[k, Y] - v[a, Y]) - reach(v, a),
                norm(v[k, X] - v[b, X], v[k, Y] - v[b, Y]) - reach(v, b),
            )
            d = math.floor(min(v[k, D], room) * 100 + 1e-7) / 100
            v[k, D] = d if d > 0 else SHARP
