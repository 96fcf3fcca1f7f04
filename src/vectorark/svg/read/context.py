"""What an element inherits: its style, its viewport and its transform."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.read.arithmetic import fold
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import FONT_SHARES, FONT_SIZE, Quantity, parse_length, resolve
from vectorark.svg.read.properties import INHERITED, PROPERTIES, parse_property

# A key of the style. Under "clip", and under "box" when only an element's box is wanted, shapes are plain black fills.
BARE = "bare"
ELSEWHERE = "elsewhere"  # a key of the style, in a clip or mask that is used within another viewport than its own
INITIAL_STYLE = {name: parse_property(name, initial) for name, (_, initial) in INHERITED.items()} | {
    "font-size": FONT_SIZE,
    "context-fill": "none",
    "context-stroke": "none",
}
_AXES = dict.fromkeys(("x", "cx", "x1", "x2", "rx", "width", "refX", "markerWidth"), 0)
_AXES |= dict.fromkeys(("y", "cy", "y1", "y2", "ry", "height", "refY", "markerHeight"), 1)


class Context(NamedTuple):
    style: Mapping[str, Any]
    viewport: tuple[float, float]  # what percentages are of
    matrix: Array  # from the element's user units to the page's

    def styled(self, attributes: Mapping[str, str]) -> "Context":
        """With an element's own values of the inherited properties."""
        own = {
            name: parse_property(name, value)
            for name, value in attributes.items()
            if name in INHERITED and value != "inherit"
        }
        if not own:
            return self
        if "font-size" in own:
            own["font-size"] = resolve(own["font-size"], self.style["font-size"], self.style["font-size"])
        style = {**self.style, **own}
        if "stroke-width" in own and own["stroke-width"].unit in FONT_SHARES:  # inherited as a length, not as a share
            style["stroke-width"] = Quantity(resolve(own["stroke-width"], 0, style["font-size"]), "")
        return Context(style, self.viewport, self.matrix)

    def styled_in_place(self, element: Element) -> "Context":
        """With the style that `element` has where it stands, as a clip, mask, marker or gradient does."""
        context = self._replace(style=INITIAL_STYLE)
        for ancestor in reversed([element, *element.iterancestors()]):
            context = context.styled(ancestor.attrib)
        return context

    def transformed(self, matrix: Array) -> "Context":
        if matrix is affine.IDENTITY:
            return self
        return Context(self.style, self.viewport, affine.compose(self.matrix, matrix))

    def moved(self, attributes: Mapping[str, str]) -> "Context":
        """With the origin at an element's `x` and `y`."""
        return self.transformed(affine.translation(self.length(attributes, "x"), self.length(attributes, "y")))

    def is_drawable(self) -> bool:
        """Whether the transform leaves the plane a plane, of a size that can be computed with."""
        if self.matrix is affine.IDENTITY:
            return True
        a, b, c, d, e, f = affine.entries(self.matrix)
        return abs(a * d - b * c) > 1e-60 and math.hypot(a, b, c, d, e, f) < 1e30

    def measure(self, length: Quantity, name: str = "") -> float:
        """In user units. A percentage is of the viewport's width, height or mean diagonal, as `name` requires."""
        if not length.unit:
            return length.number
        whole = self.viewport[_AXES[name]] if name in _AXES else math.hypot(*self.viewport) / math.sqrt(2)
        return resolve(length, whole, self.style["font-size"])

    def quantity(self, attributes: Mapping[str, str], name: str) -> Quantity | None:
        text = attributes.get(name, "")
        return parse_length(fold(text, lambda length: self.measure(length, name)) if "(" in text else text)

    def length(self, attributes: Mapping[str, str], name: str, default: str = "0") -> float:
        length = self.quantity(attributes, name) or parse_length(default)
        assert length
        return self.measure(length, name)


def own_property(attributes: Mapping[str, str], name: str) -> Any:
    """The value of a property that is not inherited."""
    return parse_property(name, attributes.get(name) or PROPERTIES[name][1])
