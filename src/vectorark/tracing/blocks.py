"""Pixel art, QR codes and whatever else is made of whole pixels on purpose: its blocks are traced exactly.

The picture is cut along every row and column where anything changes, which leaves a grid of cells of one colour.
"""

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import SHARP
from vectorark.raster.pixels import packed
from vectorark.recover.candidate import Candidate, filled, page_of
from vectorark.svg.drawing import FRAME
from vectorark.tracing.cracks import DOWN, LEFT, OTHER, RIGHT, SIDE, UP
from vectorark.tracing.pieces import borders_of, pieces_of
from vectorark.tracing.segment import MAX_REGIONS, Regions
from vectorark.tracing.stacking import Stack, stacked

TOLERANCE = 0.05  # pixels, for writing
MAX_CELLS, MAX_COLOURS = 256, 256  # cells along a side
SPRITE_SIDE, SPRITE_COLOURS = 64, 64  # for art whose blocks are single pixels
DENSE = 0.25  # a larger picture is such art too, if this share of its neighbouring pixels differ
OFF_BLEND = 2.5  # levels
_CORNERS = np.array([{UP: (0, 0), RIGHT: (1, 0), DOWN: (1, 1), LEFT: (0, 1)}[side] for side in range(4)])


def trace_blocks(rgba: Array) -> Candidate | None:
    """None if the picture is not made of blocks."""
    pixels = packed(rgba)
    xs, ys = _cuts(pixels.T), _cuts(pixels)
    if max(len(xs), len(ys)) > MAX_CELLS + 1:
        return None
    cells = rgba[np.ix_(ys[:-1], xs[:-1])]
    entries = np.unique(packed(cells), return_inverse=True)[1]
    least = min(np.diff(xs).min(), np.diff(ys).min())
    if entries.max() >= MAX_COLOURS or (least == 1 and not _is_sprite(cells, entries, pixels.shape)):
        return None
    labels = pieces_of(entries)
    areas = np.bincount(labels.ravel())
    if len(areas) > MAX_REGIONS:
        return None
    colours = np.empty((len(areas), 4))
    colours[labels] = cells
    stack, unit = stacked(Regions(labels, colours, areas, borders_of(labels, cells))), max(pixels.shape) / FRAME
    shapes = stack.shapes(
        lambda cracks, region, _: _outline(cracks, region, stack, xs, ys, least / 2) / (unit, unit, 1)
    )
    return filled(shapes, stack.page, page_of((rgba.shape[1], rgba.shape[0])))


def _cuts(pixels: Array) -> Array:
    return np.concatenate([[0], np.flatnonzero((pixels[1:] != pixels[:-1]).any(axis=1)) + 1, [len(pixels)]])


def _is_sprite(cells: Array, entries: Array, shape: tuple[int, ...]) -> bool:
    """Small or dense, with few colours, and none of them there mostly to anti-alias others."""
    changes = np.count_nonzero(np.diff(entries, axis=0)) + np.count_nonzero(np.diff(entries, axis=1))
    if entries.max() >= SPRITE_COLOURS or (max(shape) > SPRITE_SIDE and changes < 2 * DENSE * shape[0] * shape[1]):
        return False
    blends = _blends(cells) | _blends(cells.swapaxes(0, 1)).T
    return bool((np.bincount(entries.ravel(), blends.ravel()) <= np.bincount(entries.ravel()) / 2).all())


def _blends(cells: Array) -> Array:
    """Whether each cell's colour lies between those above and below it, or is translucent."""
    colours = np.pad(cells.astype(float), ((1, 1), (0, 0), (0, 0)), "edge")
    step, span = colours[1:-1] - colours[:-2], colours[2:] - colours[:-2]
    share = (step * span).sum(axis=2) / (span * span).sum(axis=2).clip(1)
    between = (share > 0) & (share < 1) & (np.abs(step - share[..., None] * span).max(axis=2) < OFF_BLEND)
    return between | (cells[..., 3] % 255 > 0)


def _outline(cracks: Array, region: int, stack: Stack, xs: Array, ys: Array, depth: float) -> Array:
    """Sharp vertices, in pixels. Each covered side reaches under its cover as a trapezoid, so that no seam shows."""
    covered = stack.hides[cracks[:, OTHER]] > stack.ranks[region]
    kinds = 2 * cracks[:, SIDE] + covered
    firsts = np.flatnonzero(kinds != np.roll(kinds, 1))
    column, row = (cracks[firsts, :2] + _CORNERS[cracks[firsts, SIDE]]).T
    starts, covered = xs[column] + 1j * ys[row], covered[firsts]
    ends = np.roll(starts, -1)
    ahead = depth * (ends - starts) / np.abs(ends - starts)
    points = np.column_stack([starts, starts + ahead * (1 - 1j), ends - ahead * (1 + 1j)])
    points = points[np.column_stack([np.ones_like(covered), covered, covered & (points[:, 1] != points[:, 2])])]
    turns = ((points - np.roll(points, 1)).conj() * (np.roll(points, -1) - points)).imag
    return np.column_stack([points.real, points.imag, np.full(len(points), SHARP)])[turns != 0]
