"""Walk the tree, and turn each element into layers on the page."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import Geometry, concatenate
from vectorark.svg.geometry.bounds import Box, curve_box
from vectorark.svg.geometry.regions import rectangle
from vectorark.svg.layers import Layer
from vectorark.svg.read.colours import BLACK
from vectorark.svg.read.context import Context, own_property
from vectorark.svg.read.document import Element
from vectorark.svg.read.limits import MAX_DEPTH
from vectorark.svg.read.markers import marker_places, marker_turn
from vectorark.svg.read.masks import apply_mask, clip_region, mask_levels
from vectorark.svg.read.painting import context_paints, paint_shape
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.shapes import SHAPES, path_data
from vectorark.svg.read.stand_ins import UNREPRESENTABLE, stand_in
from vectorark.svg.read.transforms import parse_transform, spell_matrix, transform_in
from vectorark.svg.read.viewports import fit_view_box

Attributes = Mapping[str, str]

_DRAWN = SHAPES | {"g", "a", "switch", "svg", "use", *UNREPRESENTABLE}
_EFFECTS = frozenset(("clip-path", "mask", "opacity", "filter", "mix-blend-mode"))
_MARKERS = ("marker-start", "marker-mid", "marker-end")
# Inside a clip path, and when only an element's box is wanted, shapes are plain black fills with no effects.
BARE = "bare"


def draw_all(reading: Reading, elements: Iterable[Element], context: Context) -> list[Layer]:
    layers = []
    for element in elements:
        if element.tag in _DRAWN:
            layers += draw(reading, element, context)
    return layers


def draw(reading: Reading, element: Element, context: Context, use: Attributes | None = None) -> list[Layer]:
    """`use` is the element that shows this one, and may give it a size."""
    attributes = dict(element.items())
    hidden = attributes.get("display") == "none" and element.tag != "symbol"
    if hidden or element in reading.open_elements or not _conditions_hold(attributes):
        return []
    reading.elements.spend(1)
    if len(reading.open_elements) > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"references are nested more than {MAX_DEPTH} deep")
    reading.open_elements.add(element)
    context = context.styled(attributes)
    if "transform" in attributes:
        context = context.transformed(_own_transform(reading, element, context))
    if element.tag == "use":
        context = context.transformed(
            affine.translation(context.length(attributes, "x"), context.length(attributes, "y"))
        )
    layers = _content(reading, element, attributes, context, use) if _is_drawable(context) else []
    if layers and not _EFFECTS.isdisjoint(attributes):
        layers = with_effects(reading, element, layers, context)
    reading.open_elements.remove(element)
    return layers


def _is_drawable(context: Context) -> bool:
    return context.matrix is affine.IDENTITY or 1e-30 < affine.scale_of(context.matrix) < 1e30


def _conditions_hold(attributes: Attributes) -> bool:
    languages = attributes.get("systemLanguage", "en").split(",")
    return "requiredExtensions" not in attributes and any(tag.strip().partition("-")[0] == "en" for tag in languages)


def _own_transform(reading: Reading, element: Element, context: Context) -> Array:
    transform, box = element.get("transform"), (0.0, 0.0, *context.viewport)
    if element.get("transform-box") in ("fill-box", "content-box", "stroke-box"):
        box = _object_box(reading, element, context)
    elif element.get("transform-origin") is None and not reading.document.respelled:
        matrix = parse_transform(transform, *context.viewport)
        return affine.IDENTITY if matrix is None else matrix
    matrix = transform_in(box, transform, element.get("transform-origin", "0 0"))
    reading.respell(element, {"transform": spell_matrix(matrix), "transform-origin": "0 0"})
    return matrix


def _content(
    reading: Reading, element: Element, attributes: Attributes, context: Context, use: Attributes | None
) -> list[Layer]:
    tag = element.tag
    if tag in SHAPES:
        return _shape(reading, element, attributes, context)
    if tag in UNREPRESENTABLE:
        return stand_in(element, context)
    if tag == "use":
        target = reading.document.find(attributes.get("href"))
        if target is None or (target.tag not in _DRAWN and target.tag != "symbol"):
            return []
        return draw(
            reading, target, context._replace(style={**context.style, **context_paints(context.style)}), attributes
        )
    if tag == "switch":
        eligible = [child for child in element if child.tag in _DRAWN and _conditions_hold(child.attrib)]
        return draw_all(reading, eligible[:1], context)
    if tag in ("svg", "symbol") and element.getparent() is not None:
        sized = {**attributes, **{side: use[side] for side in ("width", "height") if use and side in use}}
        width, height = (context.length(sized, side, "100%") for side in ("width", "height"))
        context = context.transformed(affine.translation(context.length(sized, "x"), context.length(sized, "y")))
        return _viewport(reading, element, context, width, height)
    return draw_all(reading, element, context)


def _viewport(reading: Reading, element: Element, context: Context, width: float, height: float) -> list[Layer]:
    matrix, viewport = fit_view_box(element.attrib, width, height)
    inner = context.transformed(matrix)._replace(viewport=viewport)
    if min(width, height) <= 0 or not _is_drawable(inner):
        return []
    layers = draw_all(reading, element, inner)
    if element.get("overflow") in ("visible", "auto") or context.style.get(BARE) == "box":
        return layers
    return reading.cutter.clip(layers, rectangle((0, 0, width, height)).transformed(context.matrix))


def _shape(reading: Reading, element: Element, attributes: Attributes, context: Context) -> list[Layer]:
    style = context.style
    geometry, is_vertex = parse_with_vertices(path_data(element.tag, attributes, context))
    reading.segments.spend(len(is_vertex))
    if not len(is_vertex) or (style["visibility"] != "visible" and style.get(BARE) != "box"):
        return []
    if BARE in style:
        return [Layer(geometry.transformed(context.matrix), BLACK, None, style["clip-rule"] == "evenodd")]
    parts = paint_shape(reading, element, geometry, context)
    marked = element.tag not in ("rect", "circle", "ellipse") and any(map(style.get, _MARKERS))
    parts["markers"] = _markers(reading, geometry, is_vertex, context) if marked else []
    return [layer for part in style["paint-order"] for layer in parts[part]]


def _markers(reading: Reading, geometry: Geometry, is_vertex: Array, context: Context) -> list[Layer]:
    markers = {name: _referenced(reading, context.style[name], "marker") for name in _MARKERS}
    if markers["marker-mid"] is not None:
        reading.elements.spend(is_vertex.sum())
    layers = []
    for name, x, y, heading in marker_places(geometry, is_vertex):
        if (marker := markers[name]) is None:
            continue
        inner = context.styled_in_place(marker)
        width, height = (inner.length(marker.attrib, side, "3") for side in ("markerWidth", "markerHeight"))
        a, _, _, d, e, f = affine.entries(fit_view_box(marker.attrib, width, height)[0])
        anchor = a * inner.length(marker.attrib, "refX") + e, d * inner.length(marker.attrib, "refY") + f
        scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else context.measure(context.style["stroke-width"])
        place = (
            affine.scaling(scale, x, y),
            marker_turn(marker.attrib, name, heading),
            affine.translation(-anchor[0], -anchor[1]),
        )
        inner = inner.transformed(affine.compose(*place))._replace(
            style={**inner.style, **context_paints(context.style)}
        )
        reading.open_elements.add(marker)
        layers += _viewport(reading, marker, inner, width, height)
        reading.open_elements.remove(marker)
    return layers


def _referenced(reading: Reading, reference: str, tag: str) -> Element | None:
    target = reading.document.find(reference)
    return target if target is not None and target.tag == tag and target not in reading.open_elements else None


def with_effects(reading: Reading, element: Element, layers: list[Layer], context: Context) -> list[Layer]:
    """Clip, mask, then fade, in the order that SVG composites them."""
    attributes, bare = element.attrib, context.style.get(BARE)
    if bare == "box":
        return layers
    if (clip := _referenced(reading, own_property(attributes, "clip-path"), "clipPath")) is not None:
        layers = reading.cutter.clip(
            layers, clip_region(reading.cutter, _clip_content(reading, clip, element, context))
        )
    if bare:
        return layers
    if attributes.get("filter", "none") != "none":
        reading.suspect(Reason.FILTER, f"the filter {attributes['filter'][:80]} changes the picture")
    if attributes.get("mix-blend-mode", "normal") != "normal":
        reading.suspect(Reason.BLEND_MODE, f"the blend mode {attributes['mix-blend-mode'][:80]} changes the picture")
    if (mask := _referenced(reading, own_property(attributes, "mask"), "mask")) is not None:
        content = _mask_content(reading, mask, element, context)
        layers = apply_mask(
            reading.cutter, layers, mask_levels(reading.cutter, content, mask.get("mask-type") == "alpha")
        )
    opacity = own_property(attributes, "opacity")
    return layers if opacity == 1 else reading.cutter.fade(layers, opacity) if opacity else []


def _clip_content(reading: Reading, clip: Element, element: Element, context: Context) -> list[Layer]:
    inner = context.styled_in_place(clip)
    inner = inner._replace(style={**inner.style, BARE: "clip"})
    if "transform" in clip.attrib:
        inner = inner.transformed(_own_transform(reading, clip, inner))
    if clip.get("clipPathUnits") == "objectBoundingBox":
        inner = inner.transformed(_from_unit_box(_object_box(reading, element, context)))
    reading.open_elements.add(clip)
    content = draw_all(reading, (child for child in clip if child.tag != "g"), inner) if _is_drawable(inner) else []
    if (outer := _referenced(reading, own_property(clip.attrib, "clip-path"), "clipPath")) is not None:
        content = reading.cutter.clip(
            content, clip_region(reading.cutter, _clip_content(reading, outer, element, context))
        )
    reading.open_elements.remove(clip)
    for layer in content:
        if layer.blocker:
            raise layer.blocker
    return content


def _mask_content(reading: Reading, mask: Element, element: Element, context: Context) -> list[Layer]:
    in_box = context.transformed(_from_unit_box(_object_box(reading, element, context)))._replace(viewport=(1, 1))
    units = context if mask.get("maskUnits") == "userSpaceOnUse" else in_box
    x, y = (units.length(mask.attrib, name, "-10%") for name in "xy")
    width, height = (units.length(mask.attrib, side, "120%") for side in ("width", "height"))
    inner = (in_box if mask.get("maskContentUnits") == "objectBoundingBox" else context).styled_in_place(mask)
    if min(width, height) <= 0 or not (_is_drawable(units) and _is_drawable(inner)):
        return []
    reading.open_elements.add(mask)
    content = draw_all(reading, mask, inner)
    reading.open_elements.remove(mask)
    return reading.cutter.clip(content, rectangle((x, y, x + width, y + height)).transformed(units.matrix))


def _object_box(reading: Reading, element: Element, context: Context) -> Box:
    """The box of an element's curves in its own user units, whatever their paint."""
    bare = Context({**context.style, BARE: "box"}, context.viewport, affine.IDENTITY)
    layers = _content(replace(reading, respellings={}), element, dict(element.items()), bare, None)
    return curve_box(concatenate([layer.geometry for layer in layers])) if layers else (0, 0, 0, 0)


def _from_unit_box(box: Box) -> Array:
    return affine.matrix(box[2] - box[0], 0, 0, box[3] - box[1], box[0], box[1])
