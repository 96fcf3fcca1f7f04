"""Take some of the shapes or contours of rounded polygons, in a given order."""

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons


def reordered(polygons: Polygons, order: Array) -> Polygons:
    """The shapes with the indices in `order`."""
    contours, shape_starts = _ranges(polygons.shape_starts, order)
    return of_contours(polygons, contours, shape_starts)


def of_contours(polygons: Polygons, contours: Array, shape_starts: Array) -> Polygons:
    """The contours with these indices, parted into shapes at `shape_starts`."""
    vertices, contour_starts = _ranges(polygons.contour_starts, contours)
    return Polygons(polygons.vertices[vertices], contour_starts, polygons.closed[contours], shape_starts)


def _ranges(starts: Array, chosen: Array) -> tuple[Array, Array]:
    """The members of the chosen ranges, and where each range starts among them."""
    sizes = np.diff(starts)[chosen]
    new_starts = np.append(0, np.cumsum(sizes))
    return np.arange(new_starts[-1]) + np.repeat(starts[chosen] - new_starts[:-1], sizes), new_starts
