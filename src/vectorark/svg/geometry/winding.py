"""Wind a fill's contours so that the nonzero and even-odd rules agree: outer ones clockwise, holes the other way."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import FRAME, Geometry
from vectorark.svg.geometry.cubic import contour_area, copy_cubic, hull_length, put_line
from vectorark.svg.geometry.edges import fill_edges
from vectorark.svg.geometry.scan import SUBPIXELS, X_SHIFT, crossings, is_inside

DROP, KEEP, REVERSE = 0, 1, -1
LINES_PER_UNIT = 6.0
SPECK = 0.01  # square units: an area that no one can see
NEGLIGIBLE = 0.04  # as much of a shape may be wound wrongly: artists leave tiny loops at joins


@kernel
def _vote(starts: Array, keys: Array, evenodd: bool, contours: int) -> Array:
    """Count each contour's crossings by what they ask of it, in the columns DROP, KEEP and REVERSE."""
    votes = np.zeros((contours, 3), np.int64)
    winding = 0
    for i in range(starts[-1]):
        up = (keys[i] & 1) * 2 - 1
        entering = int(is_inside(winding + up, evenodd)) - int(is_inside(winding, evenodd))
        votes[(keys[i] & ((1 << X_SHIFT) - 1)) >> 1, entering * up] += 1
        winding += up
    return votes


@inner
def _wrong_length(keys: Array, evenodd: bool, verdicts: Array) -> float:
    """How much of the scan lines, in columns, is not wound once inside the fill and not at all outside it."""
    before, after, wrong = 0, 0, 0
    for i in range(len(keys) - 1):
        up = (keys[i] & 1) * 2 - 1
        before += up
        after += up * verdicts[(keys[i] & ((1 << X_SHIFT) - 1)) >> 1]
        if after != int(is_inside(before, evenodd)):
            wrong += (keys[i + 1] >> X_SHIFT) - (keys[i] >> X_SHIFT)
    return wrong / SUBPIXELS


@kernel
def judge(geometry: Geometry, paints: Array, evenodd: Array) -> tuple[Array, Array]:
    """A verdict for each contour in the frame, and the shapes that no verdicts can mend, as when contours cross."""
    verdicts, tangled = np.ones(len(geometry.closed), np.int64), np.zeros(len(paints), np.bool_)
    for shape in range(len(paints)):
        if not paints[shape].fill[3]:
            continue
        first, last = geometry.shape_starts[shape], geometry.shape_starts[shape + 1]
        edges, rows = fill_edges(geometry, shape, 0.02), int(FRAME * LINES_PER_UNIT)
        starts, keys = crossings(edges, 4.0, LINES_PER_UNIT, int(4 * FRAME), rows)
        votes, stroked = _vote(starts, keys, evenodd[shape], last - first), paints[shape].stroke[3] != 0
        for c in range(first, last):
            area = contour_area(geometry.segments, geometry.contour_starts[c], geometry.contour_starts[c + 1])
            drop, keep, reverse = votes[c - first, DROP], votes[c - first, KEEP], votes[c - first, REVERSE]
            if abs(area) < SPECK:
                verdicts[c] = KEEP if stroked else DROP
            elif last - first == 1:
                verdicts[c] = KEEP if area > 0 else REVERSE
            elif max(keep, reverse) > drop:
                verdicts[c] = KEEP if keep >= reverse else REVERSE
            else:
                verdicts[c] = DROP
                tangled[shape] |= stroked or drop == 0  # a stroke needs the contour; no line met it
        tangled[shape] |= _wrong_length(keys, evenodd[shape], verdicts[first:last]) / 4 / LINES_PER_UNIT > NEGLIGIBLE
    return verdicts, tangled


@kernel
def apply_verdicts(geometry: Geometry, paints: Array, verdicts: Array) -> tuple[Array, Array, Array, Array]:
    """The geometry with its contours kept, reversed or dropped. A shape with no stroke has them closed too."""
    s, contours = geometry.segments, len(verdicts)
    out, starts = np.empty((len(s) + contours, 4, 2)), np.zeros(contours + 1, np.int64)
    closed, shape_starts = np.empty(contours, np.bool_), np.zeros(len(paints) + 1, np.int64)
    n, kept = 0, 0
    for shape in range(len(paints)):
        for c in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            first, last = geometry.contour_starts[c], geometry.contour_starts[c + 1]
            is_dot = last - first == 1 and hull_length(s, first) == 0
            if verdicts[c] == DROP or (is_dot and not paints[shape].cap):
                continue
            for k in range(last - first):
                n = copy_cubic(s, first + k if verdicts[c] == KEEP else last - 1 - k, out, n, verdicts[c] == REVERSE)
            closed[kept] = geometry.closed[c] or not paints[shape].stroke[3]
            x0, y0, x1, y1 = out[starts[kept], 0, 0], out[starts[kept], 0, 1], out[n - 1, 3, 0], out[n - 1, 3, 1]
            if closed[kept] and (x0 != x1 or y0 != y1):
                n = put_line(out, n, x1, y1, x0, y0)
            kept += 1
            starts[kept] = n
        shape_starts[shape + 1] = kept
    return out[:n], starts[: kept + 1], closed[:kept], shape_starts
