"""What the pixels say about a drawing: how far each edge should move, and how each colour should change.

Moving an edge outwards by δ adds δ·(its colour − the colour beyond) to the picture along it, spread by the blur. The
residual, blurred once more and read on the edge, therefore gives δ by least squares.
"""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.edges import paint_edges
from vectorark.svg.geometry.scan import SUBPIXELS, spans

FINE = 3  # samples of ownership across a pixel; odd, so that one is at its centre
PROBE = 0.45  # pixels beyond an edge, where its neighbour is looked up
HALF_TRUST = 400.0  # the squared contrast of an edge that counts half


class Evidence(NamedTuple):
    """Coats are numbered from 1, in paint order: each shape's fill, then its stroke. 0 is the clear page."""

    owners: Array  # the top coat at each of FINE × FINE samples a pixel
    coats: Array  # (coats + 1, 4): their colours, as planes
    pull: Array  # the residual, blurred and weighted by trust
    response: Array  # (4,): what `pull` reads on an edge of unit contrast that is off by a pixel


@kernel
def owners_of(geometry: Geometry, paints: Array, width: int, height: int) -> Array:
    owners = np.zeros((height * FINE, width * FINE), np.int32)
    for coat in range(2 * len(paints)):
        shape, stroke = coat // 2, coat % 2 == 1
        if paints[shape].stroke[3] if stroke else paints[shape].fill[3]:
            edges = paint_edges(geometry, shape, paints, stroke, 0.1)
            runs = spans(edges, coat < 0, float(FINE), float(FINE), width * FINE, height * FINE)
            for i in range(len(runs)):
                owners[runs[i, 0], (runs[i, 1] + SUBPIXELS // 2) >> 8 : (runs[i, 2] + SUBPIXELS // 2) >> 8] = coat + 1
    return owners


@inner
def _owner(e: Evidence, x: float, y: float) -> int:
    """Beyond the page, nothing can be seen: it is as if covered."""
    if 0 <= y * FINE < e.owners.shape[0] and 0 <= x * FINE < e.owners.shape[1]:
        return e.owners[int(y * FINE), int(x * FINE)]
    return 1 << 30


@inner
def offset_at(e: Evidence, coat: int, x: float, y: float, nx: float, ny: float) -> tuple[float, float]:
    """How far the coat's edge at (x, y) should move along its outward normal n, and how sure that is, from 0 to 1."""
    beyond = _owner(e, x + nx * PROBE, y + ny * PROBE)
    if beyond >= coat or _owner(e, x - nx * PROBE, y - ny * PROBE) > coat:
        return 0.0, 0.0
    height, width = e.pull.shape[:2]
    x, y = min(max(x - 0.5, 0.0), width - 1.0), min(max(y - 0.5, 0.0), height - 1.0)
    left, top = math.floor(x), math.floor(y)
    right, bottom, u, v = min(left + 1, width - 1), min(top + 1, height - 1), x - left, y - top
    along = stiffness = 0.0
    for c in range(4):
        upper = e.pull[top, left, c] * (1 - u) + e.pull[top, right, c] * u
        lower = e.pull[bottom, left, c] * (1 - u) + e.pull[bottom, right, c] * u
        contrast = e.coats[coat, c] - e.coats[beyond, c]
        along, stiffness = along + contrast * (upper + (lower - upper) * v), stiffness + contrast**2 * e.response[c]
    sure = stiffness / (stiffness + HALF_TRUST * e.response[0])
    return along / (stiffness + 0.1 * HALF_TRUST * e.response[0]), sure


@kernel
def median_residuals(owners: Array, residual: Array, groups: Array, count: int) -> Array:
    """For each group of coats, the median of each channel of the residual over the pixels that it owns."""
    counts, totals = np.zeros((count, 4, 511), np.int32), np.zeros(count, np.int64)
    for y in range(residual.shape[0]):
        for x in range(residual.shape[1]):
            group = groups[owners[y * FINE + FINE // 2, x * FINE + FINE // 2]]
            totals[group] += 1
            for c in range(4):
                counts[group, c, min(max(int(residual[y, x, c] + 255.5), 0), 510)] += 1
    medians = np.zeros((count, 4))
    for group in range(count):
        for c in range(4 if totals[group] else 0):
            level, below = 0, counts[group, c, 0]
            while 2 * below < totals[group]:
                level += 1
                below += counts[group, c, level]
            medians[group, c] = level - 255
    return medians
