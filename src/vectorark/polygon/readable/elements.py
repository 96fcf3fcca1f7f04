"""Choose the element for one shape: a basic shape where it is one, and otherwise a path."""

from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.readable.markup import Element, basic_shape, oval_data, path_data, straight_shape
from vectorark.polygon.readable.pieces import CORNER, LINE, Pen, Pieces, fewest_pieces
from vectorark.polygon.readable.shapes import Loop, Oval, Rectangle, round_shape, sharp_rectangle
from vectorark.polygon.readable.trail import Precision, follow
from vectorark.svg.drawing import ROUND, Geometry


class _Contour(NamedTuple):
    pieces: Pieces
    closed: bool
    shape: Oval | Rectangle | None = None
    clockwise: bool = True

    def data(self, step: float) -> str:
        if isinstance(self.shape, Oval) and not self.shape.degrees:
            return oval_data(self.shape, self.clockwise)
        return path_data(self.pieces, self.closed, step)


def element_of(shape: Geometry, paint: Array, precision: Precision) -> Element:
    """The shape and its stroke's width are in the page's units."""
    parts = zip(np.split(shape.segments, shape.contour_starts[1:-1]), shape.closed.tolist(), strict=True)
    contours = [_contour(segments, closed, paint, precision) for segments, closed in parts]
    if len(contours) == 1:
        pieces, closed, basic, _ = contours[0]
        if basic:
            return basic_shape(basic)
        if (pieces.kinds[1:] == LINE).all():
            return straight_shape(pieces.ends, closed)
    has_ends = not all(contour.closed for contour in contours)
    return Element("path", {"d": "".join(contour.data(precision.step) for contour in contours)}, has_ends, True)


def _contour(segments: Array, closed: bool, paint: Array, precision: Precision) -> _Contour:
    half = float(paint["width"]) / 2 if paint["stroke"][3] else 0.0
    if not closed and not half:  # a fill closes it anyway
        segments, closed = np.concatenate([segments, segments[[-1, -1, 0, 0], [3, 3, 0, 0]][None]]), True
    trail = follow(segments, closed, precision)
    pen = Pen(half * (paint["cap"] != ROUND), half * (paint["join"] != ROUND))
    loop = Loop.through(trail.points[: len(trail.points) // 2 + (len(trail.points) == 1)]) if closed else None
    if loop and loop.perimeter and not half:  # a dot or a hairline must not stray by its own width
        quarter_width = abs(loop.area) / loop.perimeter / 2
        precision = precision._replace(tolerance=min(precision.tolerance, max(quarter_width, precision.step)))
    pieces = fewest_pieces(trail, closed, pen, precision)
    moves = np.append(True, pieces.ends[1:] != pieces.ends[:-1])
    if moves.sum() == 1:  # a dot, which its caps may show
        return _Contour(Pieces(*(column[[0, 0]] for column in pieces)), False)
    pieces = Pieces(*(column[moves] for column in pieces))
    if loop is None:
        return _Contour(pieces, False)
    mitred = pen.join and np.abs(np.angle(trail.leaving * trail.arriving.conj())).max() > CORNER
    shape = sharp_rectangle(pieces, precision) or (None if mitred else round_shape(loop, pieces, precision))
    return _Contour(pieces, True, shape, loop.area > 0)
