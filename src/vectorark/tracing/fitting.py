"""Hand marks to the rounded-polygon fitter."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit import samples
from vectorark.polygon.fit.primitives import FIRST, LENGTH, choose_primitives
from vectorark.polygon.fit.prune import prune
from vectorark.polygon.fit.refine import refine
from vectorark.polygon.fit.residuals import System, measure_vertex, range_end, sample_count
from vectorark.polygon.fit.samples import MAY_JOIN, MUST_TURN, measure_samples
from vectorark.polygon.fit.scaffold import Scaffold, build
from vectorark.polygon.fit.shorten import without_idle_vertices
from vectorark.recover.refinement.targets import tether
from vectorark.svg.geometry.cubic import norm, turn_between
from vectorark.tracing.corners import ALLOWED, ROLE, X, Y

PRICE = 1.5  # tokens, for each `tolerance` of length that is off by the whole of what is allowed there
ROUNDS = 4
STRAY = 1.6  # times what is allowed
EXACT = 1e9  # a price at which no number is shortened


@kernel
def _samples(marks: Array, start: int, tolerance: float) -> Array:
    """A closed contour's samples, from mark `start`. A mark that is allowed more weighs less."""
    count = len(marks)
    p = np.zeros((count + 1, 7))
    for k in range(count + 1):
        a, i, b = (start + k - 1) % count, (start + k) % count, (start + k + 1) % count
        p[k, samples.X], p[k, samples.Y], p[k, samples.ROLE] = marks[i, X], marks[i, Y], marks[i, ROLE]
        if marks[i, ROLE] == MUST_TURN:
            ux, uy, vx, vy = marks[i, X] - marks[a, X], marks[i, Y] - marks[a, Y], marks[b, X], marks[b, Y]
            p[k, samples.KINK_ANGLE] = abs(turn_between(ux, uy, vx - marks[i, X], vy - marks[i, Y]))
    measure_samples(p, True, tolerance)
    for k in range(count + 1):
        p[k, samples.ALLOWED] = marks[(start + k) % count, ALLOWED]
        p[k, samples.WEIGHT] *= (tolerance / p[k, samples.ALLOWED]) ** 2
    return p


@inner
def _tighten(s: Scaffold, system: System) -> bool:
    strays = False
    for k in range(len(s.v)):
        allowed = 0.0
        for i in range(s.first[k] - 1, range_end(s, k) + 1):
            allowed = max(allowed, s.p[i % sample_count(s), samples.ALLOWED])
        if measure_vertex(s, k, system, False, 0.0)[1] > STRAY * allowed:
            strays = True
            for i in range(s.first[k] - 1, range_end(s, k) + 1):
                s.p[i % sample_count(s), samples.ALLOWED] *= 0.6
                s.p[i % sample_count(s), samples.KINK_ANGLE] += 0.1  # a sharp vertex may go here now
    return strays


@kernel
def fit_marks(marks: Array, tolerance: float, system: System) -> Array:
    """The vertices for a closed contour's marks, which are in frame units and do not repeat the first."""
    price, n, start, closed = PRICE / tolerance**2, 0, -1, len(marks) > 0  # a literal would compile the fitter again
    marks = marks.copy()
    for i in range(len(marks)):
        if n and norm(marks[i, X] - marks[n - 1, X], marks[i, Y] - marks[n - 1, Y]) < tolerance / 10:
            marks[n - 1, ROLE] = max(marks[n - 1, ROLE], marks[i, ROLE])
        else:
            marks[n], n = marks[i], n + 1
        start = n - 1 if marks[n - 1, ROLE] > MAY_JOIN else start
    if n < 3:
        return np.empty((0, 3))
    if start < 0:  # the fit must have a join at its start, so that goes where a first fit has chosen one
        chain, longest = choose_primitives(_samples(marks[:n], start + 1, tolerance), closed, price), 0.0
        for k in range(len(chain)):
            if k < 2 or chain[k, LENGTH] > longest:
                start, longest = int(chain[k, FIRST]), chain[k, LENGTH]
    p = _samples(marks[:n], start, tolerance)
    for _ in range(ROUNDS):
        scaffold = build(p, choose_primitives(p, closed, price), closed, EXACT)
        refine(scaffold, system, price)
        scaffold = prune(scaffold, system, price, tolerance)
        if not _tighten(scaffold, system):
            break
    tether(scaffold, STRAY * marks[:n, ALLOWED].max() + 2 * tolerance)
    return without_idle_vertices(scaffold.v, closed)
