"""The Chamfer distance between the contours of two SVGs."""

import numpy as np
from scipy.spatial import KDTree

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, concatenate
from vectorark.svg.geometry.flatten import flatten
from vectorark.svg.read.scene import read_scene

SPACING = 0.1  # frame units between points
MAX_POINTS = 50_000  # longer contours are sampled more thinly
MARGIN = 0.25  # a contour this near the page's edge is a backdrop's


class Contours:
    """Evenly spaced points on every painted shape's contours, with the page centred in the frame. Raises `Rejected`.

    A stroke counts by its centre line. A page with no contour counts as one point in its middle. Only what lies on the
    page of the `reference` counts: a system that was shown it letterboxed draws its backdrop as a shape.
    """

    def __init__(self, svg: bytes, reference: "Contours | None" = None) -> None:
        scene = read_scene(svg)
        x, y, width, height = scene.page.view_box
        unit = FRAME / max(width, height)
        points, reach = np.empty((0, 2)), np.array([width, height]) * unit / 2 - MARGIN
        self._half_page: Array = np.minimum(reach, reference._half_page) if reference else reach
        if scene.layers:
            centred = affine.scaling(unit, -(x + width / 2) * unit, -(y + height / 2) * unit)
            geometry = concatenate([layer.geometry for layer in scene.layers]).transformed(centred)
            points = _along(*_within(*_chords(*flatten(geometry, SPACING / 4)), self._half_page))
        self._points = points if len(points) else np.zeros((1, 2))
        self._tree = KDTree(self._points, leafsize=64, balanced_tree=False)

    def distance(self, other: "Contours") -> float:
        """The mean of the two mean distances from a point of one to the nearest of the other, in frame units."""
        return (self._reach(other) + other._reach(self)) / 2

    def _reach(self, other: "Contours") -> float:
        # A point need not be dense where it is only averaged over.
        return float(other._tree.query(self._points[::4])[0].mean())


def _chords(points: Array, starts: Array) -> tuple[Array, Array]:
    """Each one's first point and its step."""
    first = np.delete(np.arange(len(points)), starts[1:] - 1)
    return points[first], points[first + 1] - points[first]


def _within(origins: Array, steps: Array, reach: Array) -> tuple[Array, Array]:
    """The parts of the chords that lie between ±reach."""
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = (-reach - origins) / steps, (reach - origins) / steps
    enter, leave = np.minimum(low, high).max(axis=1).clip(min=0), np.maximum(low, high).min(axis=1).clip(max=1)
    kept = enter < leave
    enter, leave = enter[kept, None], leave[kept, None]
    return origins[kept] + steps[kept] * enter, steps[kept] * (leave - enter)


def _along(origins: Array, steps: Array) -> Array:
    lengths = np.hypot(*steps.T)
    ends, total = np.cumsum(lengths), lengths.sum()
    spacing = max(SPACING, total / MAX_POINTS)
    places = np.arange(spacing / 2, total, spacing)
    chords = np.searchsorted(ends[:-1], places)
    return origins[chords] + steps[chords] * (1 - (ends[chords] - places) / lengths[chords])[:, None]
