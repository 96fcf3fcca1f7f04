"""The basic shapes, as path data."""

import re
from collections.abc import Mapping

from vectorark.svg.read.context import Context
from vectorark.svg.read.lengths import NUMBER
from vectorark.svg.read.limits import MAX_SEGMENTS

SHAPES = frozenset(("path", "rect", "circle", "ellipse", "line", "polyline", "polygon"))
MARKED = frozenset(("path", "line", "polyline", "polygon"))
_PAIRS = re.compile(rf"(?:(?:[\s,]*+(?>{NUMBER})){{2}}){{0,{MAX_SEGMENTS + 2}}}+")


def path_data(tag: str, attributes: Mapping[str, str], context: Context) -> str:
    def length(name: str) -> float:
        return context.length(attributes, name)

    if tag == "path":
        return attributes.get("d", "")
    if tag == "line":
        return f"M{length('x1')} {length('y1')} {length('x2')} {length('y2')}"
    if tag in ("polyline", "polygon"):
        return _polygon(attributes.get("points", ""), closed=tag == "polygon")
    rx, ry = (length("r"), length("r")) if tag == "circle" else _radii(attributes, context)
    if tag == "rect":
        return rectangle_data(length("x"), length("y"), length("width"), length("height"), rx, ry)
    return ellipse_data(length("cx"), length("cy"), rx, ry)


def ellipse_data(x: float, y: float, rx: float, ry: float) -> str:
    if min(rx, ry) <= 0:
        return ""
    arc = f"A{rx} {ry} 0 0 1"
    return f"M{x + rx} {y}{arc} {x} {y + ry}{arc} {x - rx} {y}{arc} {x} {y - ry}{arc} {x + rx} {y}Z"


def _polygon(points: str, closed: bool) -> str:
    """A list with an odd count of numbers loses its last one, and still closes."""
    pairs = _PAIRS.match(points)
    return f"M{pairs[0]}{'Z' * closed}" if pairs else ""


def _radii(attributes: Mapping[str, str], context: Context) -> tuple[float, float]:
    """A radius that is missing, `auto` or negative takes the other's value."""
    given = [
        context.measure(length, name)
        for name in ("rx", "ry")
        if (length := context.quantity(attributes, name)) and length.number >= 0
    ]
    return (given[0], given[-1]) if given else (0, 0)


def rectangle_data(x: float, y: float, width: float, height: float, rx: float = 0, ry: float = 0) -> str:
    if min(width, height) <= 0:
        return ""
    right, bottom, rx, ry = x + width, y + height, min(rx, width / 2), min(ry, height / 2)
    if min(rx, ry) <= 0:
        return f"M{x} {y}H{right}V{bottom}H{x}Z"
    arc = f"A{rx} {ry} 0 0 1"
    return (
        f"M{x + rx} {y}H{right - rx}{arc} {right} {y + ry}V{bottom - ry}{arc} {right - rx} {bottom}"
        f"H{x + rx}{arc} {x} {bottom - ry}V{y + ry}{arc} {x + rx} {y}Z"
    )
