"""Undo blur and anti-aliasing, so that the tracer sees steps and draws no halo bands.

Across a blurred edge the colour changes fastest at the edge itself. Walking from any pixel towards the gentler change
therefore leads away from the edge, to the flat colour of the pixel's own side or to the crest of a thin line.
"""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.pixels import contrast

LONGEST_WALK = 12


def sharpened(pixels: Array) -> Array:
    """Packed pixels, each replaced by the colour at the end of its walk."""
    steps = _steps(pixels).ravel()
    return _walked(pixels.ravel(), steps, np.flatnonzero(steps != 0)).reshape(pixels.shape)


@kernel
def _steps(pixels: Array) -> Array:
    """Every pixel's step. Without a branch to skip flat colour, the loop vectorises and is faster."""
    height, width = pixels.shape
    steps = np.zeros((height, width), np.int32)
    for y in range(1, height - 1):
        above, row, below, out = pixels[y - 1], pixels[y], pixels[y + 1], steps[y]
        for x in range(width - 2):
            here, left, right, up, down = row[x + 1], row[x], row[x + 2], above[x + 1], below[x + 1]
            before, after, over, under = (
                contrast(here, left),
                contrast(here, right),
                contrast(here, up),
                contrast(here, down),
            )
            along, down_by = _step(before, after, contrast(left, right)), _step(over, under, contrast(up, down))
            out[x + 1] = down_by * width if over + under > before + after else along  # the axis of greater change
    return steps


@inner
def _step(before: int, after: int, across: int) -> int:
    """−1 or 1, towards the more alike neighbour; 0 on flat colour and on crests."""
    return ((min(before, after) != 0) & (across >= max(before, after))) * (1 - 2 * (before <= after))


@kernel
def _walked(colours: Array, steps: Array, walkers: Array) -> Array:
    sharp = colours.copy()
    for start in walkers:
        at = start + steps[start]
        for _ in range(LONGEST_WALK):
            if steps[at] + steps[at + steps[at]] == 0:  # at rest, or on a ledge whose two pixels point at each other
                break
            at += steps[at]
        sharp[start] = colours[at]
    return sharp
