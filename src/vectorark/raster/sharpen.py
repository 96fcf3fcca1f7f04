"""Undo blur and anti-aliasing, so that the tracer sees steps and draws no halo bands.

Across a blurred edge the colour changes fastest at the edge itself. Walking from any pixel towards the gentler change
therefore leads away from the edge, to the flat colour of the pixel's own side or to the crest of a thin line.
"""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.pixels import contrast

LONGEST_WALK = 12


@kernel
def sharpened(pixels: Array) -> Array:
    """Packed pixels, each replaced by the colour at the end of its walk."""
    height, width = pixels.shape
    colours = pixels.ravel()
    steps = np.zeros(height * width, np.int32)
    walkers, count = np.empty(height * width, np.int32), 0
    for y in range(1, height - 1):
        above, row, below = pixels[y - 1], pixels[y], pixels[y + 1]
        for x in range(1, width - 1):
            here, left, right, up, down = row[x], row[x - 1], row[x + 1], above[x], below[x]
            if (here ^ left) | (here ^ right) | (here ^ up) | (here ^ down):
                step = _step(here, left, right, up, down, width)
                steps[y * width + x], walkers[count] = step, y * width + x
                count += step != 0

    sharp = colours.copy()
    for start in walkers[:count]:
        at = start + steps[start]
        for _ in range(LONGEST_WALK):
            if steps[at] + steps[at + steps[at]] == 0:  # at rest, or on a ledge whose two pixels point at each other
                break
            at += steps[at]
        sharp[start] = colours[at]
    return sharp.reshape(height, width)


@kernel
def _step(here: int, left: int, right: int, up: int, down: int, width: int) -> int:
    """The offset of the more alike neighbour on the axis of greater change; 0 on flat colour and on crests."""
    before, after, across, stride = contrast(here, left), contrast(here, right), contrast(left, right), 1
    above, below = contrast(here, up), contrast(here, down)
    if above + below > before + after:
        before, after, across, stride = above, below, contrast(up, down), width
    if min(before, after) == 0 or across < max(before, after):
        return 0
    return -stride if before <= after else stride
