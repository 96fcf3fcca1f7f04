"""Improve a stack one shape at a time: its height, its colours, and whether it is filled, stroked or both."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.recover.cells import Cells
from vectorark.recover.inks import KK, best_ink, gather
from vectorark.recover.masks import FILL, STROKE
from vectorark.recover.order import TIE
from vectorark.recover.stack import Colour, Stack, cell_errors, dot, ink_of, minus

STROKE_GAIN = 0.0002  # the MSE that a stroke must save to be added to a fill (VectorArk, section 7.4)
_PLAIN_STROKE = (24 / 255) ** 2  # or, if it is small, this much at each of its pixels
_PLAIN_FILL = (3 / 255) ** 2  # what a fill must save at each of its pixels to be added to a stroke
_SWEEPS = 6
_WORK = 2e7  # pairs of layers that all the sweeps after the first may visit
_OUTLIER = 3 * (8 / 255) ** 2  # |difference|² at which a cell's vote is halved
_OFF_COLOUR = 3 * (48 / 255) ** 2
_BLACK = (0.0, 0.0, 0.0, 1.0)

# The gap that a shape is in, whether it must stay there, and whether its ink must be opaque.
Rules = tuple[int, bool, bool]


def restack(cells: Cells, stack: Stack, bands: Array, lines: Array, opaque: bool = False) -> None:
    """Give each shape in turn its best height and paint, then again those whose neighbours have changed.

    `bands` holds the colour that each shape's stroke would have, clear if it can have none. The shapes marked in
    `lines` become a bare stroke rather than a bare fill where the picture does not tell. With `opaque`, no ink
    is translucent.
    """
    stale = np.ones(len(lines), bool)
    for _ in range(min(_SWEEPS, 1 + int(_WORK / (1 + np.square(np.diff(cells.starts)).sum())))):
        stack.heights[np.argsort(stack.heights)] = np.arange(len(lines))
        _sweep(cells, stack, bands, lines, opaque, np.argsort(-stack.heights), stale)
        if not stale.any():
            break


def purify(cells: Cells, stack: Stack) -> None:
    """Refit the colours to the cells that agree with them, so that blur and misplaced edges leave no tint."""
    everywhere = np.arange(len(cells.weights))
    for _ in range(2):
        weights = cells.weights / (1 + cell_errors(cells, stack, everywhere) / _OUTLIER)
        _recolour(cells._replace(weights=weights), stack)


@kernel
def _neighbours(cells: Cells, heights: Array, shape: int, gaps: Array) -> Array:
    """The shapes that share a cell with this one, bottom first. Sets the gap above each in `gaps`, which held zeros."""
    found, n = np.empty(len(heights), np.int64), 0
    for cell in cells.touched[cells.shape_starts[shape] : cells.shape_starts[shape + 1]]:
        for other in cells.shapes[cells.starts[cell] : cells.starts[cell + 1]]:
            if other != shape and gaps[other] == 0:
                gaps[other], i, n = 1, n, n + 1
                while i > 0 and heights[found[i - 1]] > heights[other]:
                    found[i], i = found[i - 1], i - 1
                found[i] = other
    for i in range(n):
        gaps[found[i]] = i + 1
    return found[:n]


@inner
def _gap_of(heights: Array, shape: int, neighbours: Array) -> int:
    gap = 0
    while gap < len(neighbours) and heights[neighbours[gap]] < heights[shape]:
        gap += 1
    return gap


@inner
def _best_gap(sums: Array, rules: Rules, unseen: Colour) -> tuple[int, Colour, float, float]:
    """The gap, the ink there, the change to the error and the area that shows. A tie stays where it is."""
    best, pinned, opaque = rules
    ink, least = best_ink(sums[best], unseen, opaque)
    for gap in range(0 if pinned else len(sums)):
        other, change = best_ink(sums[gap], unseen, opaque)
        if change < least - TIE:
            best, ink, least = gap, other, change
    return best, ink, least, sums[best, KK]


@inner
def _height_in(heights: Array, neighbours: Array, gap: int, shape: int) -> float:
    """Off-centre by an amount of the shape's own, so that no two shapes come to the same height."""
    low = heights[neighbours[gap - 1]] if gap else heights[neighbours[0]] - 1
    high = heights[neighbours[gap]] if gap < len(neighbours) else low + 1
    return low + (high - low) * (0.4 + 0.2 * shape / len(heights))


