"""Markers: where they go on a path, which way they point, and what they draw there."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.cubic import direction_at
from vectorark.svg.layers import Layer
from vectorark.svg.read.context import Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import DEGREES, NUMBER, parse_quantities
from vectorark.svg.read.painting import context_paints
from vectorark.svg.read.pathdata import parse_path, parse_with_vertices
from vectorark.svg.read.properties import MARKERS
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.shapes import MARKED
from vectorark.svg.read.viewports import fit_view_box, view_box_of

START, MID, END = MARKERS
_LONE_MOVE = re.compile(rf"([mM](?:[\s,]*+(?>{NUMBER})){{2}})(?=\s*+(?:[mM]|$))")


class Place(NamedTuple):
    name: str  # of the property that applies
    x: float
    y: float
    heading: float  # the bisector of the path's directions, in degrees


def draw_markers(reading: Reading, shape: Element, data: str, context: Context) -> list[Layer]:
    if shape.tag not in MARKED:
        reading.respell(shape, dict.fromkeys(MARKERS, "none"))
        return []
    markers = {
        name: marker
        for name in MARKERS
        if (marker := reading.document.find(context.style[name])) is not None and marker.tag == "marker"
        if marker not in reading.open_elements
    }
    data, lone_moves = _LONE_MOVE.subn(r"\1h0", data)  # a move has no segment, but is a vertex
    geometry, is_vertex = parse_with_vertices(data)
    places = [
        place for place in _places(geometry, is_vertex, _closes_on_start(data, geometry)) if place.name in markers
    ]
    width = context.measure(context.style["stroke-width"])
    if fixed_width := shape.get("vector-effect") == "non-scaling-stroke":
        width /= affine.scale_of(context.matrix) * reading.pixels_per_unit
    # resvg marks the pieces of an arc, and turns markers wrongly at closed ends and where a curve has no handle.
    is_curved = (geometry.segments[:, ::2] != geometry.segments[:, 1::2]).any()
    if lone_moves or fixed_width or is_curved or geometry.closed.any():
        reading.redraw(shape, context, "markers", [_stub(place, context.style[place.name], width) for place in places])
    return [layer for place in places for layer in _draw(reading, markers[place.name], place, width, context)]


def _stub(place: Place, reference: str, width: float) -> dict[str, str]:
    """The attributes of a path that is too short to see, and carries one marker."""
    x, y = (function(math.radians(place.heading)) / 1000 for function in (math.cos, math.sin))
    data, name = (f"M0 0 {x} {y}", START) if place.name == START else (f"M{-x} {-y} 0 0", END)
    pen = {"stroke-width": repr(width), "stroke-dasharray": "0 1", "stroke-dashoffset": "0", "stroke-linecap": "butt"}
    return {"d": data, "transform": f"translate({place.x} {place.y})", name: f"url({reference})", **pen}


def _draw(reading: Reading, marker: Element, place: Place, stroke_width: float, context: Context) -> list[Layer]:
    inner = context.styled_in_place(marker)
    width, height = (inner.length(marker.attrib, side, "3") for side in ("markerWidth", "markerHeight"))
    a, _, _, d, e, f = affine.entries(fit_view_box(marker.attrib, width, height)[0])
    if min(a, d, width, height) <= 0:
        return []
    if (view_box := view_box_of(marker.attrib)) and not math.isclose(view_box[2] * height, view_box[3] * width):
        reading.respell(marker, {"viewBox": f"{-e / a} {-f / d} {width / a} {height / d}"})  # resvg clips to this box
    anchor = a * inner.length(marker.attrib, "refX") + e, d * inner.length(marker.attrib, "refY") + f
    scale = 1 if marker.get("markerUnits") == "userSpaceOnUse" else stroke_width
    moves = (
        affine.scaling(scale, place.x, place.y),
        _turn(marker.attrib, place),
        affine.scaling(1, -anchor[0], -anchor[1]),
    )
    inner = inner.transformed(affine.compose(*moves))._replace(style={**inner.style, **context_paints(context.style)})
    reading.open_elements.add(marker)
    layers = reading.viewport(marker, inner, width, height)
    reading.open_elements.remove(marker)
    return layers


def _closes_on_start(data: str, geometry: Geometry) -> list[bool]:
    """For each contour, whether it is back at its start before its `Z`, which then adds a vertex but no segment.

    A step aside before the `Z` adds one segment to any other contour, and two to this.
    """
    nudged = parse_path(re.sub("[zZ]", "v1e-4z", data))
    if len(nudged.closed) != len(geometry.closed):
        return [False] * len(geometry.closed)
    return (np.diff(nudged.contour_starts) - np.diff(geometry.contour_starts) == 2).tolist()


def _places(geometry: Geometry, is_vertex: Array, closes_on_start: list[bool]) -> Iterator[Place]:
    segments = geometry.segments

    def heading(segment: int, t: float) -> float:
        x, y = direction_at(segments, segment, t)
        return math.degrees(math.atan2(y, x))

    contours = zip(pairwise(geometry.contour_starts.tolist()), geometry.closed, closes_on_start, strict=True)
    for (first, last), closed, repeats in contours:
        for index in range(first, last + 1):
            if index > first and not is_vertex[index - 1]:
                continue
            arriving = (
                heading(index - 1, 1.0) if index > first else heading(last - 1, 1.0) if closed else heading(first, 0.0)
            )
            leaving = heading(index, 0.0) if index < last else heading(first, 0.0) if closed else arriving
            x, y = segments[index, 0] if index < last else segments[last - 1, 3]
            name = START if index == 0 else END if index == len(segments) else MID
            is_dot = last - first == 1 and (segments[first] == segments[first, 0]).all()
            place = Place(name, float(x), float(y), arriving + ((leaving - arriving + 180) % 360 - 180) / 2)
            if repeats and index == last:
                yield place._replace(name=MID)
            if not (is_dot and name == MID and (index == last or last == len(segments))):
                yield place


def _turn(marker: Mapping[str, str], place: Place) -> Array:
    orient = marker.get("orient", "").strip()
    if orient in ("auto", "auto-start-reverse"):
        return affine.rotation(place.heading + 180 * (orient != "auto" and place.name == START))
    number, unit = (parse_quantities(orient) or [(0, "")])[0]
    return affine.rotation(number * DEGREES.get(unit, 0))
