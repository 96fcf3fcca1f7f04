"""Boolean operations and stroke outlines.

Skia keeps curves as curves, but now and then fails or is wrong. Each result is therefore compared with its operands
on a grid, and one that differs is redone on polylines by Clipper, whose integer arithmetic is exact.
"""

from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pathops
import pyclipper

from vectorark.kernels import Array, kernel
from vectorark.svg import affine
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.bounds import Box, curve_box, extent
from vectorark.svg.geometry.cubic import contour_area, put_line
from vectorark.svg.geometry.edges import fill_edges
from vectorark.svg.geometry.flatten import flatten
from vectorark.svg.geometry.scan import SUBPIXELS, spans

WORKING_SIZE = 2048.0  # Skia's tolerances are absolute, and suit coordinates of about this size
GRID = 384
SKIA_SEGMENTS = 2000  # its time is quadratic beyond this
CLIPPER_STEPS = 64.0
_MOVE, _LINE, _QUAD, _CUBIC = (int(pathops.PathVerb[name]) for name in ("MOVE", "LINE", "QUAD", "CUBIC"))


class Region(NamedTuple):
    geometry: Geometry  # one shape
    evenodd: bool = False

    def transformed(self, matrix: Array) -> "Region":
        return Region(self.geometry.transformed(matrix), self.evenodd)


class Operation(NamedTuple):
    skia: pathops.PathOp
    clipper: int
    on_grid: Callable[[Array, Array], Array]


UNION = Operation(pathops.PathOp.UNION, pyclipper.CT_UNION, np.logical_or)
INTERSECTION = Operation(pathops.PathOp.INTERSECTION, pyclipper.CT_INTERSECTION, np.logical_and)
DIFFERENCE = Operation(pathops.PathOp.DIFFERENCE, pyclipper.CT_DIFFERENCE, np.greater)

NOTHING = Region(Geometry(np.empty((0, 4, 2)), np.zeros(1, np.int64), np.empty(0, bool), np.zeros(2, np.int64)))


def is_empty(region: Region) -> bool:
    return not len(region.geometry.closed)


def is_sliver(region: Region, thickness: float) -> bool:
    """Whether each contour is, on average, thinner than this."""
    segments, starts = region.geometry.segments, region.geometry.contour_starts.tolist()
    return all(
        abs(contour_area(segments, first, last)) <= thickness * np.ptp(segments[first:last], axis=(0, 1)).max()
        for first, last in pairwise(starts)
    )


def is_rectangle(region: Region) -> bool:
    """Whether the region is all of its bounding box."""
    left, top, right, bottom = curve_box(region.geometry)
    area = abs(contour_area(region.geometry.segments, 0, len(region.geometry.segments)))
    return len(region.geometry.closed) == 1 and abs(area - (right - left) * (bottom - top)) <= 1e-6 * area


def rectangle(box: Box) -> Region:
    left, top, right, bottom = box
    return _from_polygons([[(left, top), (right, top), (right, bottom), (left, bottom)]])


def untangle(region: Region, exact: bool = False) -> Region:
    """The same area, bounded by contours that do not cross. With `exact`, go straight to polylines."""
    return combine(region, NOTHING, UNION, exact)


def combine(a: Region, b: Region, operation: Operation, exact: bool = False) -> Region:
    boxes = [curve_box(region.geometry) for region in (a, b) if not is_empty(region)]
    if not boxes or (is_empty(a) and operation is not UNION):
        return NOTHING
    corners = np.array(boxes if operation is not DIFFERENCE else boxes[:1])
    low, high = (np.min, np.max) if operation is UNION else (np.max, np.min)
    box = (*low(corners[:, :2], axis=0), *high(corners[:, 2:], axis=0))
    if box[2] <= box[0] or box[3] <= box[1]:
        return NOTHING
    to_working = _to_working(box)
    a, b = a.transformed(to_working), b.transformed(to_working)
    result = (None if exact else _by_skia(a, b, operation)) or _by_clipper(a, b, operation)
    return result.transformed(affine.inverse(to_working))


def stroke_outline(
    geometry: Geometry,
    width: float,
    cap: int,
    join: int,
    miter_limit: float,
    dashes: Sequence[float] = (),
    offset: float = 0,
) -> Region:
    """The area that a pen covers. Its contours may overlap."""
    left, top, right, bottom = curve_box(geometry)
    to_working = _to_working((left - width, top - width, right + width, bottom + width))
    scale = affine.scale_of(to_working)
    path = _to_skia(Region(geometry.transformed(to_working)))
    pattern = [dash * scale for dash in dashes] or None
    path.stroke(width * scale, pathops.LineCap(cap), pathops.LineJoin(join), miter_limit, pattern, offset * scale)
    path.convertConicsToQuads(0.05)
    return _from_skia(path).transformed(affine.inverse(to_working))


def _to_working(box: Box) -> Array:
    scale = WORKING_SIZE / extent(box)
    return affine.scaling(scale, -box[0] * scale, -box[1] * scale)


