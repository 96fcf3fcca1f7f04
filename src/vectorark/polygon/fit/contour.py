"""Fit one contour, asking more of the places where a fit strays until none does."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.circle import fit_circle
from vectorark.polygon.fit.numbers import shortened
from vectorark.polygon.fit.primitives import GIVE_UP, choose_primitives
from vectorark.polygon.fit.prune import prune
from vectorark.polygon.fit.refine import refine
from vectorark.polygon.fit.residuals import System, measure_vertex, range_end, sample_count
from vectorark.polygon.fit.samples import ALLOWED, MAY_JOIN, ROLE, sample
from vectorark.polygon.fit.scaffold import Scaffold, build
from vectorark.polygon.fit.shorten import WITHIN, shorten, snap, without_idle_vertices
from vectorark.polygon.fit.tidy import tidy
from vectorark.polygon.polygons import SHARP, D, X, Y

ROUNDS = 10
TIGHTEN = 0.55


@inner
def _tighten(s: Scaffold, system: System, tolerance: float, hard: bool) -> bool:
    """Lower the allowed error wherever the polygon strays, and say whether it does."""
    strays, p = False, s.p
    for k in range(len(s.v)):
        if measure_vertex(s, k, system, False, 0.0)[1] > WITHIN * tolerance:
            strays = True
            for i in range(s.first[k] - 1, range_end(s, k) + 1):
                j = i % sample_count(s)
                allowed = p[j, ALLOWED] * TIGHTEN
                p[j, ALLOWED] = GIVE_UP if hard or allowed < tolerance / 50 else allowed
                p[j, ROLE] = max(p[j, ROLE], MAY_JOIN)
    return strays


@kernel
def fit_contour(
    segments: Array, closed: bool, backwards: bool, tolerance: float, price: float, system: System
) -> Array:
    """The vertices, on the text's grid."""
    s = tidy(segments, closed, backwards, tolerance / 4)
    if not len(s):
        dot = np.empty((1, 3))
        for axis in (X, Y):
            dot[0, axis] = shortened(segments[0, 0, axis], price, tolerance / 3)
        dot[0, D] = SHARP
        return dot
    p = sample(s, closed, tolerance)
    v = fit_circle(p, tolerance, price) if closed else np.empty((0, 3))
    for attempt in range(0 if len(v) else ROUNDS):
        scaffold = build(p, choose_primitives(p, closed, price), closed, price)
        refine(scaffold, system, price)
        scaffold = prune(scaffold, system, price, WITHIN * tolerance)
        shorten(scaffold, system, price, WITHIN * tolerance)
        snap(scaffold)
        v = scaffold.v
        if not _tighten(scaffold, system, tolerance, attempt >= ROUNDS - 4):
            break
    return without_idle_vertices(v, closed)
