"""Fit every contour of a drawing, and put the result in canonical order."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.contour import fit_contour
from vectorark.polygon.fit.residuals import new_system
from vectorark.polygon.fit.tidy import KINK, runs_backwards
from vectorark.polygon.polygons import X, Y
from vectorark.svg.drawing import ROUND, SQUARE, Geometry
from vectorark.svg.geometry.cubic import contour_area, hull_length, kink_between, norm

FINEST = 0.025  # the least tolerance that two decimals can meet
THIN_SHARE = 0.3  # of a fill's thickness, the most that its outline may move
SMALL_SHARE = 0.02  # likewise, of a contour's length


@kernel
def contour_tolerances(geometry: Geometry, paints: Array, tolerance: float) -> Array:
    """Less for a fill that is thin or small, as a whole or in one contour. Its thickness is 2 · area / perimeter."""
    s, tolerances = geometry.segments, np.full(len(geometry.closed), tolerance)
    for shape in range(len(paints)):
        if paints[shape].stroke[3]:
            continue
        contours, whole_area, whole_length = (
            range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]),
            0.0,
            1e-9,
        )
        for c in contours:
            area, length = contour_area(s, geometry.contour_starts[c], geometry.contour_starts[c + 1]), 1e-9
            for i in range(geometry.contour_starts[c], geometry.contour_starts[c + 1]):
                length += (hull_length(s, i) + norm(s[i, 3, 0] - s[i, 0, 0], s[i, 3, 1] - s[i, 0, 1])) / 2
            tolerances[c] = min(2 * THIN_SHARE * abs(area) / length, SMALL_SHARE * length)
            whole_area, whole_length = whole_area + area, whole_length + length
        for c in contours:
            # In steps of a half, so that the last bits of the perimeter decide nothing.
            share = min(tolerances[c], 2 * THIN_SHARE * abs(whole_area) / whole_length, tolerance) / tolerance
            tolerances[c] = max(tolerance * 2.0 ** math.floor(math.log2(share + 1e-9) + 0.4), FINEST)
    return tolerances


@inner
def _looks_closed(s: Array, cap: int, join: int) -> bool:
    """Whether an open stroke whose ends meet draws the same as a closed one."""
    if len(s) < 2 or norm(s[0, 0, 0] - s[-1, 3, 0], s[0, 0, 1] - s[-1, 3, 1]) > 0.01:
        return False
    return (cap == ROUND and join == ROUND) or (cap != SQUARE and kink_between(s, len(s) - 1, 0) < KINK / 4)


@inner
def _rank(v: Array, k: int) -> float:
    """Top to bottom, then left to right."""
    return v[k, Y] * 1e6 + v[k, X]


@kernel
def fit_contours(geometry: Geometry, paints: Array, tolerances: Array, prices: Array) -> tuple[Array, Array, Array]:
    """The vertices, contour starts and closed flags, in the drawing's order. A closed contour starts at its top."""
    system, contours = new_system(), len(geometry.closed)
    starts, closed, fits = np.zeros(contours + 1, np.int64), geometry.closed.copy(), []
    for shape in range(len(paints)):
        for c in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            s = geometry.segments[geometry.contour_starts[c] : geometry.contour_starts[c + 1]]
            closed[c] |= _looks_closed(s, paints[shape].cap, paints[shape].join)
            backwards = not paints[shape].fill[3] and runs_backwards(s, closed[c])
            fits.append(fit_contour(s, closed[c], backwards, tolerances[c], prices[c], system))
            closed[c] &= len(fits[c]) > 1
            starts[c + 1] = starts[c] + len(fits[c])
    vertices = np.empty((starts[contours], 3))
    for c in range(contours):
        v, top = fits[c], 0
        for k in range(len(v) if closed[c] else 0):
            top = k if _rank(v, k) < _rank(v, top) else top
        for k in range(len(v)):
            for axis in range(3):
                vertices[starts[c] + k, axis] = v[(top + k) % len(v), axis]
    return vertices, starts, closed
