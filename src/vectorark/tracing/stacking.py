"""Which region lies over which. Each boundary is drawn once, by the upper of its two regions."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.tracing.cracks import Loops, find_loops, lowest_within
from vectorark.tracing.rim import rim_of
from vectorark.tracing.segment import Regions

PAGE = 0  # the rank of all that is left unpainted, to show the page


class Stack(NamedTuple):
    regions: Regions
    loops: Loops
    page: Array  # its colour
    ranks: Array  # of each region
    hides: Array  # its rank if it is opaque; a last entry stands for what is off the page
    cover: Array  # `hides` at each pixel

    def shapes(self, contour: Callable[[Array, int, float], Array]) -> list[tuple[Array, list[Array]]]:
        """Each painted region's colour and contours, from the bottom up, by `contour(cracks, region, area)`.

        A hole that is wholly covered is left out.
        """
        loops, shapes = self.loops, defaultdict(list)
        for start, end, region, area in zip(loops.starts, loops.starts[1:], loops.regions, loops.areas, strict=False):
            cracks, rank = loops.cracks[start:end], self.ranks[region]
            if rank == PAGE or (area < 0 and lowest_within(cracks, self.regions.labels, region, self.cover) > rank):
                continue
            if len(vertices := contour(cracks, region, area)) > 2:
                shapes[region].append(vertices)
        return [(self.regions.colours[region], shapes[region]) for region in sorted(shapes, key=self.ranks.__getitem__)]


def stacked(regions: Regions) -> Stack:
    loops, page = find_loops(regions.labels), _page_colour(regions)
    ranks = _ranks(regions, loops, page)
    hides = np.append(np.where(regions.colours[:, 3] > 254.5, ranks, PAGE), PAGE)
    return Stack(regions, loops, page, ranks, hides, hides.astype(np.int32)[regions.labels])


def _page_colour(regions: Regions) -> Array:
    """Clear, unless all is opaque. Then it is the colour of the longest part of the picture's edge."""
    labels, colours = regions.labels, regions.colours
    if colours[:, 3].min() < 254.5:
        return np.zeros(4)
    palette, entries = np.unique(colours, axis=0, return_inverse=True)
    return palette[np.bincount(entries[rim_of(labels)]).argmax()]


def _ranks(regions: Regions, loops: Loops, page: Array) -> Array:
    """The larger a region's convex hull, the lower it lies. Translucent regions hide nothing, so they lie lowest."""
    hulls = np.zeros(len(regions.areas))
    for loop in np.flatnonzero(loops.areas > 0):
        pixels = np.ascontiguousarray(loops.cracks[loops.starts[loop] : loops.starts[loop + 1], :2])
        hulls[loops.regions[loop]] += max(cv2.contourArea(cv2.convexHull(pixels)), loops.areas[loop])
    order = np.lexsort((-hulls, regions.colours[:, 3] > 254.5))
    return np.where(_shows_page(regions, page), PAGE, np.argsort(order) + 1)


def _shows_page(regions: Regions, page: Array) -> Array:
    """On an opaque page, an island of its colour is a hole in a letter, but the white of an eye is a shape.

    It is a shape if it touches two colours, or if what it touches does.
    """
    labels, colours, _, borders = regions
    alike = (colours == page).all(axis=1)
    if not page[3]:
        return alike
    among_others, raised = np.zeros((2, len(colours)), bool)
    pairs = np.concatenate([borders[:, :2], borders[:, 1::-1]])
    among_others[pairs[~alike[pairs].any(axis=1), 0]] = True
    raised[pairs[among_others[pairs[:, 1]], 0]] = True
    entries = np.unique(colours, axis=0, return_inverse=True)[1]
    touched = np.unique(np.column_stack([pairs[:, 0], entries[pairs[:, 1]]]), axis=0)
    raised |= np.bincount(touched[:, 0], minlength=len(colours)) > 1
    raised[rim_of(labels)] = False
    return alike & ~raised
