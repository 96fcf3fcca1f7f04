"""Walk round every region along the cracks between pixels, and place each crack's edge from the anti-aliasing."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel

X, Y, SIDE, OTHER = range(4)  # the columns of a crack: its pixel, which side of that it is, and the region beyond
UP, RIGHT, DOWN, LEFT = range(4)
OFF_PAGE = -1
REACH = 0.45  # the furthest that an edge is moved from its crack; a hairline keeps some width


class Loops(NamedTuple):
    cracks: Array  # (cracks, 4) int32, clockwise round a region and anticlockwise round its holes
    starts: Array  # (loops + 1,)
    regions: Array  # (loops,)
    areas: Array  # (loops,) enclosed pixels; negative for a hole


@inner
def _outward(side: int) -> tuple[int, int]:
    return (side == RIGHT) - (side == LEFT), (side == DOWN) - (side == UP)


@inner
def label_at(labels: Array, x: int, y: int) -> int:
    return labels[y, x] if 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1] else OFF_PAGE


@kernel
def find_loops(labels: Array) -> Loops:
    """A region holds together across a corner, as a slanted hairline must."""
    height, width = labels.shape
    total = 2 * (height + width)
    for y in range(height):
        for x in range(width):
            total += 2 * (x > 0 and labels[y, x] != labels[y, x - 1]) + 2 * (y > 0 and labels[y, x] != labels[y - 1, x])
    cracks, seen = np.empty((total, 4), np.int32), np.zeros((height, width), np.bool_)
    starts, regions, areas = np.zeros(total // 4 + 1, np.int64), np.empty(total // 4, np.int64), np.zeros(total // 4)
    n = loops = 0
    for top in range(height):
        for left in range(width):
            region = labels[top, left]
            if (top and labels[top - 1, left] == region) or seen[top, left]:
                continue
            x, y, side = left, top, UP
            while not (side == UP and seen[y, x]):
                nx, ny = _outward(side)
                seen[y, x] |= side == UP
                cracks[n, X], cracks[n, Y], cracks[n, SIDE] = x, y, side
                cracks[n, OTHER] = label_at(labels, x + nx, y + ny)
                areas[loops] += nx * (x + (nx > 0))
                n += 1
                if label_at(labels, x - ny + nx, y + nx + ny) == region:
                    x, y, side = x - ny + nx, y + nx + ny, (side + 3) % 4
                elif label_at(labels, x - ny, y + nx) == region:
                    x, y = x - ny, y + nx
                else:
                    side = (side + 1) % 4
            regions[loops], starts[loops + 1] = region, n
            loops += 1
    return Loops(cracks[:n], starts[: loops + 1], regions[:loops], areas[:loops])


@inner
def _share(pixel: Array, own: Array, other: Array, metric: Array) -> tuple[float, float]:
    """How much of a pixel is of the own colour, as a blend of the two; and their squared distance."""
    along = span = 1e-9
    for a in range(4):
        for b in range(4):
            weight = metric[a, b] * (own[b] - other[b])
            along, span = along + (pixel[a] - other[a]) * weight, span + (own[a] - other[a]) * weight
    return min(max(along / span, 0.0), 1.0), span


@inner
def _steepest(rgba: Array, x: int, y: int, metric: Array) -> float:
    """The greatest difference between a pixel and the eight around it. It is small where a gradient has been cut."""
    most = 0.0
    for row in range(max(y - 1, 0), min(y + 2, rgba.shape[0])):
        for column in range(max(x - 1, 0), min(x + 2, rgba.shape[1])):
            square = 0.0
            for a in range(4):
                for b in range(4):
                    change = float(rgba[row, column, a]) - rgba[y, x, a], float(rgba[row, column, b]) - rgba[y, x, b]
                    square += metric[a, b] * change[0] * change[1]
            most = max(most, square)
    return math.sqrt(most)


@kernel
def edge_points(cracks: Array, own: Array, colours: Array, rgba: Array, metric: Array) -> Array:
    """(x, y, contrast) for each crack. The last of `colours` is the page's.

    The edge lies where the two pixels' shares add up to. Across a soft or glancing edge it lies where they pass a half.
    """
    points = np.empty((len(cracks), 3))
    for i in range(len(cracks)):
        x, y, other = cracks[i, X], cracks[i, Y], cracks[i, OTHER]
        nx, ny = _outward(cracks[i, SIDE])
        inside, span = _share(rgba[y, x], own, colours[other], metric)
        outside = _share(rgba[y + ny, x + nx], own, colours[other], metric)[0] if other != OFF_PAGE else 0.0
        offset = (inside + outside - 1) / min(max(2 * (inside - outside), 0.4), 1.0)
        offset = 0.5 + min(max(offset, -REACH), REACH)
        points[i, 0], points[i, 1] = x + 0.5 + nx * offset, y + 0.5 + ny * offset
        points[i, 2] = 255.0
        if other != OFF_PAGE:
            points[i, 2] = min(math.sqrt(span), 2 * _steepest(rgba, x, y, metric))
    return points


@kernel
def lowest_within(cracks: Array, labels: Array, region: int, cover: Array) -> int:
    """The least `cover` among the pixels of a hole."""
    lowest = 1 << 30
    for i in range(len(cracks)):
        x, y = cracks[i, X] + 1, cracks[i, Y]
        while cracks[i, SIDE] == RIGHT and labels[y, x] != region:
            lowest, x = min(lowest, cover[y, x]), x + 1
    return lowest
