"""A first paint order: overlap components, containment constraints and a capped search (VectorArk, section 7.3)."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.cells import Cells
from vectorark.recover.masks import FILL, STROKE
from vectorark.recover.stack import Stack, cell_errors

MAX_ORDERINGS = 120
TIE = 1e-6  # of the mean over pixels of |colour difference|²
_MAX_ENUMERATED = 7  # shapes; with more, even counting the orderings is slow
_CONTAINED = 0.99  # of a shape's area

Overlaps = list[dict[int, float]]  # for each shape, the area that it shares with each shape that it meets


def search_order(cells: Cells, stack: Stack) -> None:
    """Give each component its ordering of least error. A tie goes to the order of the shapes' indices.

    A component with too many orderings has only two tried: that order, and the largest shape first.
    """
    overlaps, areas = _overlaps(cells, stack)
    shared = np.diff(cells.starts) > 1
    for component in _components(overlaps):
        mine = np.concatenate([cells.touched[cells.shape_starts[s] : cells.shape_starts[s + 1]] for s in component])
        chosen, least, best = np.unique(mine[shared[mine]]), np.inf, component
        for ordering in _candidates(component, overlaps, areas, cells.crowded):
            stack.heights[ordering] = component
            if (error := float(cell_errors(cells, stack, chosen) @ cells.weights[chosen])) < least - TIE:
                least, best = error, ordering
        stack.heights[best] = component


def paint_order(cells: Cells, stack: Stack) -> Array:
    """The shapes from the bottom up. Those that do not overlap keep the order of their indices where they can."""
    heights, (overlaps, _) = stack.heights.tolist(), _overlaps(cells, stack)
    beneath = [sum(heights[other] < heights[shape] for other in met) for shape, met in enumerate(overlaps)]
    crowded = np.flatnonzero(cells.crowded)  # not all of their overlaps are known
    turns = np.arange(len(heights))
    turns[crowded[np.argsort(stack.heights[crowded])]] = np.arange(-len(crowded), 0)
    ready, order = sorted((turns[shape], shape) for shape, count in enumerate(beneath) if not count), []
    while ready:
        order.append(shape := heapq.heappop(ready)[1])
        for other in overlaps[shape]:
            beneath[other] -= heights[other] > heights[shape]
            if heights[other] > heights[shape] and not beneath[other]:
                heapq.heappush(ready, (turns[other], other))
    return np.array(order)


def _components(overlaps: Overlaps) -> Iterator[list[int]]:
    """The connected sets of two or more shapes, each sorted."""
    seen: set[int] = set()
    for first, met in enumerate(overlaps):
        if met and first not in seen:
            component = [first]
            seen.add(first)
            for shape in component:
                component += (new := overlaps[shape].keys() - seen)
                seen |= new
            yield sorted(component)


def _candidates(component: list[int], overlaps: Overlaps, areas: Array, crowded: Array) -> list[list[int]]:
    by_area = sorted(component, key=lambda shape: (not crowded[shape], -areas[shape]))
    if crowded[component].any():
        return [by_area]
    if len(component) <= _MAX_ENUMERATED:
        containers = {
            shape: {
                o for o, area in overlaps[shape].items() if _CONTAINED * areas[shape] <= area < _CONTAINED * areas[o]
            }
            for shape in component
        }
        found = list(islice(orderings([], component, overlaps, containers), MAX_ORDERINGS + 1))
        if len(found) <= MAX_ORDERINGS:
            return found
    return [component, by_area]


def orderings(
    placed: list[int], left: Sequence[int], overlaps: Overlaps, containers: dict[int, set[int]]
) -> Iterator[list[int]]:
    """The ways to go on that put each shape after its containers.

    Orderings that differ only by swapping shapes that do not overlap paint alike, so only the first of them is given.
    """
    if not left:
        yield placed
    for shape in left:
        stop = next((other for other in reversed(placed) if other in overlaps[shape] or other > shape), None)
        if containers[shape].isdisjoint(left) and (stop is None or stop in overlaps[shape]):
            yield from orderings([*placed, shape], [other for other in left if other != shape], overlaps, containers)


def _overlaps(cells: Cells, stack: Stack) -> tuple[Overlaps, Array]:
    """Of the shapes as they are painted, and their areas."""
    covers = cells.covers * (stack.inks[cells.shapes, :, 3] > 0)
    covers = np.maximum(covers[:, FILL], covers[:, STROKE])
    shared, overlaps = np.zeros(len(stack.heights)), []
    for shape in range(len(stack.heights)):
        others, areas = _shared_areas(cells, covers, shape, shared)
        overlaps.append(dict(zip(others.tolist(), areas.tolist(), strict=True)))
    return overlaps, np.array([met.pop(shape, 0.0) for shape, met in enumerate(overlaps)])


@kernel
def _shared_areas(cells: Cells, covers: Array, shape: int, shared: Array) -> tuple[Array, Array]:
    """The shapes that this one meets, itself too, and Σ min(its cover, theirs). `shared` is scratch, left as zeros."""
    others, n = np.empty(len(shared), np.int64), 0
    for cell in cells.touched[cells.shape_starts[shape] : cells.shape_starts[shape + 1]]:
        own = cells.starts[cell]
        while cells.shapes[own] != shape:
            own += 1
        for layer in range(cells.starts[cell], cells.starts[cell + 1]):
            other, area = cells.shapes[layer], min(covers[own], covers[layer]) * cells.weights[cell]
            if area > 0 and shared[other] == 0:
                others[n], n = other, n + 1
            shared[other] += area
    areas = np.empty(n)
    for i in range(n):
        areas[i], shared[others[i]] = shared[others[i]], 0.0
    return others[:n], areas