def _by_skia(a: Region, b: Region, operation: Operation) -> Region | None:
    if len(a.geometry.segments) + len(b.geometry.segments) > SKIA_SEGMENTS:
        return None
    try:
        path = pathops.op(_to_skia(a), _to_skia(b), operation.skia, fix_winding=False, keep_starting_points=False)
    except pathops.PathOpsError:
        return None
    result = _from_skia(path)
    if not is_empty(result) and max(abs(side - WORKING_SIZE / 2) for side in path.bounds) > WORKING_SIZE / 2 + 1:
        return None  # the right result lies within the grid
    expected = operation.on_grid(_sampled(*a), _sampled(*b))
    # A few samples lie so near a boundary that they fall either way.
    allowed = 1 + np.count_nonzero(expected[1:] != expected[:-1]) / 100
    return result if np.count_nonzero(_sampled(*result) != expected) <= allowed else None


def _by_clipper(a: Region, b: Region, operation: Operation) -> Region:
    clipper, filled = pyclipper.Pyclipper(), False
    for region, role in (a, pyclipper.PT_SUBJECT), (b, pyclipper.PT_CLIP):
        points, starts = flatten(region.geometry, 0.05)
        steps = np.rint(np.clip(points * CLIPPER_STEPS, -1e17, 1e17)).astype(np.int64)
        try:
            filled |= clipper.AddPaths([polygon.tolist() for polygon in np.split(steps, starts[1:-1])], role)
        except pyclipper.ClipperException:  # no contour has an area
            continue
    if not filled:
        return NOTHING
    rules = (pyclipper.PFT_EVENODD if region.evenodd else pyclipper.PFT_NONZERO for region in (a, b))
    polygons = clipper.Execute(operation.clipper, *rules)
    return _from_polygons([np.array(polygon) / CLIPPER_STEPS for polygon in polygons])


@kernel
def _sampled(geometry: Geometry, evenodd: bool) -> Array:
    inside, scale = np.zeros((GRID, GRID), np.bool_), GRID / WORKING_SIZE / 1.0003  # off the round coordinates
    runs = spans(fill_edges(geometry, 0, 0.02), evenodd, scale, scale, GRID, GRID)
    for i in range(len(runs)):
        for x in range((runs[i, 1] + SUBPIXELS // 2) >> 8, (runs[i, 2] + SUBPIXELS // 2) >> 8):
            inside[runs[i, 0], x] = True
    return inside


def _to_skia(region: Region) -> pathops.Path:
    path = pathops.Path(fillType=pathops.FillType.EVEN_ODD if region.evenodd else pathops.FillType.WINDING)
    segments, starts = region.geometry.segments.tolist(), region.geometry.contour_starts.tolist()
    for first, last, closed in zip(starts, starts[1:], region.geometry.closed.tolist(), strict=False):
        path.moveTo(*segments[first][0])
        for a, b, c, d in segments[first:last]:
            if a == b and c == d:
                path.lineTo(*d)
            else:
                path.cubicTo(*b, *c, *d)
        if closed:
            path.close()
    return path


def _from_skia(path: pathops.Path) -> Region:
    points = np.fromiter(chain.from_iterable(path.points), float).reshape(-1, 2)
    segments, starts = _closed_cubics(np.fromiter(path.verbs, np.int64), points)
    return _region(segments, starts, path.fillType == pathops.FillType.EVEN_ODD)


@kernel
def _closed_cubics(verbs: Array, p: Array) -> tuple[Array, Array]:
    """Skia's path as segments, and where its contours start. Each is closed, and one that is only a move is dropped."""
    s, starts = np.empty((len(verbs) + 1, 4, 2)), np.zeros(len(verbs) + 1, np.int64)
    n, contours, i = 0, 0, -1  # the pen is at point i
    for step in range(len(verbs) + 1):
        verb = verbs[step] if step < len(verbs) else _MOVE
        if verb == _MOVE:
            first = starts[contours]
            if n > first:
                if s[first, 0, 0] != p[i, 0] or s[first, 0, 1] != p[i, 1]:
                    n = put_line(s, n, p[i, 0], p[i, 1], s[first, 0, 0], s[first, 0, 1])
                contours += 1
                starts[contours] = n
            i += 1
        elif verb == _LINE:
            n, i = put_line(s, n, p[i, 0], p[i, 1], p[i + 1, 0], p[i + 1, 1]), i + 1
        elif verb == _QUAD:
            for axis in range(2):
                a, b, c = p[i, axis], p[i + 1, axis], p[i + 2, axis]
                s[n, 0, axis], s[n, 1, axis], s[n, 2, axis], s[n, 3, axis] = a, (2 * b + a) / 3, (2 * b + c) / 3, c
            n, i = n + 1, i + 2
        elif verb == _CUBIC:
            for k in range(4):
                s[n, k, 0], s[n, k, 1] = p[i + k, 0], p[i + k, 1]
            n, i = n + 1, i + 3
    return s[:n], starts[: contours + 1]


def _from_polygons(polygons: Sequence) -> Region:
    corners = [np.array(polygon, float) for polygon in polygons]
    sides = [np.stack([a, a, b, b], axis=1) for a in corners for b in [np.roll(a, -1, axis=0)]]
    return _region(np.concatenate([NOTHING.geometry.segments, *sides]), np.cumsum([0, *map(len, sides)]), False)


def _region(segments: Array, starts: Array, evenodd: bool) -> Region:
    contours = len(starts) - 1
    return (
        Region(Geometry(segments, starts, np.ones(contours, bool), np.array([0, contours])), evenodd)
        if contours
        else NOTHING
    )
