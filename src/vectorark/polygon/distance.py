"""The Hausdorff distance between a contour and its fit."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.cubic import norm
from vectorark.svg.geometry.flatten import polylines

FLATNESS = 0.003
MARGIN = 2 * FLATNESS  # what flattening both curves can hide
PROBE_SPACING = 1.0


@inner
def _squared_distance(x: float, y: float, line: Array, j: int) -> float:
    """To the chord from point j to the next."""
    ex, ey, px, py = line[j + 1, 0] - line[j, 0], line[j + 1, 1] - line[j, 1], x - line[j, 0], y - line[j, 1]
    t = min(max((px * ex + py * ey) / (ex * ex + ey * ey + 1e-30), 0.0), 1.0)
    return (px - t * ex) ** 2 + (py - t * ey) ** 2


@inner
def _farthest(a: Array, b: Array, worst: float) -> float:
    """The squared distance from polyline a to polyline b, if above `worst`.

    The search for each point spreads out from the last match and stops at the first chord within the worst distance
    so far, which on two curves that run together is the next one.
    """
    chords, match = len(b) - 1, 0
    for i in range(len(a) - 1):
        ex, ey = a[i + 1, 0] - a[i, 0], a[i + 1, 1] - a[i, 1]
        probes = int(norm(ex, ey) / PROBE_SPACING) + 1
        for probe in range(0 if i == 0 else 1, probes + 1):
            x, y = a[i, 0] + ex * probe / probes, a[i, 1] + ey * probe / probes
            nearest, start = np.inf, match
            for step in range(chords):
                j = start + (step + 1) // 2 if step & 1 else start - step // 2
                j += chords if j < 0 else -chords if j >= chords else 0
                squared = _squared_distance(x, y, b, j)
                if squared < nearest:
                    nearest, match = squared, j
                    if squared <= worst:
                        break
            worst = max(worst, nearest)
    return worst


@kernel
def contour_distances(source: Geometry, fitted: Geometry, sources: Array, floors: Array) -> Array:
    """An upper bound on each source contour's distance from its fit; `sources` names it for each fitted contour.

    A distance below the contour's floor is given as the floor, which saves most of the search.
    """
    a, a_starts = polylines(source.segments, source.contour_starts, FLATNESS)
    b, b_starts = polylines(fitted.segments, fitted.contour_starts, FLATNESS)
    distances = np.empty(len(sources))
    for contour in range(len(sources)):
        c = sources[contour]
        drawn, fit = a[a_starts[c] : a_starts[c + 1]], b[b_starts[contour] : b_starts[contour + 1]]
        distances[c] = math.sqrt(_farthest(drawn, fit, _farthest(fit, drawn, floors[c] ** 2))) + MARGIN
    return distances
