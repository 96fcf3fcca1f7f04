"""Cut edges with horizontal lines: the basis of painting, of visibility and of winding."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel

SUBPIXELS = 256
X_SHIFT = 24


@inner
def _sort(keys: Array, first: int, last: int) -> None:
    """Shell sort, which on the usual handful of crossings is an insertion sort."""
    gap = 1
    while gap * 9 < last - first:
        gap = 3 * gap + 1
    while gap > 0:
        for i in range(first + gap, last):
            key, j = keys[i], i
            while j - gap >= first and keys[j - gap] > key:
                keys[j] = keys[j - gap]
                j -= gap
            keys[j] = key
        gap //= 3


@inner
def _row_below(y: float, rows: int) -> int:
    return math.ceil(min(max(y - 0.5, 0.0), rows))


@kernel
def crossings(edges: Array, x_scale: float, y_scale: float, columns: int, rows: int) -> tuple[Array, Array]:
    """Where the edges cross each line y · y_scale = row + ½, left to right.

    Row r has keys[starts[r]:starts[r + 1]]. A key packs x · x_scale in SUBPIXELS (above X_SHIFT, kept within the
    columns), the edge's contour, and in its last bit whether the edge goes up.
    """
    starts = np.zeros(rows + 2, np.int64)
    for e in range(len(edges)):
        a, b = _row_below(edges[e, 1] * y_scale, rows), _row_below(edges[e, 3] * y_scale, rows)
        for row in range(min(a, b), max(a, b)):
            starts[row + 2] += 1
    for row in range(rows):
        starts[row + 2] += starts[row + 1]
    keys = np.empty(starts[rows + 1], np.int64)
    for e in range(len(edges)):
        y0, y1 = edges[e, 1] * y_scale, edges[e, 3] * y_scale
        a, b = _row_below(y0, rows), _row_below(y1, rows)
        if a == b:
            continue
        x0, slope = edges[e, 0] * x_scale, (edges[e, 2] - edges[e, 0]) * x_scale / (y1 - y0)
        tag = int(edges[e, 4]) * 2 + (y1 < y0)
        for row in range(min(a, b), max(a, b)):
            x = min(max(x0 + (row + 0.5 - y0) * slope, 0.0), columns)
            keys[starts[row + 1]] = int(x * SUBPIXELS + 0.5) << X_SHIFT | tag
            starts[row + 1] += 1
    for row in range(rows):
        if starts[row + 1] > starts[row]:
            _sort(keys, starts[row], starts[row + 1])
    return starts, keys


@inner
def is_inside(winding: int, evenodd: bool) -> bool:
    return winding & 1 != 0 if evenodd else winding != 0


@kernel
def spans(edges: Array, evenodd: bool, x_scale: float, y_scale: float, columns: int, rows: int) -> Array:
    """The covered runs as rows of (row, left, right), top to bottom, with x in SUBPIXELS."""
    starts, keys = crossings(edges, x_scale, y_scale, columns, rows)
    runs, n = np.empty((len(keys) // 2, 3), np.int64), 0
    for row in range(rows):
        winding, left = 0, 0
        for i in range(starts[row], starts[row + 1]):
            x = keys[i] >> X_SHIFT
            if not is_inside(winding, evenodd):
                left = x
            winding += (keys[i] & 1) * 2 - 1
            if not is_inside(winding, evenodd) and x > left:
                runs[n, 0], runs[n, 1], runs[n, 2] = row, left, x
                n += 1
    return runs[:n]
