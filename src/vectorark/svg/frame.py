"""Fit a drawing's ink into the frame."""

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, PADDING, Drawing
from vectorark.svg.geometry.bounds import Box, extent, ink_boxes, union


def to_frame(box: Box) -> Array:
    """The similarity that centres `box` in the frame, with its longer side between the paddings."""
    scale = (FRAME - 2 * PADDING) / extent(box)
    return affine.scaling(scale, (FRAME - scale * (box[0] + box[2])) / 2, (FRAME - scale * (box[1] + box[3])) / 2)


def framed(drawing: Drawing) -> Drawing:
    return drawing.transformed(to_frame(union(ink_boxes(drawing.geometry, drawing.paints))))
