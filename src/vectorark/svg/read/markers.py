"""Where a path's markers go, and which way they point."""

import math
from collections.abc import Iterator, Mapping
from itertools import pairwise

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.cubic import direction_at
from vectorark.svg.read.lengths import DEGREES, parse_quantities


def marker_places(geometry: Geometry, is_vertex: Array) -> Iterator[tuple[str, float, float, float]]:
    """The property that applies at each vertex, the vertex, and the bisector of the path's directions in degrees."""
    segments = geometry.segments

    def heading(segment: int, t: float) -> float:
        x, y = direction_at(segments, segment, t)
        return math.degrees(math.atan2(y, x))

    for (first, last), closed in zip(pairwise(geometry.contour_starts.tolist()), geometry.closed, strict=True):
        for index in range(first, last + 1):
            if index > first and not is_vertex[index - 1]:
                continue
            arriving = (
                heading(index - 1, 1.0) if index > first else heading(last - 1, 1.0) if closed else heading(first, 0.0)
            )
            leaving = heading(index, 0.0) if index < last else heading(first, 0.0) if closed else arriving
            x, y = segments[index, 0] if index < last else segments[last - 1, 3]
            name = "marker-start" if index == 0 else "marker-end" if index == len(segments) else "marker-mid"
            yield name, x, y, arriving + ((leaving - arriving + 180) % 360 - 180) / 2


def marker_turn(marker: Mapping[str, str], name: str, heading: float) -> Array:
    orient = marker.get("orient", "").strip()
    if orient in ("auto", "auto-start-reverse"):
        return affine.rotation(heading + 180 * (orient != "auto" and name == "marker-start"))
    number, unit = (parse_quantities(orient) or [(0, "")])[0]
    return affine.rotation(number * DEGREES.get(unit, 0))
