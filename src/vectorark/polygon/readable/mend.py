"""Make any polygons drawable: a model's may be degenerate in every way."""

import math

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.polygon.polygons import SHARP, D, Polygons, after, before, edge, make_room
from vectorark.svg.drawing import ROUND
from vectorark.svg.geometry.cubic import turn_between

FURTHEST = 1e6  # frame units
_FAINTEST = 3  # of 255; a lower alpha cannot be seen
_LEAST_CORNER = math.radians(25)


def mended(polygons: Polygons, paints: Array, tolerance: float) -> tuple[Polygons, Array]:
    """Without contours that are empty or nowhere, with arcs that fit, and with corners sharp where they look it."""
    lost = np.append(0, np.cumsum(~(np.abs(polygons.vertices) < FURTHEST).all(axis=1)))[polygons.contour_starts]
    polygons = with_contours(polygons, (np.diff(lost) == 0) & (np.diff(polygons.contour_starts) > 0))
    paints = paints.copy()
    paints["fill"][paints["fill"][:, 3] < _FAINTEST] = 0
    unstroked = ~((paints["width"] > 0) & (paints["width"] < FURTHEST) & (paints["stroke"][:, 3] >= _FAINTEST))
    paints["stroke"][unstroked], paints["width"][unstroked], paints["join"][unstroked] = 0, 0, ROUND
    paints["miter_limit"] = np.where(paints["miter_limit"] >= 1, np.minimum(paints["miter_limit"], FURTHEST), 4)
    # Sharpening a stroke's corner would bring out its join.
    reaches = np.repeat(np.where(paints["join"] == ROUND, tolerance / 2, 0.0), np.diff(polygons.shape_starts))
    _mend_corners(polygons, reaches)
    return polygons, paints


def with_contours(polygons: Polygons, kept: Array) -> Polygons:
    """A copy with only some of the contours. Every shape keeps its number, though it may be left empty."""
    sizes = np.diff(polygons.contour_starts)
    return Polygons(
        polygons.vertices[np.repeat(kept, sizes)].astype(np.float64),
        np.append(0, np.cumsum(sizes[kept])),
        polygons.closed[kept].astype(bool),
        np.append(0, np.cumsum(kept))[polygons.shape_starts],
    )


@kernel
def _mend_corners(polygons: Polygons, reaches: Array) -> None:
    """An arc passes its vertex at d · tan(turn / 4)."""
    for contour in range(len(reaches)):
        v = polygons.vertices[polygons.contour_starts[contour] : polygons.contour_starts[contour + 1]]
        make_room(v, polygons.closed[contour])
        for k in range(len(v)):
            (ux, uy, behind), (wx, wy, ahead) = edge(v, before(k, len(v)), k), edge(v, k, after(k, len(v)))
            turn, d = abs(turn_between(ux, uy, wx, wy)), v[k, D]
            if turn > _LEAST_CORNER and 3 * d < min(behind, ahead) and d * math.tan(turn / 4) < reaches[contour]:
                v[k, D] = SHARP
