"""Put neighbours next to each other in the file, as far as that leaves the picture alone."""

import numpy as np

from vectorark.kernels import Array
from vectorark.svg.geometry.bounds import Box, extent

_CELLS = 128


def neighbourly_order(boxes: Array, page: Box, margin: float) -> list[int]:
    """From each shape go to the nearest one that has nothing left to wait for.

    Shapes whose boxes come within twice `margin` keep their order, since they may share a pixel.
    """
    boxes = np.clip(boxes - np.tile(page[:2], 2), 0, [page[2] - page[0], page[3] - page[1]] * 2)
    centres = (boxes[:, :2] + boxes[:, 2:]) @ np.array([0.5, 0.5j])
    cells = (boxes + margin * np.array([-1, -1, 1, 1])) * _CELLS / extent(page)
    above, waiting = _constraints(np.clip(cells, 0, _CELLS - 1).astype(int))
    order: list[int] = []
    ready = np.flatnonzero(waiting == 0)
    while len(ready):
        nearest = np.abs(centres[ready] - centres[order[-1]]).argmin() if order else 0
        order.append(int(ready[nearest]))
        freed = np.array(above[order[-1]], int)
        waiting[freed] -= 1
        ready = np.concatenate([ready[:nearest], ready[nearest + 1 :], freed[waiting[freed] == 0]])
    shorter = np.abs(np.diff(centres[order])).sum() < np.abs(np.diff(centres)).sum()
    return order if shorter else sorted(order)


def _constraints(cells: Array) -> tuple[list[list[int]], Array]:
    """The shapes that lie directly on each one in some cell, and how many each lies directly on."""
    latest = np.full((_CELLS, _CELLS), -1)
    above: list[list[int]] = [[] for _ in cells]
    waiting = np.zeros(len(cells), int)
    for shape, (left, top, right, bottom) in enumerate(cells.tolist()):
        patch = latest[top : bottom + 1, left : right + 1]
        for below in np.flatnonzero(np.bincount(patch.ravel() + 1)[1:]):
            above[below].append(shape)
            waiting[shape] += 1
        patch[:] = shape
    return above, waiting
