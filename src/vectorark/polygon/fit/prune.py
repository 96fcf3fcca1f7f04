"""Remove the vertices that do not earn their tokens. The shortest path can only guess at what refining will mend."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.primitives import ROUND_TOKENS
from vectorark.polygon.fit.refine import refine_window
from vectorark.polygon.fit.residuals import System, measure, sample_count
from vectorark.polygon.fit.samples import MUST_TURN, ROLE
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import SHARP, D, X, Y, after, before, edge, make_room

NEIGHBOURS = 4  # each way; the nearer two may move
FLAT = 2.0  # times the allowed error: a vertex further from its neighbours' chord is not tried
BEFORE, AFTER = range(2)


@inner
def _copy_vertex(source: Scaffold, k: int, to: Scaffold, n: int, shift: int) -> None:
    for axis in range(3):
        to.v[n, axis], to.fixed[n, axis] = source.v[k, axis], source.fixed[k, axis]
    to.first[n] = source.first[k] + shift


@kernel
def _gathered(s: Scaffold, indices: Array, skipped: int) -> Scaffold:
    """A scaffold of some of the vertices, in order along the contour."""
    size = len(indices) - (skipped >= 0)
    part, n = Scaffold(np.empty((size, 3)), np.empty((size, 3), np.bool_), np.empty(size, np.int64), s.p, s.closed), 0
    for k in indices:
        if k != skipped:
            _copy_vertex(s, k, part, n, -sample_count(s) if k > indices[-1] else 0)
            n += 1
    return part


@inner
def _may_go(s: Scaffold, links: Array, k: int, limit: float) -> bool:
    a, b = links[k, BEFORE], links[k, AFTER]
    ux, uy, _ = edge(s.v, a, b)
    is_corner = s.v[k, D] == SHARP and s.p[s.first[k] % sample_count(s), ROLE] == MUST_TURN
    return not is_corner and abs((s.v[k, Y] - s.v[a, Y]) * ux - (s.v[k, X] - s.v[a, X]) * uy) < FLAT * limit


@kernel
def _try_without(s: Scaffold, links: Array, k: int, left: int, system: System, price: float, limit: float) -> bool:
    """Refine a copy of the neighbourhood that lacks vertex k, and adopt it if it is cheaper."""
    start, behind, indices, n = k, 0, np.empty(2 * NEIGHBOURS + 1, np.int64), 0
    while behind < NEIGHBOURS and (behind < (left - 1) // 2 if s.closed else start > 0):
        start, behind = links[start, BEFORE], behind + 1
    while n < min(behind + NEIGHBOURS + 1, left) and (s.closed or n == 0 or start > 0):
        indices[n], start, n = start, links[start, AFTER], n + 1
    low, high = max(behind - 2, 0 if s.closed else 1), min(behind + 3, n if s.closed else n - 1)
    error, worst = measure(_gathered(s, indices[:n], -1), low, high - low, system, False, 0.0)
    trial = _gathered(s, indices[:n], k)
    refine_window(trial, low, high - low - 1, system, price)
    new_error, new_worst = measure(trial, low, high - low - 1, system, False, 0.0)
    if not (new_worst < max(worst, 0.8 * limit) and price * (new_error - error) < ROUND_TOKENS):
        return False
    for i in range(n):
        if i != behind:
            _copy_vertex(trial, i - (i > behind), s, indices[i], sample_count(s) if indices[i] > indices[n - 1] else 0)
    return True


@kernel
def prune(s: Scaffold, system: System, price: float, limit: float) -> Scaffold:
    m = left = len(s.v)
    links, kept, n = np.empty((m, 2), np.int64), np.empty(m, np.int64), 0
    for k in range(m):
        links[k, BEFORE], links[k, AFTER] = before(k, m), after(k, m)
    for k in range(m):
        spare = left > 3 if s.closed else 0 < k < m - 1
        if spare and _may_go(s, links, k, limit) and _try_without(s, links, k, left, system, price, limit):
            a, b = links[k, BEFORE], links[k, AFTER]
            links[a, AFTER], links[b, BEFORE], left = b, a, left - 1
        else:
            kept[n], n = k, n + 1
    pruned = s if n == m else _gathered(s, kept[:n], -1)
    make_room(pruned.v, s.closed)
    return pruned
