"""Trace every boundary between regions once.

VTracer's time grows with the area that it is shown, and tracing both sides of a boundary would draw it double. So the
regions are ranked by boundary length per area of bounding box, a boundary belongs to the side that ranks first, and
each region is traced alone in the box around the boundaries that it owns.
"""

import math

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.smooth import smoothed
from vectorark.raster.trace import trace_mask

REACH = 3  # pixels within which a line is matched to the neighbour that it runs along
MARGIN = REACH + 2  # around a box, so that its cut edges are out of reach


def trace_boundaries(labels: Array) -> Array:
    """The boundaries as short lines (x0, y0, x1, y1), in pixels. The picture's own edge is not one of them."""
    regions = int(labels.max()) + 1
    cracks = _cracks(labels)
    boxes, lengths = _owned(cracks, np.zeros(regions, np.int64))
    areas = (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
    ranks = np.argsort(np.argsort(-lengths / areas, kind="stable"))
    boxes, lengths = _owned(cracks, ranks)

    lines = [np.empty((0, 4))]
    for region in np.flatnonzero(lengths).tolist():
        left, top, right, bottom = np.maximum(boxes[region], 0).tolist()
        for polygon in trace_mask(labels[top:bottom, left:right] == region):
            lines.append(_owned_lines(smoothed(polygon + np.array((left, top))), labels, ranks, region))
    return np.concatenate(lines)


@kernel
def _cracks(labels: Array) -> Array:
    """(x, y, region, region) for each pixel whose left or upper neighbour is in another region."""
    height, width = labels.shape
    cracks, count = np.empty((2 * labels.size, 4), np.int32), 0
    for y in range(height):
        row, above = labels[y], labels[max(y - 1, 0)]
        left = row[0]
        for x in range(width):
            here = row[x]
            if (here ^ left) | (here ^ above[x]):
                for other in (left, above[x]):
                    cracks[count, 0], cracks[count, 1], cracks[count, 2], cracks[count, 3] = x, y, here, other
                    count += other != here
            left = here
    return cracks[:count]


@kernel
def _owned(cracks: Array, ranks: Array) -> tuple[Array, Array]:
    """The box (left, top, right, bottom) and the length of each region's own boundaries. Equal ranks share them."""
    boxes, lengths = np.zeros((len(ranks), 4), np.int64), np.zeros(len(ranks), np.int64)
    boxes[:, :2] = 1 << 20
    for crack in range(len(cracks)):
        for side in range(2):
            region = cracks[crack, 2 + side]
            if ranks[region] <= ranks[cracks[crack, 3 - side]]:
                lengths[region] += 1
                for axis in range(2):
                    boxes[region, axis] = min(boxes[region, axis], cracks[crack, axis] - MARGIN)
                    boxes[region, 2 + axis] = max(boxes[region, 2 + axis], cracks[crack, axis] + MARGIN)
    return boxes, lengths


@kernel
def _owned_lines(points: Array, labels: Array, ranks: Array, region: int) -> Array:
    """The lines of a polyline around `region` that run along a boundary which it owns."""
    lines, count = np.empty((len(points), 4)), 0
    for end in range(1, len(points)):
        x0, y0, x1, y1 = points[end - 1, 0], points[end - 1, 1], points[end, 0], points[end, 1]
        other = _neighbour(labels, region, (x0 + x1) / 2, (y0 + y1) / 2)
        lines[count, 0], lines[count, 1], lines[count, 2], lines[count, 3] = x0, y0, x1, y1
        count += other >= 0 and ranks[region] < ranks[other]
    return lines[:count]


@kernel
def _neighbour(labels: Array, region: int, x: float, y: float) -> int:
    """The other region nearest to (x, y); −1 if the picture's edge is nearer, or nothing is within reach."""
    height, width = labels.shape
    nearest, least = -1, np.inf
    for reach in (1, REACH):
        for row in range(math.floor(y) - reach, math.floor(y) + reach + 1):
            for column in range(math.floor(x) - reach, math.floor(x) + reach + 1):
                other = labels[row, column] if 0 <= row < height and 0 <= column < width else -1
                distance = (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2
                if other != region and distance < least:
                    nearest, least = other, distance
        if least < np.inf:
            break
    return nearest
