"""Points along a contour, moved to where the pixels put them, and the polygon fitted to those."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.refine import refine_window
from vectorark.polygon.fit.residuals import WINDOW, System, range_end, sample_count
from vectorark.polygon.fit.samples import WEIGHT
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import SHARP, D, X, Y, after, before, edge, make_room, reach
from vectorark.recover.refinement.evidence import Evidence, offset_at
from vectorark.svg.geometry.cubic import norm

SPACING = 1.5  # pixels
NORMAL_X, NORMAL_Y = 2, 4  # columns that the fitter does not read
ANCHOR = 0.01  # the weight with which a point that cannot be seen stays where it is
LONGEST_MOVE = 1.2  # pixels
PRICE = 20.0


@inner
def _put(p: Array, n: int, x: float, y: float, tx: float, ty: float, length: float) -> int:
    """A point, with the normal to the left of its tangent: outwards, on a clockwise contour."""
    speed = norm(tx, ty) + 1e-12
    p[n, X], p[n, Y], p[n, NORMAL_X], p[n, NORMAL_Y], p[n, WEIGHT] = x, y, ty / speed, -tx / speed, length
    return n + 1


@inner
def _arc_points(p: Array, n: int, v: Array, k: int) -> int:
    """The arc is the rational quadratic whose middle control point, the vertex, has the weight cos(turn / 2)."""
    (ux, uy, _), (wx, wy, _), d = edge(v, before(k, len(v)), k), edge(v, k, after(k, len(v))), v[k, D]
    weight = norm(ux + wx, uy + wy) / 2
    length = 2 * d * (1 + 2 * weight) / 3
    steps = int(length / SPACING) + 3
    for step in range(steps):
        t = (step + 0.5) / steps
        a, b = (1 - t) ** 2, t * t
        scale, scale_rate = a + b + 2 * weight * t * (1 - t), 2 * (1 - weight) * (2 * t - 1)
        x, y = (b * wx - a * ux) / scale, (b * wy - a * uy) / scale
        tx, ty = 2 * (t * wx + (1 - t) * ux) - x * scale_rate, 2 * (t * wy + (1 - t) * uy) - y * scale_rate
        n = _put(p, n, v[k, X] + d * x, v[k, Y] + d * y, tx, ty, length / steps)
    return n


@kernel
def scaffold_of(v: Array, closed: bool) -> Scaffold:
    """A contour with points on itself as its samples, and nothing fixed but that sharp vertices stay sharp."""
    room = 1
    for k in range(len(v)):
        room += int(edge(v, k, after(k, len(v)))[2] / SPACING) + int(2 * reach(v, k) / SPACING) + 6
    p, first, fixed, n = np.zeros((room, 7)), np.empty(len(v), np.int64), np.zeros((len(v), 3), np.bool_), 0
    for k in range(len(v)):
        first[k], fixed[k, D] = n, v[k, D] == SHARP
        n = _arc_points(p, n, v, k) if v[k, D] > 0 else n
        ux, uy, length = edge(v, k, after(k, len(v)))
        length -= reach(v, k) + reach(v, after(k, len(v)))
        steps = int(length / SPACING) + 2 if length > 0.05 and (closed or k + 1 < len(v)) else 0
        for step in range(steps):
            along = reach(v, k) + length * (step + 0.5) / steps
            n = _put(p, n, v[k, X] + ux * along, v[k, Y] + uy * along, ux, uy, length / steps)
    return Scaffold(v.copy(), fixed, first, p[: n + closed], closed)


@kernel
def aim(s: Scaffold, e: Evidence, shape: int, half_width: float, gain: float) -> tuple[float, float]:
    """Move the samples. For a stroke, also return how much wider it should be, times a weight, and that weight."""
    p, wider, total = s.p, 0.0, 0.0
    for i in range(len(p) - s.closed):
        x, y, nx, ny = p[i, X], p[i, Y], p[i, NORMAL_X], p[i, NORMAL_Y]
        coat = 2 * shape + (2 if half_width else 1)
        left, sure_left = offset_at(e, coat, x + nx * half_width, y + ny * half_width, nx, ny)
        right, sure_right = offset_at(e, coat, x - nx * half_width, y - ny * half_width, -nx, -ny)
        move = (left * sure_left - right * sure_right) / (sure_left + sure_right + 1e-9)
        move = gain * min(max(move, -LONGEST_MOVE), LONGEST_MOVE)
        both = sure_left * sure_right * p[i, WEIGHT]
        wider, total = wider + gain * (left + right) * both, total + both
        p[i, X], p[i, Y] = x + nx * move, y + ny * move
        p[i, WEIGHT] *= max(sure_left, sure_right, ANCHOR)
    return wider, total


@kernel
def settle(s: Scaffold, system: System) -> None:
    """Fit all that is not fixed to the samples, in windows that overlap."""
    count, low = len(s.v), 0
    while True:
        refine_window(s, low, min(WINDOW, count if s.closed else count - low), system, PRICE)
        if count <= WINDOW or low + (WINDOW - 2 if s.closed else WINDOW) >= count:
            break
        low += WINDOW - 2
    tether(s, 2 * LONGEST_MOVE)


@inner
def _nearest_sample(s: Scaffold, k: int, x: float, y: float) -> tuple[float, float]:
    """The nearest point on the chords between the samples of vertex k and of the one before."""
    p, count, best, least = s.p, sample_count(s), (x, y), np.inf
    first = s.first[k - 1] if k else s.first[-1] - count if s.closed else 0
    for i in range(first - s.closed, max(min(range_end(s, k), 2 * count if s.closed else count - 1), first + 1)):
        a, b = i % count, (i + 1) % count
        dx, dy = p[b, X] - p[a, X], p[b, Y] - p[a, Y]
        t = min(max(((x - p[a, X]) * dx + (y - p[a, Y]) * dy) / (dx * dx + dy * dy + 1e-12), 0.0), 1.0)
        distance = norm(p[a, X] + t * dx - x, p[a, Y] + t * dy - y)
        if distance < least:
            best, least = (p[a, X] + t * dx, p[a, Y] + t * dy), distance
    return best


@kernel
def tether(s: Scaffold, limit: float) -> None:
    """Draw back any tip that is further than `limit` from the samples.

    The fit measures from the samples to the contour alone, so it cannot see a fine spike grow.
    """
    v = s.v
    make_room(v, s.closed)
    for k in range(len(v)):
        (ux, uy, _), (wx, wy, _) = edge(v, before(k, len(v)), k), edge(v, k, after(k, len(v)))
        inset = reach(v, k) / (2 + norm(ux + wx, uy + wy))
        x, y = v[k, X] + (wx - ux) * inset, v[k, Y] + (wy - uy) * inset
        to_x, to_y = _nearest_sample(s, k, x, y)
        share = 1 - limit / (norm(to_x - x, to_y - y) + 1e-12)
        if share > 0:
            v[k, X], v[k, Y] = v[k, X] + (to_x - x) * share, v[k, Y] + (to_y - y) * share
    make_room(v, s.closed)
