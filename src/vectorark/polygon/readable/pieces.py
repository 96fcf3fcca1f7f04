"""The fewest lines, arcs and cubics that follow a trail: a shortest path over its knots."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.readable.fits import fit_arc, fit_cubic, fit_line
from vectorark.polygon.readable.trail import Precision, Trail, angle, on_grid, size

LINE, ARC, CUBIC = range(3)
CORNER = 0.15  # radians; a slighter kink is a smooth join

# A segment costs about 1. Between equal counts the simpler kinds win, and then the closer fit.
_ARC_PRICE, _CUBIC_PRICE = 1.02, 1.2
_PRICED_LENGTH = 40.0  # frame units that are off by the whole tolerance cost as much as a segment
_MARGIN = 0.9  # for the error between samples
_WIDEST_ARC = math.radians(340)
_MOST_MISSES, _LONGEST_SPAN = 3, 128  # knots


class Pen(NamedTuple):
    """Half a stroke's width where its caps, or its joins, are not round and so turn with the tangent. Otherwise 0."""

    cap: float
    join: float


class Pieces(NamedTuple):
    """Entry n is the piece that ends at ends[n]. Entry 0 is only the start."""

    kinds: Array
    ends: Array
    bulges: Array  # of an arc: the angle from its chord to its first tangent
    handles: Array  # of a cubic: (pieces + 1, 2)


