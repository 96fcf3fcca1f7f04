"""The fill and the stroke of one shape, as layers on the page."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import CAPS, JOINS, SQUARE, Geometry
from vectorark.svg.geometry.bounds import curve_box, extent
from vectorark.svg.geometry.flatten import flatten
from vectorark.svg.geometry.regions import is_empty, stroke_outline
from vectorark.svg.layers import Layer, Pen, faded
from vectorark.svg.read.colours import Colour
from vectorark.svg.read.context import Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.gradients import GRADIENTS, mean_colour
from vectorark.svg.read.lengths import parse_number
from vectorark.svg.read.properties import Server
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.transforms import spell_matrix
from vectorark.svg.write import path_data_of

STAND_IN: Colour = (0, 0, 0, 0.5)  # translucent, so that it hides nothing
EVEN_ENOUGH = 1.002  # the greatest ratio of stretches under which a stroke stays a centre line


def paint_shape(reading: Reading, element: Element, geometry: Geometry, context: Context) -> dict[str, list[Layer]]:
    """The layers under "fill" and under "stroke". They are one layer where paint order and the pen allow it."""
    style, matrix = context.style, context.matrix
    placed = geometry if matrix is affine.IDENTITY else geometry.transformed(matrix)
    fill, fill_blocker = _colour(reading, element, "fill", geometry, context)
    stroke, stroke_blocker = _colour(reading, element, "stroke", geometry, context)
    evenodd = style["fill-rule"] == "evenodd"
    fills = [Layer(placed, fill, None, evenodd, fill_blocker)] if fill else []
    if not stroke or (width := context.measure(style["stroke-width"])) <= 0:
        return {"fill": fills, "stroke": []}

    if element.get("vector-effect") == "non-scaling-stroke":
        in_pixels = affine.compose(affine.scaling(reading.pixels_per_unit), matrix)
        geometry, matrix = geometry.transformed(in_pixels), affine.scaling(1 / reading.pixels_per_unit)
        # resvg is shown an ordinary stroke on a path that is in pixels already.
        stand_in = {"d": path_data_of(geometry, 6)[0], "transform": spell_matrix(affine.inverse(in_pixels))}
        reading.redraw(element, context, "stroke", [stand_in])
    pen = Pen(
        stroke,
        width,
        CAPS.index(style["stroke-linecap"]),
        JOINS.index(style["stroke-linejoin"]),
        style["stroke-miterlimit"],
    )
    dashes = _dashes(reading, element, geometry, context) if style["stroke-dasharray"] else ()
    least, most = affine.stretches(matrix)
    if dashes or most > least * EVEN_ENOUGH or (pen.cap == SQUARE and _has_dot(geometry, width)):
        outline = stroke_outline(geometry, *pen[1:], *dashes).transformed(matrix)
        strokes = [] if is_empty(outline) else [Layer(outline.geometry, stroke, None, False, stroke_blocker)]
        return {"fill": fills, "stroke": strokes}

    pen = pen._replace(width=width * affine.scale_of(matrix))
    order = style["paint-order"]
    if order.index("stroke") == order.index("fill") + 1 and not (fill_blocker or stroke_blocker):
        return {"fill": [], "stroke": [Layer(placed, fill, pen, evenodd)]}
    return {"fill": fills, "stroke": [Layer(placed, None, pen, False, stroke_blocker)]}


def _colour(
    reading: Reading, element: Element, part: str, geometry: Geometry, context: Context
) -> tuple[Colour | None, Rejected | None]:
    paint, blocker = context.style[part], None
    if paint in ("context-fill", "context-stroke"):
        paint = context.style[paint]
    if isinstance(paint, Server):
        paint, blocker = _served(reading, element, part, paint, geometry, context)
    if paint == "currentColor":
        paint = context.style["color"]
    if not isinstance(paint, tuple):
        return None, None
    colour = faded(paint, context.style[f"{part}-opacity"])
    return colour if colour[3] >= 0.5 / 255 else None, blocker


def _served(
    reading: Reading, element: Element, part: str, paint: Server, geometry: Geometry, context: Context
) -> tuple[Any, Rejected | None]:
    server = reading.document.find(paint.reference)
    if server is not None and server.tag in GRADIENTS:
        reading.suspect(Reason.GRADIENT, f"the gradient {paint.reference[:80]} is not close to one colour")
        colour = mean_colour(reading.document, server, curve_box(geometry), context)
        if colour is None:
            reading.respell(element, {part: "none"})
        return colour, None
    if server is not None and server.tag in ("pattern", "hatch"):
        return STAND_IN, Rejected(Reason.PATTERN, f"a shape is painted with the pattern {paint.reference[:80]}")
    return paint.fallback, None


def context_paints(style: Mapping[str, Any]) -> dict[str, Any]:
    """What `context-fill` and `context-stroke` mean inside a marker or a `use` of an element with this style."""
    paints = {f"context-{part}": style[part] for part in ("fill", "stroke")}
    named = {"currentColor": style["color"], **{name: style[name] for name in paints}}
    return {name: named.get(paint, paint) for name, paint in paints.items()}


def _dashes(reading: Reading, element: Element, geometry: Geometry, context: Context) -> tuple:
    """The pattern and its offset, or nothing for a stroke without gaps."""
    pattern = [context.measure(dash) for dash in context.style["stroke-dasharray"]]
    pattern *= 1 + len(pattern) % 2
    if not sum(pattern[1::2]):
        if sum(pattern):  # resvg would still cut it up, past any limit
            reading.respell(element, {"stroke-dasharray": "none"})
        return ()
    points, starts = flatten(geometry, extent(curve_box(geometry)) / 1e5 or 1)
    length = float(np.delete(np.hypot(*np.diff(points, axis=0).T), starts[1:-1] - 1).sum())
    offset, nominal = context.measure(context.style["stroke-dashoffset"]), parse_number(element.get("pathLength", ""))
    if length and nominal and nominal > 0:
        pattern, offset = [dash * length / nominal for dash in pattern], offset * length / nominal
        reading.respell(element, {"stroke-dasharray": " ".join(map(repr, pattern)), "stroke-dashoffset": repr(offset)})
    reading.dashes.spend(length / sum(pattern) * len(pattern) / 2)
    if offset or pattern[0] < length:
        return pattern, offset
    if geometry.closed.any():  # resvg would leave the join at the start open
        reading.respell(element, {"stroke-dasharray": "none"})
    return ()


def _has_dot(geometry: Geometry, width: float) -> bool:
    """Whether a contour is too short to say which way its square cap faces."""
    corners = geometry.segments.reshape(-1, 2)
    starts = geometry.contour_starts[:-1] * 4
    sizes = np.maximum.reduceat(corners, starts) - np.minimum.reduceat(corners, starts)
    return bool((sizes.max(axis=1) < width / 10).any())
