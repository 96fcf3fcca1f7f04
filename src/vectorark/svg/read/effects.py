"""What is done to an element's layers as a whole: filter, clip, mask and opacity."""

from dataclasses import replace

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.geometry.regions import NOTHING, Region, rectangle
from vectorark.svg.layers import Layer
from vectorark.svg.read.clip_shapes import clip_shape
from vectorark.svg.read.context import BARE, ELSEWHERE, Context, own_property
from vectorark.svg.read.document import Element
from vectorark.svg.read.filters import IDLE_FILTER, run_filter
from vectorark.svg.read.masks import apply_mask, mask_levels
from vectorark.svg.read.properties import split_url
from vectorark.svg.read.reading import Reading

EFFECTS = frozenset(("filter", "clip-path", "mask", "opacity", "mix-blend-mode"))
_UNCHECKED_BLENDS = "plus-lighter", "plus-darker"  # resvg ignores them, so no mismatch would show


def with_effects(reading: Reading, element: Element, layers: list[Layer], context: Context) -> list[Layer]:
    """In the order that SVG composites them."""
    in_clip = BARE in context.style
    if not in_clip and element.get("filter", "none") != "none":
        layers = _filtered(reading, element, layers, context)
    if layers and (region := _clip_region(reading, element, element, context)) is not None:
        layers = reading.cutter.clip(layers, region)
    if in_clip or not layers:
        return layers
    if (blend := element.get("mix-blend-mode", "normal")) != "normal":
        detail = f"the blend mode {blend[:80]} changes the picture"
        reading.suspect(Reason.BLEND_MODE, detail)
        layers = _blocked(layers, Rejected(Reason.BLEND_MODE, detail)) if blend in _UNCHECKED_BLENDS else layers
    if (mask := _target(reading, element, "mask", "mask")) is not None:
        layers = apply_mask(reading.cutter, layers, _mask_levels(reading, mask, element, context))
    opacity = own_property(element.attrib, "opacity")
    return layers if opacity == 1 else reading.cutter.fade(layers, opacity) if opacity else []


def _target(reading: Reading, element: Element, name: str, tag: str) -> Element | None:
    """What a property names. Where that is missing, a browser draws the element without it, and resvg may not."""
    if not (url := split_url(element.get(name, ""))):
        return None
    target = reading.document.find(url[0])
    if target is None or target.tag != tag or (target.get("display") == "none" and tag != "filter"):
        reading.respell(element, {name: "none"})
        return None
    return None if target in reading.open_elements else target


def _blocked(layers: list[Layer], blocker: Rejected) -> list[Layer]:
    return [replace(layer, blocker=layer.blocker or blocker) for layer in layers]


def _filtered(reading: Reading, element: Element, layers: list[Layer], context: Context) -> list[Layer]:
    value = element.get("filter")
    detail, url = f"the filter {value[:80]} changes the picture", split_url(value)
    if not url or url[1]:
        return layers if IDLE_FILTER.fullmatch(value) else _blocked(layers, Rejected(Reason.FILTER, detail))
    if (filter_ := _target(reading, element, "filter", "filter")) is None:
        return layers
    reading.suspect(Reason.FILTER, detail)
    result = run_filter(filter_, layers, _area(reading, filter_, "filterUnits", element, context), context)
    return layers if result is None else result


def _clip_region(reading: Reading, owner: Element, element: Element, context: Context) -> Region | None:
    """What the `clip-path` of `owner` lets through. The owner is the element, or a clip path that applies to it."""
    if owner.get("clip-path", "none") != "none" and not split_url(owner.get("clip-path")):
        return clip_shape(reading, owner, element, context)
    if (clip := _target(reading, owner, "clip-path", "clipPath")) is None:
        return None
    inner = _in_place(reading, clip, context)
    inner = inner._replace(style={**inner.style, BARE: "clip"})
    if "transform" in clip.attrib:
        inner = inner.transformed(reading.own_transform(clip, inner))
    if clip.get("clipPathUnits") == "objectBoundingBox":
        inner = inner.transformed(_from_unit_box(reading, element, context))
    reading.open_elements.add(clip)
    shapes = (child for child in clip if child.tag not in ("g", "a", "svg", "switch", "image"))
    content = reading.draw_all(shapes, inner) if inner.is_drawable() else []
    if (outer := _clip_region(reading, clip, element, context)) is not None:
        content = reading.cutter.clip(content, outer)
    reading.open_elements.remove(clip)
    for layer in content:
        if layer.blocker:
            raise layer.blocker
    return reading.cutter.unite([layer.region for layer in content])


def _mask_levels(reading: Reading, mask: Element, element: Element, context: Context) -> dict[int, Region]:
    inner = _in_place(reading, mask, context)
    if mask.get("maskContentUnits") == "objectBoundingBox":
        inner = inner.transformed(_from_unit_box(reading, element, context))
    if "mask" in mask.attrib:  # browsers do not mask a mask
        reading.respell(mask, {"mask": "none"})
    area = _area(reading, mask, "maskUnits", element, context)
    reading.open_elements.add(mask)
    content = reading.draw_all(mask, inner) if inner.is_drawable() else []
    reading.open_elements.remove(mask)
    by_alpha = mask.get("mask-type") == "alpha"
    if own_property(element.attrib, "mask-mode") not in ("match-source", "alpha" if by_alpha else "luminance"):
        raise Rejected(Reason.UNSUPPORTED_STYLE, "mask-mode is not evaluated; set mask-type on the mask")
    levels = mask_levels(reading.cutter, reading.cutter.clip(content, area), by_alpha)
    if inner.style["color-interpolation"] == "linearrgb" and not by_alpha and set(levels) - {255}:
        raise Rejected(Reason.UNSUPPORTED_STYLE, "a grey mask in linearRGB is not evaluated")
    return levels


def _in_place(reading: Reading, effect: Element, context: Context) -> Context:
    """Percentages in a clip or mask that stands on the page itself are of the page."""
    inner = context.styled_in_place(effect)
    if context.viewport == reading.page_viewport or next(effect.iterancestors("svg")) is not reading.document.root:
        return inner
    return inner._replace(style={**inner.style, ELSEWHERE: True}, viewport=reading.page_viewport)


def _area(reading: Reading, effect: Element, units: str, element: Element, context: Context) -> Region:
    """The rectangle that a mask or a filter is confined to."""
    if effect.get(units) != "userSpaceOnUse":
        context = context.transformed(_from_unit_box(reading, element, context))._replace(viewport=(1, 1))
    x, y = (context.length(effect.attrib, name, "-10%") for name in "xy")
    width, height = (context.length(effect.attrib, side, "120%") for side in ("width", "height"))
    if min(width, height) <= 0 or not context.is_drawable():
        return NOTHING
    return rectangle((x, y, x + width, y + height)).transformed(context.matrix)


def _from_unit_box(reading: Reading, element: Element, context: Context) -> Array:
    left, top, right, bottom = reading.object_box(element, context)
    return affine.matrix(right - left, 0, 0, bottom - top, left, top)
