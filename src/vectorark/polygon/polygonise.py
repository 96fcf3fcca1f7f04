"""A drawing into polygon text that is known to decode to the same drawing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.distance import contour_distances
from vectorark.polygon.fit.drawing import FINEST, contour_tolerances, fit_contours
from vectorark.polygon.polygons import Polygons, X, Y
from vectorark.polygon.reorder import of_contours
from vectorark.polygon.rounded import count_primitives, to_geometry
from vectorark.polygon.text import parse_polygons, write_polygons
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE, MAX_TOLERANCE, MIN_TOLERANCE
from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import FRAME, Drawing, Geometry
from vectorark.svg.geometry.bounds import ink_boxes
from vectorark.svg.geometry.rasterise import rasterise

# The tokens that the fit will spend to mend one unit of contour that is off by the whole tolerance.
PRICE = 4.0
ATTEMPTS = 5
_REMEMBERED_BYTES = 2**16  # of a drawing whose fit is kept for its recoloured copies


class Fit(NamedTuple):
    text: str  # line i is shape i of the drawing
    primitives: int
    error: float  # no point of a contour is further than this from its fit, or the other way round


class _Attempt(NamedTuple):
    text: str
    primitives: int
    decoded: Geometry
    distances: Array  # of each contour from its fit


def polygonise(drawing: Drawing, tolerance: float = DEFAULT_TOLERANCE) -> Fit:
    """Fit, write, decode, and check the result's contours and its picture. What strays is fitted again, tighter."""
    if not MIN_TOLERANCE <= tolerance <= MAX_TOLERANCE:
        raise ValueError(f"the tolerance must be from {MIN_TOLERANCE} to {MAX_TOLERANCE}, not {tolerance}")
    tolerances = contour_tolerances(drawing.geometry, drawing.paints, float(tolerance))
    uncoloured = _uncoloured(drawing)
    attempt = _attempt if len(uncoloured) <= _REMEMBERED_BYTES else _attempt.__wrapped__
    for _ in range(ATTEMPTS):
        text, primitives, decoded, distances = attempt(uncoloured, tolerances.tobytes())
        strays, detail = distances > tolerance, f"a contour is {distances.max():.2f} units from its fit"
        if not strays.any():
            if (spot := _wrong_spot(drawing, decoded, tolerance)) is None:
                return Fit(text, primitives, float(distances.max()))
            strays, detail = _contours_at(drawing, *spot), f"the polygons look different at {spot}"
        tolerances[strays] = np.maximum(tolerances[strays] * 0.6, FINEST)
    raise Rejected(Reason.POOR_FIT, detail)


def _uncoloured(drawing: Drawing) -> bytes:
    paints = drawing.paints.copy()
    paints["fill"][:, :3] = paints["stroke"][:, :3] = 0
    return Drawing(drawing.geometry, paints).to_bytes()


@lru_cache(64)
def _attempt(uncoloured: bytes, packed_tolerances: bytes) -> _Attempt:
    """Colour has no part in this, and a corpus often holds one drawing in several colours, under like names."""
    drawing, tolerances = Drawing.from_bytes(uncoloured), np.frombuffer(packed_tolerances).copy()
    text, sources = _fit(drawing, tolerances)
    polygons = parse_polygons(text)
    decoded = to_geometry(polygons)
    distances = contour_distances(drawing.geometry, decoded, sources, tolerances / 2)
    return _Attempt(text, count_primitives(polygons), decoded, distances)


def _fit(drawing: Drawing, tolerances: Array) -> tuple[str, Array]:
    """The canonical text, and which of the drawing's contours each of its contours stands for."""
    geometry = drawing.geometry
    vertices, starts, closed = fit_contours(geometry, drawing.paints, tolerances, PRICE / tolerances**2)
    polygons, order = Polygons(vertices, starts, closed, geometry.shape_starts), np.arange(len(closed))
    if len(closed) > geometry.shapes:
        shapes = np.repeat(np.arange(geometry.shapes), np.diff(geometry.shape_starts))
        tops, ends = vertices[starts[:-1]], vertices[starts[1:] - 1]
        order = np.lexsort((ends[:, X], ends[:, Y], tops[:, X], tops[:, Y], shapes))
        polygons = of_contours(polygons, order, geometry.shape_starts)
    return write_polygons(polygons), order


def _wrong_spot(drawing: Drawing, decoded: Geometry, tolerance: float) -> tuple[int, int] | None:
    """Close contours can still paint differently: a cap may turn, a miter may go, a thin part may fold over.

    At a pixel to a unit, an edge that moves by the tolerance changes a pixel by √2 times that, or by one scan line.
    """
    size = int(FRAME)
    apart = np.abs(rasterise(drawing, size).astype(np.int16) - rasterise(Drawing(decoded, drawing.paints), size))
    if apart.max() <= 255 * (max(0.25, 1.5 * tolerance) + 0.1):
        return None
    y, x, _ = np.unravel_index(apart.argmax(), apart.shape)
    return int(x), int(y)


def _contours_at(drawing: Drawing, x: int, y: int) -> Array:
    left, top, right, bottom = ink_boxes(drawing.geometry, drawing.paints).T
    near = (left < x + 3) & (x - 2 < right) & (top < y + 3) & (y - 2 < bottom)
    return np.repeat(near, np.diff(drawing.geometry.shape_starts))
