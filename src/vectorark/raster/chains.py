"""The `cracks` tracer: follow the cracks between regions from junction to junction, and smooth their staircases.

Each boundary is walked once, so the work grows with the length of the boundaries and not with the number of regions.
"""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.staircase import put_chain

RIGHT, DOWN, LEFT, UP = range(4)  # a corner between pixels has a bit for each crack that leaves it
JUNCTION = 16  # the bit of a corner where chains end: three or four cracks meet, or one reaches the picture's edge


def trace_cracks(labels: Array) -> Array:
    """The boundaries as short lines (x0, y0, x1, y1), in pixels. The picture's own edge is not one of them."""
    corners = _corners(labels)
    return _follow(corners.ravel(), np.flatnonzero(corners.view(np.bool_)), corners.shape[1])


@kernel
def _corners(labels: Array) -> Array:
    """(height + 1, width + 1) bits, for the corner above and to the left of each pixel."""
    height, width = labels.shape
    corners = np.zeros((height + 1, width + 1), np.uint8)
    for y in range(height + 1):
        above, below, row = labels[max(y - 1, 0)], labels[min(y, height - 1)], corners[y]
        down, up = (y < height) << DOWN, (y > 0) << UP
        for x in range(width - 1):
            a, b, c, d = above[x], above[x + 1], below[x], below[x + 1]
            row[x + 1] = (b != d) << RIGHT | (c != d) * down | (a != c) << LEFT | (a != b) * up
        row[0], row[width] = (above[0] != below[0]) << RIGHT, (above[-1] != below[-1]) << LEFT
    return corners


@kernel
def _follow(corners: Array, places: Array, stride: int) -> Array:
    """Chains that have ends first. What is left after them is closed loops, each met first at its top left corner."""
    ends = 0
    for place in places:
        bits = corners[place]
        degree = (bits & 1) + (bits >> 1 & 1) + (bits >> 2 & 1) + (bits >> 3 & 1)
        corners[place] |= JUNCTION * (degree != 2)
        ends += degree
    lines, runs, points = np.empty((ends, 4)), np.empty((ends, 3), np.int64), np.empty((ends + 2, 3))
    count = 0
    for closed in (False, True):
        for start in places:
            while corners[start] & ~JUNCTION and (closed or corners[start] & JUNCTION):
                chain = runs[: _walk(corners, start, stride, runs)]
                count = put_chain(lines, count, chain, start % stride, start // stride, closed, points)
    return lines[:count]


@inner
def _walk(corners: Array, start: int, stride: int, runs: Array) -> int:
    """Use up one chain's cracks. Its straight runs go into `runs` as (dx, dy, length); returns how many."""
    at, count, heading = start, 0, -1
    while True:
        turn = 0
        while not corners[at] >> turn & 1:
            turn += 1
        if turn != heading:
            runs[count, 0], runs[count, 1] = (turn == RIGHT) - (turn == LEFT), (turn == DOWN) - (turn == UP)
            runs[count, 2], heading, count = 0, turn, count + 1
        runs[count - 1, 2] += 1
        corners[at] ^= 1 << turn
        at += runs[count - 1, 0] + runs[count - 1, 1] * stride
        corners[at] ^= 1 << (turn ^ 2)
        if at == start or corners[at] & JUNCTION:
            return count
