"""Curves as polylines."""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.cubic import chords_needed, point_at


def flatten(geometry: Geometry, tolerance: float) -> tuple[Array, Array]:
    """Points (n, 2) within `tolerance` of the curves, and where each contour starts in them.

    A closed contour repeats its first point.
    """
    return polylines(geometry.segments, geometry.contour_starts, tolerance)


@kernel
def polylines(segments: Array, contour_starts: Array, tolerance: float) -> tuple[Array, Array]:
    contours = len(contour_starts) - 1
    total = contours
    for i in range(contour_starts[0], contour_starts[contours]):
        total += chords_needed(segments, i, tolerance)
    points, starts, n = np.empty((total, 2)), np.empty(contours + 1, np.int64), 0
    for contour in range(contours):
        starts[contour] = n
        points[n, 0], points[n, 1] = point_at(segments, contour_starts[contour], 0.0)
        n += 1
        for i in range(contour_starts[contour], contour_starts[contour + 1]):
            chords = chords_needed(segments, i, tolerance)
            for step in range(1, chords + 1):
                points[n, 0], points[n, 1] = point_at(segments, i, step / chords)
                n += 1
    starts[contours] = n
    return points, starts
