"""Exact bounding boxes, as (left, top, right, bottom)."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import PAINT, Geometry
from vectorark.svg.geometry.cubic import coordinate_at, is_line, turning_points
from vectorark.svg.geometry.edges import stroke_edges

Box = tuple[float, float, float, float]


def curve_box(geometry: Geometry) -> Box:
    """The box of the curves alone."""
    return union(ink_boxes(geometry, np.zeros(geometry.shapes, PAINT)))


def union(boxes: Array) -> Box:
    left, top, right, bottom = zip(*boxes.tolist(), strict=True)
    return min(left), min(top), max(right), max(bottom)


def extent(box: Box) -> float:
    return max(box[2] - box[0], box[3] - box[1])


def overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


@inner
def _include(boxes: Array, shape: int, axis: int, value: float, margin: float) -> None:
    boxes[shape, axis] = min(boxes[shape, axis], value - margin)
    boxes[shape, axis + 2] = max(boxes[shape, axis + 2], value + margin)


@kernel
def ink_boxes(geometry: Geometry, paints: Array) -> Array:
    """Each shape's box, stroke included.

    A stroke reaches furthest at a cap, at a join, or half its width past a turning point of the curve.
    """
    s, boxes = geometry.segments, np.empty((len(paints), 4))
    for shape in range(len(paints)):
        boxes[shape, 0], boxes[shape, 1], boxes[shape, 2], boxes[shape, 3] = np.inf, np.inf, -np.inf, -np.inf
        half = paints[shape].width / 2 if paints[shape].stroke[3] else 0.0
        first, last = geometry.shape_starts[shape], geometry.shape_starts[shape + 1]
        for i in range(geometry.contour_starts[first], geometry.contour_starts[last]):
            for axis in range(2):
                _include(boxes, shape, axis, s[i, 0, axis], 0.0)
                _include(boxes, shape, axis, s[i, 3, axis], 0.0)
                if not is_line(s, i):
                    for t in turning_points(s, i, axis):
                        if 1e-6 < t < 1 - 1e-6:
                            _include(boxes, shape, axis, coordinate_at(s, i, axis, t), half)
        if half:
            size = half + max(boxes[shape, 2] - boxes[shape, 0], boxes[shape, 3] - boxes[shape, 1])
            edges = stroke_edges(geometry, shape, paints, size / 500)
            for e in range(len(edges)):
                for axis in range(2):
                    _include(boxes, shape, axis, edges[e, axis], 0.0)
    return boxes
