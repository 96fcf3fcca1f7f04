"""Which fills, strokes and contours make a difference to the picture, judged on a grid of samples over the ink.

Each fill and each stroke is a layer. A layer is needed where it changes a sample's colour and
no opaque layer lies above. It is needed too under the seam of two that only abut, or the page would show through there.
"""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg import affine
from vectorark.svg.drawing import Drawing, Geometry
from vectorark.svg.geometry.bounds import Box, ink_boxes, union
from vectorark.svg.geometry.edges import paint_edges
from vectorark.svg.geometry.scan import SUBPIXELS, spans

SAMPLES = 1024  # along the side of a square of the same area
_LONGEST = 8  # times that, along the longer side
_FLATNESS = 0.1  # samples
_THINNEST = 4  # SUBPIXELS; an edge that is drawn there and back leaves less


class _Grid(NamedTuple):
    """Each array has a border of one sample. Layers are counted from 1, so that 0 is none."""

    top: Array  # the highest opaque layer on each sample
    sealed: Array  # the highest that has the four samples around it too
    marks: Array  # scratch: the last region that was marked on it
    colours: Array  # 1 + the RGB that is painted so far, or 0 where that is clear, a blend or not known


def seen(drawing: Drawing, page: Box) -> tuple[Array, Array]:
    """Whether each shape's fill and stroke show, as (shapes, 2), and whether each contour is needed for that."""
    geometry = drawing.geometry
    ink = union(ink_boxes(geometry, drawing.paints))
    (left, top), (right, bottom) = np.maximum(ink[:2], page[:2]), np.minimum(ink[2:], page[2:])
    if right <= left or bottom <= top:
        return np.zeros((geometry.shapes, 2), bool), np.zeros(len(geometry.closed), bool)
    scale = SAMPLES / max(math.sqrt((right - left) * (bottom - top)), max(right - left, bottom - top) / _LONGEST)
    drawing = drawing.transformed(affine.scaling(scale, -left * scale, -top * scale))
    size = (max(1, round((bottom - top) * scale)) + 2, max(1, round((right - left) * scale)) + 2)
    grid = _Grid(*(np.zeros(size, np.int32) for _ in _Grid._fields))
    alone = drawing.geometry._replace(shape_starts=np.arange(len(geometry.closed) + 1))
    paints_alone = np.repeat(drawing.paints, np.diff(geometry.shape_starts))
    _cover(drawing.geometry, drawing.paints, grid)
    return _judge(drawing.geometry, drawing.paints, alone, paints_alone, grid)


@inner
def _columns(runs: Array, i: int) -> tuple[int, int]:
    """The samples whose centres a run holds."""
    return (runs[i, 1] + SUBPIXELS // 2) // SUBPIXELS + 1, (runs[i, 2] + SUBPIXELS // 2) // SUBPIXELS + 1


@inner
def _fill(samples: Array, runs: Array, value: int) -> None:
    for i in range(len(runs)):
        first, last = _columns(runs, i)
        for x in range(first, last):
            samples[runs[i, 0] + 1, x] = value


@inner
def _is_inner(marks: Array, y: int, x: int, mark: int) -> bool:
    return marks[y - 1, x] == mark and marks[y + 1, x] == mark and marks[y, x - 1] == mark and marks[y, x + 1] == mark


@kernel
def _region(geometry: Geometry, shape: int, paints: Array, stroke: bool, grid: _Grid) -> tuple[Array, bool]:
    """The runs of a fill or stroke, and whether it is a sliver on the page that lies between the rows of samples."""
    rows, columns = grid.top.shape[0] - 2, grid.top.shape[1] - 2
    edges = paint_edges(geometry, shape, paints, stroke, _FLATNESS)
    runs = spans(edges, False, 1.0, 1.0, columns, rows)
    area, left, top, right, bottom = 0.0, np.inf, np.inf, -np.inf, -np.inf
    for e in range(len(edges)):
        x, y = edges[e, 0], edges[e, 1]
        area += (x + edges[e, 2]) * (edges[e, 3] - y) / 2
        left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
    return runs, len(runs) == 0 and abs(area) > 0.01 and left < columns and top < rows and right > 0 and bottom > 0


@kernel
def _cover(geometry: Geometry, paints: Array, grid: _Grid) -> None:
    top, sealed = grid.top, grid.sealed
    for layer in range(1, 2 * len(paints) + 1):
        shape, stroke = (layer - 1) // 2, layer % 2 == 0
        if (paints[shape].stroke[3] if stroke else paints[shape].fill[3]) == 255:
            runs, _ = _region(geometry, shape, paints, stroke, grid)
            _fill(top, runs, layer)
            for i in range(len(runs)):
                y, (first, last) = runs[i, 0] + 1, _columns(runs, i)
                for x in range(first, last):
                    if _is_inner(top, y, x, layer):
                        sealed[y, x] = layer


@kernel
def _shows(runs: Array, layer: int, colour: int, mark: int, grid: _Grid) -> bool:
    """Under what lies above `layer`. `mark` is a number not used before.

    A run too thin to hold a sample is judged by the nearest one.
    """
    top, sealed, marks, colours = grid
    for i in range(len(runs)):
        y, (first, last) = runs[i, 0] + 1, _columns(runs, i)
        if first == last and runs[i, 2] - runs[i, 1] >= _THINNEST:
            first = runs[i, 1] // SUBPIXELS + 1
            last = first + 1
        for x in range(first, last):
            if top[y, x] <= layer and colours[y, x] != colour:
                return True
    _fill(marks, runs, mark)
    for i in range(len(runs)):
        y, (first, last) = runs[i, 0] + 1, _columns(runs, i)
        for x in range(first, last):
            if sealed[y, x] <= layer and colours[y, x] != colour and _is_inner(marks, y, x, mark):
                return True
    return False


@kernel
def _judge(geometry: Geometry, paints: Array, alone: Geometry, paints_alone: Array, grid: _Grid) -> tuple[Array, Array]:
    """Back to front. A contour can go if painting all that it encloses would change nothing.

    A stroke does not hide its own fill: some renderers leave a hole in a stroke that is wider than its circle.
    """
    shown, needed, mark = np.zeros((len(paints), 2), np.bool_), np.zeros(len(paints_alone), np.bool_), 0
    for layer in range(1, 2 * len(paints) + 1):
        shape, stroke = (layer - 1) // 2, layer % 2 == 0
        rgba = paints[shape].stroke if stroke else paints[shape].fill
        if rgba[3] == 0:
            continue
        colour, mark = 1 + rgba[0] + rgba[1] * 2**8 + rgba[2] * 2**16, mark + 1
        runs, sliver = _region(geometry, shape, paints, stroke, grid)
        first, last = geometry.shape_starts[shape], geometry.shape_starts[shape + 1]
        if not (sliver or _shows(runs, 2 * shape + 2, colour, mark, grid)):
            continue
        shown[shape, int(stroke)], needed[first] = True, needed[first] or last - first == 1
        for contour in range(first, last):
            if not needed[contour]:
                own, sliver = _region(alone, contour, paints_alone, stroke, grid)
                mark += 1
                # The colour under a stroke may be this contour's own fill, so it does not count.
                needed[contour] = sliver or _shows(own, 2 * shape + 2, -1 if stroke else colour, mark, grid)
        _fill(grid.colours, runs, colour if rgba[3] == 255 else 0)
        for contour in range(first, last):
            if not needed[contour]:  # what covers it must not be dropped for having its colour
                _fill(grid.colours, _region(alone, contour, paints_alone, stroke, grid)[0], 0)
    return shown, needed
