"""The picture cut into cells: sets of pixels that have one colour and lie under the same shapes to the same extent.

Every question about colour and order has the same answer for all of a cell, and an icon has only a few thousand.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.recover.masks import FILL, STROKE, Mask

MAX_DEPTH = 24  # a cell lists only this many of the shapes on it, the smallest
_LEVELS = 15  # of coverage, above none
_STEEP = 24  # the range of levels about a pixel at which its weight is halved
_LEAST_WEIGHT = 0.1
_MIXER = 0x1E3779B97F4A7C15


class Cells(NamedTuple):
    """A *layer* is one shape on one cell. Each cell's layers are consecutive, in an order that kernels may change."""

    colours: Array  # (cells, 4) the mean of the picture, premultiplied, from 0 to 1
    weights: Array  # (cells,) shares of the picture, less at its edges
    starts: Array  # (cells + 1,) into layers
    shapes: Array  # (layers,)
    covers: Array  # (layers, 2) by the shape's fill and by its stroke, from 0 to 1
    shape_starts: Array  # (shapes + 1,) into `touched`
    touched: Array  # (layers,) each shape's cells
    crowded: Array  # (shapes,) whether a cell had no room for the shape
    labels: Array  # (size, size) each pixel's cell
    page: Array  # (4,) what lies under all shapes

    def owners(self) -> Array:
        """Each layer's cell."""
        return np.repeat(np.arange(len(self.weights)), np.diff(self.starts))


def cut_cells(masks: Sequence[Mask], rgba: Array, page: Array) -> Cells:
    """Pixels are told apart by a sum of random keys, one for each fill and stroke, each times its coverage."""
    keys = np.random.default_rng(0).integers(1, 2**63, (len(masks), 2))
    signatures = (rgba.view(np.uint32)[..., 0] & 0xF0F0F0F0).astype(np.int64)
    for mask, key in zip(masks, keys, strict=True):
        _sign(signatures, *mask, key)
    labels, firsts, sums = _group(signatures, rgba, _steepness(rgba))
    depths = np.zeros(len(sums), np.int64)
    areas = [np.count_nonzero(mask.fill | mask.stroke) for mask in masks]
    found = {shape: _layers(firsts, depths, *masks[shape]) for shape in np.argsort(areas, kind="stable").tolist()}
    touched, covers, crowded = zip(*(found[shape] for shape in range(len(masks))), strict=True)
    counts, cells = list(map(len, touched)), np.concatenate(touched)
    by_cell = np.argsort(cells, kind="stable")
    return Cells(
        colours=sums[:, :4] / (255 * sums[:, 4:5]),
        weights=sums[:, 5] / labels.size,
        starts=np.append(0, np.cumsum(depths)),
        shapes=np.repeat(np.arange(len(masks)), counts)[by_cell],
        covers=np.concatenate(covers)[by_cell],
        shape_starts=np.append(0, np.cumsum(counts)),
        touched=cells,
        crowded=np.array(crowded),
        labels=labels,
        page=page / 255,
    )


def _steepness(rgba: Array) -> Array:
    """Blur and misplaced contours spoil the pixels at edges, so those count for less."""
    return cv2.morphologyEx(rgba, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))


@inner
def _level(cover: int) -> int:
    return (cover * _LEVELS + 127) // 255


@kernel
def _sign(signatures: Array, left: int, top: int, fill: Array, stroke: Array, key: Array) -> None:
    for y in range(fill.shape[0]):
        for x in range(fill.shape[1]):
            if fill[y, x] or stroke[y, x]:
                signatures[top + y, left + x] += _level(fill[y, x]) * key[FILL] + _level(stroke[y, x]) * key[STROKE]


@kernel
def _group(signatures: Array, rgba: Array, steepness: Array) -> tuple[Array, Array, Array]:
    """Each pixel's cell; the same at a cell's first pixel, −1 elsewhere; each cell's Σ RGBA, count and weight."""
    size = len(signatures)
    slots = 2 * size * size + 1
    table, known = np.full(slots, -1, np.int32), np.empty(size * size, np.int64)
    labels, firsts = np.empty((size, size), np.int32), np.full((size, size), -1, np.int32)
    cells, cell = 0, -1
    for y in range(size):
        for x in range(size):
            signature = signatures[y, x]
            if cell < 0 or known[cell] != signature:
                slot = (signature * _MIXER >> 24) % slots
                while table[slot] >= 0 and known[table[slot]] != signature:
                    slot = (slot + 1) % slots
                if table[slot] < 0:
                    table[slot], known[cells], firsts[y, x] = cells, signature, cells
                    cells += 1
                cell = table[slot]
            labels[y, x] = cell
    sums = np.zeros((cells, 6))
    for y in range(size):
        for x in range(size):
            cell, steepest = labels[y, x], 0.0
            for channel in range(4):
                sums[cell, channel] += rgba[y, x, channel]
                steepest = max(steepest, steepness[y, x, channel])
            sums[cell, 4] += 1
            sums[cell, 5] += max(1 / (1 + (steepest / _STEEP) ** 2), _LEAST_WEIGHT)
    return labels, firsts, sums


@kernel
def _layers(firsts: Array, depths: Array, left: int, top: int, fill: Array, stroke: Array) -> tuple[Array, Array, bool]:
    """The cells that one shape covers, how much of each, and whether any was full."""
    most = min(fill.size, len(depths))
    cells, covers, n, crowded = np.empty(most, np.int64), np.empty((most, 2)), 0, False
    for y in range(fill.shape[0]):
        for x in range(fill.shape[1]):
            cell = firsts[top + y, left + x]
            if cell < 0 or _level(fill[y, x]) + _level(stroke[y, x]) == 0:
                continue
            if depths[cell] == MAX_DEPTH:
                crowded = True
                continue
            depths[cell] += 1
            cells[n], covers[n, FILL] = cell, _level(fill[y, x]) / _LEVELS
            covers[n, STROKE] = _level(stroke[y, x]) / _LEVELS
            n += 1
    return cells[:n].copy(), covers[:n].copy(), crowded