@inner
def _set_ink(inks: Array, shape: int, part: int, ink: Colour) -> bool:
    """Returns whether the change is plain to see."""
    change = minus(ink, ink_of(inks, shape, part))
    for channel in range(4):
        inks[shape, part, channel] = ink[channel]
    return dot(change, change) > 3 * _PLAIN_FILL


@inner
def _doubt(ink: Colour, band: Colour) -> float:
    """The price of an opaque stroke that is not of the colour that the probes saw: it may be another's blurred rim."""
    return 3 * STROKE_GAIN if ink[3] == 1 and dot(minus(ink, band), minus(ink, band)) > _OFF_COLOUR else 0.0


@kernel
def _choose(
    cells: Cells, stack: Stack, shape: int, band: Colour, line: bool, gaps: Array, count: int, rules: Rules
) -> tuple[int, Colour, Colour]:
    """A shape's best gap, fill and stroke. If any paint would make the picture worse, it gets none."""
    (now, _, opaque), old = rules, ink_of(stack.inks, shape, FILL)
    old, none = old if old[3] > 0 else _BLACK, minus(band, band)
    gap, fill, least, _ = _best_gap(gather(cells, stack, shape, FILL, none, gaps, count), rules, old)
    stroke, filled = none, least
    if band[3] > 0:
        at, ink, stroked, area = _best_gap(gather(cells, stack, shape, STROKE, none, gaps, count), rules, band)
        stroked += _doubt(ink, band)
        if stroked < filled + (TIE if line else -TIE):
            gap, fill, stroke, least = at, none, ink, stroked
        at, ink, both, inside = _best_gap(gather(cells, stack, shape, FILL, band, gaps, count), rules, old)
        needs_stroke = filled - both > 3 * min(STROKE_GAIN, STROKE_GAIN / 20 + _PLAIN_STROKE * area)
        enough = stroked - TIE - 3 * _PLAIN_FILL * inside
        if needs_stroke and both < enough:
            edge, both = best_ink(gather(cells, stack, shape, STROKE, ink, gaps, count)[at], band, opaque)
            if both + _doubt(edge, band) < enough:
                gap, fill, stroke, least = at, ink, edge, both
    return (now, none, none) if least > TIE else (gap, fill, stroke)


@kernel
def _sweep(cells: Cells, stack: Stack, bands: Array, lines: Array, opaque: bool, turns: Array, stale: Array) -> None:
    gaps = np.zeros(len(turns), np.int64)
    for shape in turns:
        if not stale[shape]:
            continue
        neighbours = _neighbours(cells, stack.heights, shape, gaps)
        now = _gap_of(stack.heights, shape, neighbours)
        rules = now, cells.crowded[shape], opaque
        band = bands[shape, 0], bands[shape, 1], bands[shape, 2], bands[shape, 3]
        gap, fill, stroke = _choose(cells, stack, shape, band, lines[shape], gaps, len(neighbours) + 1, rules)
        changed = _set_ink(stack.inks, shape, FILL, fill) | _set_ink(stack.inks, shape, STROKE, stroke) | (gap != now)
        if gap != now:
            stack.heights[shape] = _height_in(stack.heights, neighbours, gap, shape)
        stale[shape] = False
        for other in neighbours:
            stale[other], gaps[other] = stale[other] or changed, 0


@kernel
def _recolour(cells: Cells, stack: Stack) -> None:
    gaps = np.zeros(len(stack.heights), np.int64)
    for shape in range(len(stack.heights)):
        neighbours = _neighbours(cells, stack.heights, shape, gaps)
        now = _gap_of(stack.heights, shape, neighbours)
        for part in range(2):
            if stack.inks[shape, part, 3] > 0:
                fixed = ink_of(stack.inks, shape, 1 - part)
                sums = gather(cells, stack, shape, part, fixed, gaps, len(neighbours) + 1)
                _set_ink(stack.inks, shape, part, best_ink(sums[now], ink_of(stack.inks, shape, part), False)[0])
        for other in neighbours:
            gaps[other] = 0
