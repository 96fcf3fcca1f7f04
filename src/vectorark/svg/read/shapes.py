"""The basic shapes, as path data."""

import re
from collections.abc import Mapping

from vectorark.svg.read.context import Context
from vectorark.svg.read.lengths import NUMBER, parse_length

SHAPES = frozenset(("path", "rect", "circle", "ellipse", "line", "polyline", "polygon"))
_POINTS = re.compile(r"[0-9eE+.,\s-]*")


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
    if min(rx, ry) <= 0:
        return ""
    x, y, arc = length("cx"), length("cy"), f"A{rx} {ry} 0 0 1"
    return f"M{x + rx} {y}{arc} {x} {y + ry}{arc} {x - rx} {y}{arc} {x} {y - ry}{arc} {x + rx} {y}Z"


def _polygon(points: str, closed: bool) -> str:
    """A list with an odd count of numbers loses its last one, and still closes."""
    numbers = re.findall(NUMBER, _POINTS.findall(points)[0])
    return f"M{' '.join(numbers[: len(numbers) // 2 * 2])}{'Z' * closed}"


def _radii(attributes: Mapping[str, str], context: Context) -> tuple[float, float]:
    """A radius that is missing, `auto` or negative takes the other's value."""
    given = [
        context.measure(length, name)
        for name in ("rx", "ry")
        if (length := parse_length(attributes.get(name, ""))) and length.number >= 0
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