def fewest_pieces(trail: Trail, closed: bool, pen: Pen, precision: Precision) -> Pieces:
    kinks = np.abs(np.angle(trail.leaving * trail.arriving.conj()))
    # A miter's tip is half the width / cos(kink / 2) from its knot, and swings by that over cos(kink / 2) again.
    squeeze = np.maximum(np.cos(kinks / 2), 0.25)
    lever = np.where(kinks > CORNER, pen.join / squeeze**2, 0.0)
    if not closed:
        lever[[0, -1]], kinks[[0, -1]] = pen.cap, math.pi
    joins = kinks <= CORNER, lever, pen.join * (1 / squeeze - 1) > precision.tolerance / 4
    count = (len(kinks) - 1) // (2 if closed else 1)
    start = int(kinks[: count + 1].argmax()) if closed else 0
    cost, knots, pieces = _shortest(trail, joins, start, start + count, precision)
    if closed and kinks[start] < 4 * CORNER and len(knots) > 2:  # that start may have cut a segment in two
        start = int(knots[len(knots) // 2]) % count
        other_cost, _, other = _shortest(trail, joins, start, start + count, precision)
        return other if other_cost < cost else pieces
    return pieces


@inner
def _may_turn(by: float, smooth: bool, lever: float, length: float, tolerance: float) -> bool:
    """Whether a segment may meet a knot at this angle to the contour: no kink appears, and no cap or miter swings."""
    return by * lever <= tolerance / 2 and (not smooth or by <= max(0.05, min(3 * tolerance / length, 0.25)))


@kernel
def _best_piece(
    trail: Trail,
    joins: tuple[Array, Array, Array],
    span: tuple[int, int, bool],
    budget: float,
    precision: Precision,
    scratch: tuple[Array, Array],
) -> tuple[float, int, float, complex, complex]:
    """The cost, kind, bulge and handles of the cheapest segment from knot i to knot j, trying only what may pay.

    One part of the contour is a line or an arc already. Only rounding can spoil it, and it is accepted at a price.
    """
    (i, j, may_curve), (smooth, lever, _), (tolerance, step, unit) = span, joins, precision
    points = trail.points[trail.knots[i] : trail.knots[j] + 1]
    distances = trail.distances[trail.knots[i] : trail.knots[j] + 1]
    a, b, length = on_grid(points[0], step), on_grid(points[-1], step), distances[-1] - distances[0]
    if size(b - a) < step / 2:
        return 1.0 if j == i + 1 else math.inf, LINE, 0.0, a, b
    limit, price = _MARGIN * tolerance, 1 / (_PRICED_LENGTH * unit * tolerance**2)
    best, kind, bulge = math.inf, LINE, 0.0
    for curved in range(2 if may_curve and len(points) > 2 else 1):
        worst, total, phi = fit_arc(points, distances, a, b) if curved else (*fit_line(points, distances, a, b), 0.0)
        cost, turn = (_ARC_PRICE if curved else 1.0) + price * total, complex(math.cos(phi), math.sin(phi))
        leaves = _may_turn(angle((b - a) * turn, trail.leaving[i]), smooth[i], lever[i], length, tolerance)
        arrives = _may_turn(angle((b - a) / turn, trail.arriving[j]), smooth[j], lever[j], length, tolerance)
        if not (worst <= limit and leaves and arrives):
            cost += worst / tolerance if j == i + 1 else math.inf
        if cost < best and 2 * abs(phi) < _WIDEST_ARC:
            best, kind, bulge = cost, ARC if curved else LINE, phi
    if may_curve and j > i + 1 and len(points) > 5 and min(best, budget) > _CUBIC_PRICE:
        tangents, held = (trail.leaving[i], trail.arriving[j]), (smooth[i] or lever[i] > 0, smooth[j] or lever[j] > 0)
        worst, total, p, q = fit_cubic(points, distances, (a, b), tangents, held, (tolerance, step), scratch)
        leaves = _may_turn(2 * angle(p - a, tangents[0]), smooth[i], lever[i], length, tolerance)
        arrives = _may_turn(2 * angle(b - q, tangents[1]), smooth[j], lever[j], length, tolerance)
        if worst <= limit and leaves and arrives and _CUBIC_PRICE + price * total < best:
            return _CUBIC_PRICE + price * total, CUBIC, 0.0, p, q
    return best, kind, bulge, a, b


@kernel
def _shortest(
    trail: Trail, joins: tuple[Array, Array, Array], first: int, last: int, precision: Precision
) -> tuple[float, Array, Pieces]:
    """The cost, the knots passed, and the pieces. `joins` says of each knot: smooth, its lever, must be passed."""
    costs, previous, kinds = np.empty(last + 1), np.zeros(last + 1, np.int64), np.zeros(last + 1, np.int64)
    bulges, handles = np.zeros(last + 1), np.zeros((last + 1, 2), np.complex128)
    scratch = np.empty(len(trail.points)), np.empty((4, 5))
    for j in range(first, last + 1):
        costs[j] = math.inf if j > first else 0.0
    for i in range(first, last):
        misses, may_curve = 0, True
        for j in range(i + 1, min(last, i + _LONGEST_SPAN) + 1):
            may_curve, budget = may_curve and not trail.on_line[j - 1], costs[j] - costs[i]
            # The tangents inside a curve are rough, so its end may be in reach though the knots before it are not.
            ends_curve = j == last or trail.on_line[j] or not joins[0][j]
            if budget > 1 and (misses < _MOST_MISSES or ends_curve):
                cost, kind, bulge, p, q = _best_piece(trail, joins, (i, j, may_curve), budget, precision, scratch)
                if cost < budget:
                    costs[j], previous[j], kinds[j], bulges[j] = costs[i] + cost, i, kind, bulge
                    handles[j, 0], handles[j, 1] = p, q
                misses = misses + 1 if cost == math.inf and budget > _CUBIC_PRICE else 0
            if (misses >= _MOST_MISSES and ends_curve) or joins[2][j]:
                break
    knots, ends, n, j = np.empty(last + 1, np.int64), np.empty(last + 1, np.complex128), last + 1, last
    while n > last or knots[n] != first:  # the path is gathered at the arrays' ends, over entries that it has left
        n -= 1
        knots[n], ends[n] = j, on_grid(trail.points[trail.knots[j]], precision.step)
        kinds[n], bulges[n], handles[n, 0], handles[n, 1] = kinds[j], bulges[j], handles[j, 0], handles[j, 1]
        j = previous[j]
    return costs[last], knots[n:], Pieces(kinds[n:], ends[n:], bulges[n:], handles[n:])
