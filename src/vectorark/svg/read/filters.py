"""The filters that keep flat shapes flat, which Illustrator and cairo put in their masks.

The result is exact for opaque layers. The render check decides about the rest.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from vectorark.svg.geometry.regions import Region, is_empty
from vectorark.svg.layers import Layer, faded
from vectorark.svg.read.colours import Colour
from vectorark.svg.read.context import Context, own_property
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import parse_quantities

IDLE_FILTER = re.compile(
    r"((blur|grayscale|hue-rotate|invert|sepia)\(0(px|deg|%)?\)\s*|(brightness|contrast|opacity|saturate)\((1|100%)\)\s*)+"
)
_MAX_PRIMITIVES = 4


def run_filter(filter_: Element, source: list[Layer], area: Region, context: Context) -> list[Layer] | None:
    """None if it takes more than recolouring, flooding and stacking."""
    if len(filter_) > _MAX_PRIMITIVES or is_empty(area):
        return None
    results, last = {"SourceGraphic": source}, source
    for primitive in filter_:
        first, second = (results.get(primitive.get(name, ""), last) for name in ("in", "in2"))
        style = context.styled_in_place(primitive).style
        values = [number for number, _ in parse_quantities(primitive.get("values", "")) or ()]
        if primitive.tag == "feFlood":
            colour, opacity = (own_property(primitive.attrib, name) for name in ("flood-color", "flood-opacity"))
            colour = faded(style["color"] if colour == "currentColor" else colour, opacity)
            last = [Layer(area.geometry, colour)] if colour[3] else []
        elif primitive.tag == "feBlend" and primitive.get("mode", "normal") == "normal" and first is not second:
            last = second + first
        elif primitive.tag == "feColorMatrix" and len(values) == 20 and not values[19]:
            last = [_recoloured(layer, values, style["color-interpolation-filters"] != "srgb") for layer in first]
        else:
            return None
        results[primitive.get("result", "")] = results[""] = last
    return last


def _recoloured(layer: Layer, matrix: Sequence[float], linear: bool) -> Layer:
    pen = layer.pen and layer.pen._replace(colour=_product(matrix, layer.pen.colour, linear))
    return replace(layer, fill=layer.fill and _product(matrix, layer.fill, linear), pen=pen)


def _product(matrix: Sequence[float], colour: Colour, linear: bool) -> Colour:
    channels = [_to_linear(channel / 255) if linear else channel / 255 for channel in colour[:3]]
    vector = (*channels, colour[3], 1)
    rows = (sum(a * b for a, b in zip(matrix[row : row + 5], vector, strict=True)) for row in range(0, 20, 5))
    *channels, alpha = (min(max(value, 0.0), 1.0) for value in rows)
    red, green, blue = (round(255 * (_to_srgb(channel) if linear else channel)) for channel in channels)
    return red, green, blue, alpha


def _to_linear(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4


def _to_srgb(value: float) -> float:
    return value * 12.92 if value <= 0.0031308 else 1.055 * value ** (1 / 2.4) - 0.055
