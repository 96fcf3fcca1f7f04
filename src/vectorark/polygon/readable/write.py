"""Write painted rounded polygons as an SVG that is easy to edit. docs/vectorize.md describes the result."""

import math
import re

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.readable.elements import element_of
from vectorark.polygon.readable.markup import painted
from vectorark.polygon.readable.mend import mended, with_contours
from vectorark.polygon.readable.order import neighbourly_order
from vectorark.polygon.readable.seen import seen
from vectorark.polygon.readable.trail import Precision
from vectorark.polygon.rounded import to_geometry
from vectorark.svg import affine
from vectorark.svg.drawing import Drawing, Page
from vectorark.svg.geometry.bounds import ink_boxes
from vectorark.svg.write import write_paths

_STEPS_IN_TOLERANCE = 3


def write_readable(polygons: Polygons, paints: Array, page: Page, tolerance: float, note: str | None = None) -> str:
    """Points sampled along each outline stay within `tolerance` frame units of it. The note becomes a comment."""
    if not tolerance > 0:
        raise ValueError(f"the tolerance must be above 0, not {tolerance}")
    opening, closing = write_paths([], paints[:0], page).splitlines()
    comment = [f"<!-- {_commentable(note)} -->"] if note else []
    return "\n".join([opening, *comment, *_elements(polygons, paints, page, float(tolerance)), closing, ""])


def _elements(polygons: Polygons, paints: Array, page: Page, tolerance: float) -> list[str]:
    x, y, width, height = page.view_box
    box, unit = (x, y, x + width, y + height), affine.scale_of(page.from_frame)
    polygons, paints = _without_empty_shapes(*mended(polygons, paints, tolerance))
    if len(paints):
        shown, needed = seen(_on_page(polygons, paints, page), box)
        paints["fill"][~shown[:, 0]] = paints["stroke"][~shown[:, 1]] = 0
        polygons, paints = _without_empty_shapes(with_contours(polygons, needed), paints)
    if not len(paints):
        return []
    drawing = _on_page(polygons, paints, page)
    decimals = max(0, math.ceil(-math.log10(tolerance * unit / _STEPS_IN_TOLERANCE)))
    precision = Precision(tolerance * unit, 10.0**-decimals, unit)
    margin = precision.tolerance + width / page.size[0] / 2
    return [
        painted(element_of(drawing.geometry.shape(n), drawing.paints[n], precision), drawing.paints[n], decimals)
        for n in neighbourly_order(ink_boxes(drawing.geometry, drawing.paints), box, margin)
    ]


def _without_empty_shapes(polygons: Polygons, paints: Array) -> tuple[Polygons, Array]:
    starts = polygons.shape_starts
    return polygons._replace(shape_starts=np.unique(starts)), paints[np.diff(starts) > 0]


def _on_page(polygons: Polygons, paints: Array, page: Page) -> Drawing:
    return Drawing(to_geometry(polygons), paints, page).transformed(page.from_frame)


def _commentable(note: str) -> str:
    """One line of characters that XML allows, without the two hyphens that would end the comment."""
    return re.sub("-(?=-)", "- ", "".join(letter if letter.isprintable() else " " for letter in note))
