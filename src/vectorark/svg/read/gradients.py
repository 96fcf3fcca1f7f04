"""A gradient's mean colour over a shape. The render check decides whether that is close enough."""

import numpy as np

from vectorark.svg import affine
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.colours import Colour
from vectorark.svg.read.context import Context, own_property
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.lengths import parse_number
from vectorark.svg.read.limits import MAX_DEPTH
from vectorark.svg.read.transforms import parse_transform

GRADIENTS = ("linearGradient", "radialGradient")
_GRID = (np.arange(8) + 0.5) / 8


def mean_colour(document: Document, gradient: Element, box: Box, context: Context) -> Colour | None:
    """None if the gradient paints nothing."""
    chain = [gradient]
    while len(chain) < MAX_DEPTH and (template := document.find(chain[-1].get("href"))) not in (None, *chain):
        chain.append(template)
    stops: list[Element] = next(filter(None, (link.findall("stop") for link in chain)), [])
    attributes = {name: value for link in reversed(chain) for name, value in link.items()}
    in_box = attributes.get("gradientUnits") != "userSpaceOnUse"
    if not stops or (in_box and (box[0] == box[2] or box[1] == box[3])):
        return None
    offsets = np.maximum.accumulate([min(max(parse_number(stop.get("offset", "0")) or 0, 0), 1) for stop in stops])
    colours = np.array([_stop_colour(stop, context) for stop in stops])
    if in_box:
        box, context = (0, 0, 1, 1), context._replace(viewport=(1, 1))
    positions = _positions(gradient.tag, attributes, box, context)
    red, green, blue, alpha = (np.interp(positions, offsets, channel).mean() for channel in colours.T)
    return round(red), round(green), round(blue), float(alpha)


def _stop_colour(stop: Element, context: Context) -> Colour:
    colour = own_property(stop.attrib, "stop-color")
    red, green, blue, alpha = context.styled_in_place(stop).style["color"] if colour == "currentColor" else colour
    return red, green, blue, alpha * own_property(stop.attrib, "stop-opacity")


def _positions(tag: str, attributes: dict[str, str], box: Box, context: Context) -> np.ndarray:
    """Where a grid of points in the box falls along the gradient."""
    matrix = parse_transform(attributes.get("gradientTransform", ""))
    a, b, c, d, e, f = affine.entries(
        affine.inverse(matrix) if matrix is not None and affine.scale_of(matrix) else affine.IDENTITY
    )
    u, v = np.meshgrid(box[0] + _GRID * (box[2] - box[0]), box[1] + _GRID * (box[3] - box[1]))
    x, y = a * u + c * v + e, b * u + d * v + f
    if tag == "radialGradient":
        cx, cy, reach = (context.length(attributes, name, "50%") for name in ("cx", "cy", "r"))
        along = np.hypot(x - cx, y - cy)
    else:
        x1, y1, y2 = (context.length(attributes, name) for name in ("x1", "y1", "y2"))
        dx, dy = context.length(attributes, "x2", "100%") - x1, y2 - y1
        along, reach = (x - x1) * dx + (y - y1) * dy, dx * dx + dy * dy
    positions = along / reach if reach > 0 else np.ones(1)
    spread = attributes.get("spreadMethod")
    return positions % 1 if spread == "repeat" else 1 - abs(positions % 2 - 1) if spread == "reflect" else positions
