"""CSS's basic shapes as a `clip-path`: inset(), circle(), ellipse(), polygon() and path()."""

import re

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.geometry.regions import Region
from vectorark.svg.read.context import Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import parse_length
from vectorark.svg.read.pathdata import parse_path
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.shapes import MARKED, SHAPES, ellipse_data, rectangle_data
from vectorark.svg.read.transforms import spell_matrix

X, Y = "xy"
_SHAPE = re.compile(r"(\w+)\(\s*(?:(evenodd|nonzero)\s*,)?([^()]*)\)\s*(fill-box|view-box|)")


def clip_shape(reading: Reading, owner: Element, element: Element, context: Context) -> Region:
    value = owner.get("clip-path")
    try:
        if not (match := _SHAPE.fullmatch(value)):
            raise ValueError(value)
        left, top, right, bottom = _reference_box(reading, element, context, match[4])
        data = _path_data(match[1], match[3], context._replace(viewport=(right - left, bottom - top)))
    except ValueError:
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"the clip-path {value[:80]} is not evaluated") from None
    place, rule = affine.translation(left, top), match[2] or "nonzero"
    clip = etree.SubElement(etree.SubElement(reading.document.root, "defs"), "clipPath")
    etree.SubElement(clip, "path", {"d": data, "clip-rule": rule, "transform": spell_matrix(place)})
    reading.respell(owner, {"clip-path": f"url({reading.document.name(clip)})"})
    return Region(parse_path(data), rule == "evenodd").transformed(affine.compose(context.matrix, place))


def _reference_box(reading: Reading, element: Element, context: Context, name: str) -> Box:
    """By default the box takes in the stroke, which is known here only for a shape whose box it widens evenly."""
    if name == "view-box" or element.getparent() is None:
        return 0, 0, *context.viewport
    is_stroked = context.style["stroke"] != "none" or element.xpath("boolean(.//*[@stroke != 'none'] | .//use)")
    if name != "fill-box" and is_stroked and element.tag not in SHAPES - MARKED:
        raise ValueError(element.tag)
    return reading.object_box(element, context, stroked=name != "fill-box")


def _path_data(name: str, arguments: str, context: Context) -> str:
    """Raises ValueError for a form that is not read. Percentages are of the context's viewport."""

    def size(text: str, axis: str) -> float:
        if not (length := parse_length("50%" if text == "center" else text)):
            raise ValueError(text)
        return context.measure(length, axis)

    width, height = context.viewport
    if name == "path":
        return arguments.strip().strip("\"'")
    if name == "polygon":
        return f"M{' '.join(f'{size(x, X)} {size(y, Y)}' for x, y in map(str.split, arguments.split(',')))}Z"
    sizes, _, rest = (part.split() for part in arguments.partition("round" if name == "inset" else "at "))
    if name == "inset" and len(rest) <= 1:
        top, right, bottom, left = map(size, [*sizes, sizes[1]] if len(sizes) == 3 else (sizes * 4)[:4], (Y, X, Y, X))
        radii = (size(radius, axis) for radius in rest for axis in (X, Y))
        return rectangle_data(left, top, width - left - right, height - top - bottom, *radii)
    x, y = map(size, [*rest, "center", "center"][: max(len(rest), 2)], (X, Y, X))
    to_sides = min(abs(x), abs(width - x)), min(abs(y), abs(height - y))
    if name == "circle":
        (radius,) = [size(text, "r") for text in sizes] or [min(to_sides)]
        return ellipse_data(x, y, radius, radius)
    if name == "ellipse":
        rx, ry = list(map(size, sizes, (X, Y))) or to_sides
        return ellipse_data(x, y, rx, ry)
    raise ValueError(name)
