"""Give every shape a fill, a stroke or both, whichever reproduces the picture best. The paint order is kept."""

import numpy as np

from vectorark.kernels import Array
from vectorark.recover.fills import Masks, fill_colours
from vectorark.recover.layers import Layer, ink_box, overlays, white_page
from vectorark.recover.strokes import Stroke, probe_stroke
from vectorark.svg.drawing import CAPS, JOINS, PAINT, Drawing, Geometry
from vectorark.svg.geometry.rasterise import rasterise

STROKE_GAIN = 0.0002  # the MSE that a stroke must save to be added to a fill
_TIE = 1e-6  # MSE


def recover_paints(geometry: Geometry, picture: Array) -> Array:
    """One PAINT record a shape. `picture` is square uint8 RGB: the 128 frame, on white.

    Paints are opaque, and caps and joins are round.
    """
    size = len(picture)
    shapes = [geometry.shape(index) for index in range(geometry.shapes)]
    strokes = [probe_stroke(shape, picture) for shape in shapes]
    paints = np.array(list(map(_candidates, shapes, strokes)), PAINT)
    masks = [_masks(shape, paint, size) for shape, paint in zip(shapes, paints, strict=True)]
    lines = [stroke.centred or not shape.closed.all() for shape, stroke in zip(shapes, strokes, strict=True)]
    paints["fill"][:, :3] = fill_colours(masks, lines, picture)
    # Shapes are settled from the bottom up. Until its turn, a shape is taken for a bare line or a bare fill.
    guesses = [_without(paint, "fill" if line else "stroke") for paint, line in zip(paints, lines, strict=True)]
    page = white_page(size)
    for index, above in enumerate(overlays(map(_layer, masks[::-1], guesses[::-1]), size)):
        box = above.box
        paints[index] = _best_paint(masks[index], paints[index], page[box], above, picture)
        page[box] = _layer(masks[index], paints[index]).over(page[box])
    return paints


def _candidates(shape: Geometry, stroke: Stroke) -> tuple[object, ...]:
    """A fill of unknown colour, and a stroke if one was seen or if a contour is open: fills alone are closed."""
    stroked = stroke.distinct or not shape.closed.all()
    edge = ((*stroke.colour, 255), stroke.width) if stroked else ((0, 0, 0, 0), 0.0)
    return (0, 0, 0, 255), *edge, CAPS.index("round"), JOINS.index("round"), 4.0


def _without(paint: Array, part: str) -> Array:
    paint = paint.copy()
    paint[part] = 0
    return paint


def _masks(shape: Geometry, paint: Array, size: int) -> Masks:
    fill, stroke = (rasterise(Drawing(shape, _without(paint, part)[None]), size)[..., 3] for part in ("stroke", "fill"))
    box = ink_box(fill | stroke)
    return Masks(box, fill[box].copy(), stroke[box].copy())


def _layer(masks: Masks, paint: Array) -> Layer:
    fill, stroke = (paint[part] / np.float32(255) for part in ("fill", "stroke"))
    fill_weight = masks.fill * fill[3] * (1 - masks.stroke * (stroke[3] / 255))
    return Layer(masks.box, fill_weight[..., None] * fill + masks.stroke[..., None] * stroke)


def _best_paint(masks: Masks, both: Array, backdrop: Array, above: Layer, picture: Array) -> Array:
    """A tie goes to the stroke alone, which hides the least: line art keeps its empty insides."""
    if not both["stroke"][3]:
        return both
    options = _without(both, "fill"), _without(both, "stroke"), both
    pictures = (above.over(_layer(masks, paint).over(backdrop)) for paint in options)
    stroke, fill, together = (np.square(p - picture[masks.box]).sum() / (picture.size * 255**2) for p in pictures)
    if fill - together < STROKE_GAIN and fill < stroke - _TIE:
        return options[1]
    return both if together < stroke - _TIE else options[0]
