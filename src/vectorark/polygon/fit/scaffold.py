"""The first polygon for a chain of primitives, with its corners and its upright and level edges settled."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.numbers import shortened
from vectorark.polygon.fit.primitives import FIRST, HEADING, IS_SHARP, LAST, LENGTH, TURN, vertices_of
from vectorark.polygon.fit.samples import ALLOWED, ALONG
from vectorark.polygon.polygons import SHARP, D, X, Y, after, before, edge, make_room

LEVEL = 0.004  # a line whose ends differ by less is level, or upright
QUARTER_WEIGHT = 0.144  # changing a quarter circle's d by e adds this times d·e² to the squared error


class Scaffold(NamedTuple):
    """A polygon being fitted. Polygon edges join vertex to vertex, so the curve is smooth wherever they move."""

    v: Array  # (vertices, 3)
    fixed: Array  # (vertices, 3) bool
    first: Array  # (vertices,) the first sample that lies on or after each vertex's arc
    p: Array  # the samples
    closed: bool


@inner
def _put(v: Array, first: Array, n: int, x: float, y: float, d: float, sample: int) -> int:
    v[n, X], v[n, Y], v[n, D], first[n] = x, y, d, sample
    return n + 1


@inner
def _put_arc(v: Array, first: Array, n: int, p: Array, arc: Array) -> int:
    """Split evenly. Each vertex is where the tangents at the ends of its part meet."""
    i, parts = int(arc[FIRST]), vertices_of(arc[TURN])
    x, y, heading, start = p[i, X], p[i, Y], arc[HEADING], p[i, ALONG]
    d = arc[LENGTH] / arc[TURN] * math.tan(arc[TURN] / parts / 2)
    for part in range(parts):
        while p[i, ALONG] < start + (p[int(arc[LAST]), ALONG] - start) * part / parts:
            i += 1
        x, y = x + d * math.cos(heading), y + d * math.sin(heading)
        n, heading = _put(v, first, n, x, y, d, i), heading + arc[TURN] / parts
        x, y = x + d * math.cos(heading), y + d * math.sin(heading)
    return n


@kernel
def build(p: Array, chain: Array, closed: bool, price: float) -> Scaffold:
    room = 4 * len(chain) + 1
    v, first, n = np.empty((room, 3)), np.empty(room, np.int64), 0
    begins = np.empty(len(chain), np.int64)  # the last vertex up to the start of each primitive
    for k in range(len(chain)):
        i = int(chain[k, FIRST])
        if chain[k, IS_SHARP]:
            n = _put(v, first, n, p[i, X], p[i, Y], SHARP, i)
        elif chain[k, TURN] == 0 and chain[k - 1, TURN] == 0:
            n = _put(v, first, n, p[i, X], p[i, Y], min(chain[k, LENGTH], chain[k - 1, LENGTH]) / 3, i)
        begins[k] = n - 1
        if chain[k, TURN]:
            n = _put_arc(v, first, n, p, chain[k])
    if not closed:
        n = _put(v, first, n, p[-1, X], p[-1, Y], SHARP, len(p) - 1)
    scaffold = Scaffold(v[:n], np.zeros((n, 3), np.bool_), first[:n], p, closed)
    _align_edges(scaffold, chain, begins, price)
    _shorten_corners(scaffold, _line_weights(n, chain, begins), price)
    make_room(scaffold.v, closed)
    return scaffold


@kernel
def _line_weights(count: int, chain: Array, begins: Array) -> Array:
    """The squared error that moving each vertex by one unit in x, or in y, would add to the primitives that end there.

    For a line of length L that is L/3, times the square of the sideways share. An arc bends to take up most of it.
    """
    weights = np.full((count, 2), 0.3)
    for k in range(len(chain)):
        for end in (begins[k], begins[k] + vertices_of(chain[k, TURN]) + 1):
            for axis in range(2):
                across = math.cos(chain[k, HEADING]) if axis == Y else math.sin(chain[k, HEADING])
                weights[end % count, axis] += chain[k, LENGTH] * (across * across / 3 if chain[k, TURN] == 0 else 0.05)
    return weights


@inner
def _align(s: Scaffold, a: int, axis: int, value: float, price: float) -> None:
    """Fix both ends of the edge after vertex a at one short number."""
    b = after(a, len(s.v))
    if not (s.fixed[a, axis] or s.fixed[b, axis]):
        s.v[a, axis] = shortened(value, price, s.p[s.first[a], ALLOWED] / 2)
    s.v[a, axis] = s.v[b, axis] = s.v[b, axis] if s.fixed[b, axis] else s.v[a, axis]
    s.fixed[a, axis] = s.fixed[b, axis] = True


@inner
def _align_edges(s: Scaffold, chain: Array, begins: Array, price: float) -> None:
    """Keep level and upright edges so: first those that carry a line, then those that only touch arcs."""
    v, p = s.v, s.p
    for k in range(len(chain)):
        i, j = int(chain[k, FIRST]), int(chain[k, LAST])
        for axis in range(2):
            if chain[k, TURN] == 0 and abs(p[i, axis] - p[j, axis]) < min(LEVEL, chain[k, LENGTH] / 100):
                _align(s, begins[k] % len(v), axis, (p[i, axis] + p[j, axis]) / 2, price * chain[k, LENGTH] / 2)
    for a in range(len(v) if s.closed else len(v) - 1):
        b = after(a, len(v))
        length = edge(v, a, b)[2]
        for axis in range(2):
            if abs(v[a, axis] - v[b, axis]) < min(5 * LEVEL, length / 1000) and not (
                s.fixed[a, axis] or s.fixed[b, axis]
            ):
                _align(s, a, axis, (v[a, axis] + v[b, axis]) / 2, price * length / 3)


@inner
def _shorten_corners(s: Scaffold, weights: Array, price: float) -> None:
    """Sharp vertices, and the quarter circles between a level and an upright edge, which should come out alike."""
    v, fixed = s.v, s.fixed
    for k in range(len(v)):
        allowed = s.p[s.first[k], ALLOWED] / 2
        half = min(edge(v, before(k, len(v)), k)[2], edge(v, k, after(k, len(v)))[2]) / 2
        if v[k, D] == SHARP:
            for axis in range(2):
                if not fixed[k, axis]:
                    v[k, axis] = shortened(v[k, axis], price * weights[k, axis], allowed)
            fixed[k, X] = fixed[k, Y] = fixed[k, D] = True
        elif fixed[k, X] and fixed[k, Y] and 2 * allowed < v[k, D] < half + allowed:
            d = shortened(v[k, D], price * QUARTER_WEIGHT * v[k, D], allowed)
            v[k, D], fixed[k, D] = d if d <= half + 1e-9 else math.floor(half * 10 + 1e-6) / 10, True
