"""How much of each pixel a shape would cover, within its own box."""

import math
from typing import NamedTuple, cast

import numpy as np

from vectorark.kernels import Array
from vectorark.svg.drawing import FRAME, Geometry
from vectorark.svg.geometry.bounds import ink_boxes
from vectorark.svg.geometry.rasterise import paint_shapes

# Numba compiles a kernel anew for each plain constant that it is called with.
FILL, STROKE = cast(tuple[int, int], np.arange(2))
_LINES = 1024  # scan lines down the frame, at least


class Window(NamedTuple):
    """One shape in a box of a grid of pixels over the frame."""

    shape: Geometry  # measured from the box's corner
    left: int
    top: int
    width: int
    height: int
    size: int  # of the grid

    def cover(self, paint: Array, part: int) -> Array:
        """From 0 to 255. `paint` is an array of one record, whose colours do not matter."""
        paint = paint.copy()
        paint["fill"], paint["stroke"] = part == FILL and 255, part == STROKE and 255
        lines = min(max(_LINES // self.size, 4), 16)
        return paint_shapes(self.shape, paint, self.size / FRAME, self.width, self.height, lines)[..., 3].copy()


class Mask(NamedTuple):
    left: int
    top: int
    fill: Array
    stroke: Array


def window_on(shape: Geometry, box: Array, size: int) -> Window:
    """The pixels that meet `box`, which is (left, top, right, bottom) in frame units. There is at least one."""
    x0, y0, x1, y1 = (min(max(side * size / FRAME, 0), size - 1) for side in box.tolist())
    left, top = math.floor(x0), math.floor(y0)
    moved = shape._replace(segments=shape.segments - (left * FRAME / size, top * FRAME / size))
    return Window(moved, left, top, math.floor(x1) + 1 - left, math.floor(y1) + 1 - top, size)


def mask_of(shape: Geometry, paint: Array, size: int) -> Mask:
    """The shape's fill, and its stroke if `paint`, an array of one record, has one."""
    window = window_on(shape, ink_boxes(shape, paint)[0], size)
    fill = window.cover(paint, FILL)
    stroke = window.cover(paint, STROKE) if paint["stroke"][0, 3] else np.zeros_like(fill)
    return Mask(window.left, window.top, fill, stroke)
