"""The first polygon for a chain of primitives, with its corners and its upright and level edges settled."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.numbers import shortened
from vectorark.polygon.fit.primitives import FIRST, HEADING, IS_SHARP, LAST, LENGTH, TURN, vertices_of
from vectorark.polygon.fit.samples import ALLOWED, ALONG
from vectorark.polygon.polygons import SHARP, D, X, Y, after, make_room

LEVEL = 0.004  # a line whose ends differ by less is level, or upright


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
    _settle(scaffold, chain, begins, price)
    make_room(scaffold.v, closed)
    return scaffold


@kernel
def _settle(scaffold: Scaffold, chain: Array, begins: Array, price: float) -> None:
    """Give short numbers to sharp vertices, and one to both ends of each level or upright line. The arcs then adapt.

    Moving one end of a line of length L sideways by e adds L·e²/3 to the squared error. An arc takes up most of that.
    """
    v, fixed, first, p, _ = scaffold
    weights = np.full((len(v), 2), 0.3)
    for k in range(len(chain)):
        a = begins[k] % len(v)
        b = after(a, len(v)) if chain[k, TURN] == 0 else (a + vertices_of(chain[k, TURN]) + 1) % len(v)
        for axis in range(2):
            across = math.cos(chain[k, HEADING]) if axis == Y else math.sin(chain[k, HEADING])
            for end in (a, b):
                weights[end, axis] += chain[k, LENGTH] * (across * across / 3 if chain[k, TURN] == 0 else 1 / 20)
    for k in range(len(chain)):
        a, i, j = begins[k] % len(v), int(chain[k, FIRST]), int(chain[k, LAST])
        for axis in range(2):
            if chain[k, TURN] == 0 and abs(p[i, axis] - p[j, axis]) < min(LEVEL, chain[k, LENGTH] / 100):
                b, middle = after(a, len(v)), (p[i, axis] + p[j, axis]) / 2
                value = (
                    v[a, axis] if fixed[a, axis] else shortened(middle, price * chain[k, LENGTH] / 2, p[i, ALLOWED] / 2)
                )
                v[a, axis], v[b, axis], fixed[a, axis], fixed[b, axis] = value, value, True, True
    for k in range(len(v)):
        if v[k, D] == SHARP:
            for axis in range(2):
                if not fixed[k, axis]:
                    v[k, axis] = shortened(v[k, axis], price * weights[k, axis], p[first[k], ALLOWED] / 2)
            fixed[k, X] = fixed[k, Y] = fixed[k, D] = True
