"""Walk the tree, and turn each element into layers on the page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.drawing import concatenate
from vectorark.svg.geometry.bounds import Box, curve_box
from vectorark.svg.geometry.regions import rectangle
from vectorark.svg.layers import Layer
from vectorark.svg.read.colours import BLACK
from vectorark.svg.read.context import BARE, ELSEWHERE, Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.effects import EFFECTS, with_effects
from vectorark.svg.read.markers import draw_markers
from vectorark.svg.read.painting import context_paints, paint_shape
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.properties import MARKERS
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.shapes import SHAPES, path_data
from vectorark.svg.read.spelling import LENGTHS
from vectorark.svg.read.stand_ins import UNREPRESENTABLE, stand_in
from vectorark.svg.read.transforms import is_attribute_syntax, parse_transform, spell_matrix, transform_in
from vectorark.svg.read.viewports import fit_view_box

Attributes = Mapping[str, str]

_DRAWN = SHAPES | {"g", "a", "switch", "svg", "use", *UNREPRESENTABLE}


@dataclass
class Walk(Reading):
    _boxes: dict[tuple, Box | None] = field(default_factory=dict)

    def draw_all(self, elements: Iterable[Element], context: Context) -> list[Layer]:
        layers = []
        for element in elements:
            if element.tag in _DRAWN:
                layers += self.draw(element, context)
        return layers

    def draw(self, element: Element, context: Context, use: Attributes | None = None) -> list[Layer]:
        """`use` is the element that shows this one, and may give it a size."""
        attributes = dict(element.items())
        if attributes.get("display") == "none" or "requiredExtensions" in attributes or element in self.open_elements:
            return []
        self.open_elements.add(element)
        context = context.styled(attributes)
        if "transform" in attributes:
            context = context.transformed(self.own_transform(element, context))
        if element.tag == "use":
            context = context.moved(attributes)
        if not context.is_drawable():
            layers = []
        elif context.style.get(BARE) == "box":
            box = self._box(element, context, use)
            layers = [Layer(rectangle(box).geometry.transformed(context.matrix), BLACK)] if box else []
        else:
            self.elements.spend(1)
            layers = self._content(element, attributes, context, use)
            if not EFFECTS.isdisjoint(attributes):
                layers = with_effects(self, element, layers, context)
        self.open_elements.remove(element)
        return layers

    def own_transform(self, element: Element, context: Context) -> Array:
        transform, origin = element.get("transform"), element.get("transform-origin")
        box, reference = (0.0, 0.0, *context.viewport), element.get("transform-box", "view-box")
        if reference != "view-box":
            box = self.object_box(element, context, stroked=reference in ("stroke-box", "border-box"))
        elif origin is None and is_attribute_syntax(transform):
            matrix = parse_transform(transform)
            return affine.IDENTITY if matrix is None else matrix
        matrix = transform_in(box, transform, origin or "0 0", context.style["font-size"])
        self.respell(element, {"transform": spell_matrix(matrix), "transform-origin": "0 0"})
        return matrix

    def object_box(self, element: Element, context: Context, stroked: bool = False) -> Box:
        left, top, right, bottom = self._box(element, context, None) or (0, 0, 0, 0)
        half = (
            context.measure(context.style["stroke-width"]) / 2 if stroked and context.style["stroke"] != "none" else 0
        )
        return left - half, top - half, right + half, bottom + half

    def _box(self, element: Element, context: Context, use: Attributes | None) -> Box | None:
        """A group's box is that of its children's boxes, so it is loose around one that is turned."""
        key = element, context.viewport, context.style["font-size"], use and (use.get("width"), use.get("height"))
        if key not in self._boxes:
            bare = Context({**context.style, BARE: "box"}, context.viewport, affine.IDENTITY)
            layers = self._content(element, dict(element.items()), bare, use)
            self._boxes[key] = curve_box(concatenate([layer.geometry for layer in layers])) if layers else None
        return self._boxes[key]

    def _content(
        self, element: Element, attributes: Attributes, context: Context, use: Attributes | None
    ) -> list[Layer]:
        tag = element.tag
        if tag in SHAPES:
            return self._shape(element, attributes, context)
        if tag in UNREPRESENTABLE:
            return stand_in(element, context)
        if tag == "use":
            return self._use(element, attributes, context)
        if tag == "switch":
            eligible = [child for child in element if child.tag in _DRAWN and "requiredExtensions" not in child.attrib]
            return self.draw_all(eligible[:1], context)
        if tag == "svg" and element.getparent() is not None:
            sized = {**attributes, **{side: use[side] for side in ("width", "height") if use and side in use}}
            width, height = (context.length(sized, side, "100%") for side in ("width", "height"))
            return self.viewport(element, context.moved(attributes), width, height)
        return self.draw_all(element, context)

    def _use(self, element: Element, attributes: Attributes, context: Context) -> list[Layer]:
        target = self.document.find(attributes.get("href"))
        if target is None or target.tag not in _DRAWN:
            return []
        if context.style.get(BARE) == "clip" and target.tag not in SHAPES and target.tag != "text":
            self.respell(element, {"display": "none"})
            return []
        for side in ("width", "height") if target.tag == "svg" else ():
            if (size := context.length(attributes, side, "1")) <= 0:
                self.respell(element, {"display": "none"})
            elif not attributes.get(side, "0")[-1].isdigit():  # resvg applies a percentage twice
                self.respell(element, {side: repr(size)})
        return self.draw(target, context._replace(style={**context.style, **context_paints(context.style)}), attributes)

    def viewport(self, element: Element, context: Context, width: float, height: float) -> list[Layer]:
        matrix, viewport = fit_view_box(element.attrib, width, height)
        inner = context.transformed(matrix)._replace(viewport=viewport)
        if min(width, height) <= 0 or not inner.is_drawable():
            return []
        layers = self.draw_all(element, inner)
        if element.get("overflow") in ("visible", "auto") or context.style.get(BARE) == "box":
            return layers
        return self.cutter.clip(layers, rectangle((0, 0, width, height)).transformed(context.matrix))

    def _shape(self, element: Element, attributes: Attributes, context: Context) -> list[Layer]:
        style, data = context.style, path_data(element.tag, attributes, context)
        geometry, is_vertex = parse_with_vertices(data)
        if style.get(BARE) == "box":
            return [Layer(geometry, BLACK)] if len(is_vertex) else []
        self.segments.spend(len(is_vertex))
        if style["visibility"] != "visible":
            return []
        if element.tag != "path" and _needs_path_data(attributes, len(is_vertex), ELSEWHERE in style):
            self.respell(element, {"d": data})
        if BARE in style:
            evenodd = style["clip-rule"] == "evenodd"
            return [Layer(geometry.transformed(context.matrix), BLACK, None, evenodd)] if len(is_vertex) else []
        parts = paint_shape(self, element, geometry, context) if len(is_vertex) else {}
        if any(map(style.get, MARKERS)):
            parts["markers"] = draw_markers(self, element, data, context)
        return [layer for part in style["paint-order"] for layer in parts.get(part, ())]


def _needs_path_data(attributes: Attributes, segments: int, elsewhere: bool) -> bool:
    """resvg does no arithmetic, skips a polygon of one point, and takes percentages of the viewport in use."""
    if "points" in attributes:
        return segments == 1
    return any("(" in value or (elsewhere and "%" in value) for name, value in attributes.items() if name in LENGTHS)
