"""Shapes, pieces and paint as the text of SVG attributes. What SVG assumes anyway is left out."""

import math
from typing import NamedTuple

from vectorark.kernels import Array
from vectorark.polygon.readable.pieces import ARC, CUBIC, Pieces
from vectorark.polygon.readable.shapes import Oval, Rectangle
from vectorark.svg.drawing import BUTT, CAPS, JOINS, MITER

_MOST_DECIMALS = 9


class Element(NamedTuple):
    tag: str
    attributes: dict[str, str]
    has_ends: bool = False
    has_corners: bool = False


def number(value: float, decimals: int = _MOST_DECIMALS) -> str:
    text = f"{value:.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if decimals else text
    return "0" if text == "-0" else text


def basic_shape(shape: Oval | Rectangle) -> Element:
    if isinstance(shape, Rectangle):
        centre, corner, sides = shape.corner + shape.sides / 2, shape.corner, shape.sides
        values = _numbers(x=corner.real, y=corner.imag, width=sides.real, height=sides.imag, rx=shape.radius)
        element = Element("rect", values, has_corners=not shape.radius)
    else:
        centre, rx, ry = shape.centre, shape.radii.real, shape.radii.imag
        if rx == ry:
            return Element("circle", _numbers(cx=centre.real, cy=centre.imag, r=rx))
        element = Element("ellipse", _numbers(cx=centre.real, cy=centre.imag, rx=rx, ry=ry))
    if shape.degrees:
        element.attributes["transform"] = f"rotate({number(shape.degrees)} {_point(centre)})"
    return element


def straight_shape(ends: Array, closed: bool) -> Element:
    points = ends.tolist()
    if len(points) == 2 and not closed:
        a, b = points
        return Element("line", _numbers(x1=a.real, y1=a.imag, x2=b.real, y2=b.imag), has_ends=True)
    listed = " ".join(_point(point, ",") for point in (points[:-1] if closed else points))
    return Element("polygon" if closed else "polyline", {"points": listed}, not closed, has_corners=True)


def path_data(pieces: Pieces, closed: bool, step: float) -> str:
    kinds, ends, bulges, handles = (column.tolist() for column in pieces)
    commands = [f"M{_point(ends[0])}"]
    for n in range(1, len(ends)):
        start, end = ends[n - 1], ends[n]
        if kinds[n] == CUBIC:
            commands.append(f"C{_point(handles[n][0])} {_point(handles[n][1])} {_point(end)}")
        elif kinds[n] == ARC and bulges[n]:
            commands.append(f"A{_arc(abs(end - start) / 2, bulges[n], step)} {_point(end)}")
        elif not closed or n + 1 < len(ends):
            commands.append(_line(start, end))
    return "".join(commands) + "Z" * closed


def oval_data(oval: Oval, clockwise: bool) -> str:
    """An upright oval as two halves. Their ends are on the grid, so each is exactly half."""
    left, right = (_point(oval.centre + side * oval.radii.real) for side in (-1, 1))
    arc = f"A{_point(oval.radii)} 0 0 {clockwise:d}"
    return f"M{left}{arc} {right}{arc} {left}Z"


def painted(element: Element, paint: Array, decimals: int) -> str:
    """The whole element. The stroke's width is in the page's units."""
    attributes, fill, stroke = dict(element.attributes), paint["fill"].tolist(), paint["stroke"].tolist()
    if element.tag != "line":
        attributes |= _colour("fill", fill) if fill[3] else {"fill": "none"}
    if stroke[3]:
        width = float(paint["width"])
        attributes |= _colour("stroke", stroke)
        attributes["stroke-width"] = number(width, max(decimals, 1 - math.floor(math.log10(width))))
        attributes["stroke-linecap"] = CAPS[paint["cap"] if element.has_ends else BUTT]
        attributes["stroke-linejoin"] = JOINS[paint["join"] if element.has_corners else MITER]
        if element.has_corners and paint["join"] == MITER:
            attributes["stroke-miterlimit"] = number(float(paint["miter_limit"]), 3)
    listed = "".join(f' {name}="{value}"' for name, value in attributes.items() if _ASSUMED.get(name) != value)
    return f"<{element.tag}{listed}/>"


_ASSUMED = {
    **dict.fromkeys(("x", "y", "cx", "cy", "x1", "y1", "x2", "y2", "rx"), "0"),
    **dict.fromkeys(("fill-opacity", "stroke-opacity", "stroke-width"), "1"),
    "fill": "#000",
    "stroke-linecap": CAPS[BUTT],
    "stroke-linejoin": JOINS[MITER],
    "stroke-miterlimit": "4",
}


def _numbers(**values: float) -> dict[str, str]:
    return {name: number(value) for name, value in values.items()}


def _point(point: complex, between: str = " ") -> str:
    return f"{number(point.real)}{between}{number(point.imag)}"


def _line(start: complex, end: complex) -> str:
    if start.imag == end.imag:
        return f"H{number(end.real)}"
    return f"V{number(end.imag)}" if start.real == end.real else f"L{_point(end)}"


def _arc(half_chord: float, bulge: float, step: float) -> str:
    """The radii and flags. The radius gets the digits that keep the arc's middle in place: most near a half circle.

    A radius that is too short for its chord is stretched by the renderer, and gives exactly a half circle.
    """
    large, height = abs(bulge) > math.pi / 2, half_chord * math.tan(abs(bulge) / 2)
    for decimals in range(_MOST_DECIMALS + 1):
        radius = round(half_chord / math.sin(abs(bulge)), decimals)
        centre = math.sqrt(max(radius**2 - half_chord**2, 0))
        drawn = max(radius, half_chord) + (centre if large else -centre)
        if radius > max(half_chord - step, 0) and abs(drawn - height) <= step / 4:
            break
    return f"{number(radius)} {number(radius)} 0 {large:d} {bulge < 0:d}"


def _colour(name: str, rgba: list[int]) -> dict[str, str]:
    digits = bytes(rgba[:3]).hex()
    opacity = next(value for places in (1, 2, 3) if abs((value := round(rgba[3] / 255, places)) * 255 - rgba[3]) < 0.51)
    return {name: f"#{digits[::2] if digits[::2] == digits[1::2] else digits}", f"{name}-opacity": number(opacity)}
