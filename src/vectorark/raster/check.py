"""Does an outline show its drawing? It is compared with the edges of a sharp render, in both directions."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.pixels import contrast, packed

PLAIN_EDGE = 36  # contrast between neighbouring pixels that must be outlined
FAINT_EDGE = 4  # and that may be
# In pixels of the render. An anti-aliased edge marks pixels up to 1.5 away, on both sides.
EDGE_TO_INK = 2.0
INK_TO_EDGE = 1.5
INK = 128


class Mismatch(NamedTuple):
    missed: float  # the share of the drawing's edges that have no line near them
    stray: float  # the share of the outline that has no edge near it


def mismatch(outline: Array, rgba: Array) -> Mismatch:
    """Alpha counts as a colour, so white art has edges too. A blank outline misses everything."""
    ink = outline < INK
    if not ink.any():
        return Mismatch(1.0, 0.0)
    edges = _edges(packed(rgba))
    missed = _share_apart(edges >= PLAIN_EDGE, ink, EDGE_TO_INK * len(outline) / len(rgba))
    return Mismatch(missed, _share_apart(ink, edges >= FAINT_EDGE, INK_TO_EDGE))


@kernel
def _edges(pixels: Array) -> Array:
    """Each pixel's greatest contrast with the four beside it, up to 255."""
    height, width = pixels.shape
    edges = np.zeros((height, width), np.uint8)
    for y in range(1, height - 1):
        above, row, below = pixels[y - 1], pixels[y], pixels[y + 1]
        for x in range(1, width - 1):
            here = row[x]
            across = max(contrast(here, row[x - 1]), contrast(here, row[x + 1]))
            edges[y, x] = min(max(across, contrast(here, above[x]), contrast(here, below[x])), 255)
    return edges


@kernel
def _share_apart(marks: Array, others: Array, reach: float) -> float:
    """The share of `marks` with none of `others` within `reach` of the others' pixels. Both cover the frame."""
    scale = len(others) / len(marks)
    apart = total = 0
    for y in range(len(marks)):
        row = marks[y]
        for x in range(len(row)):
            if row[x]:
                total += 1
                u, v = (x + 0.5) * scale, (y + 0.5) * scale
                apart += not (others[int(v), int(u)] or _any_near(others, u, v, reach))
    return apart / max(total, 1)


@kernel
def _any_near(marks: Array, x: float, y: float, reach: float) -> bool:
    for row in range(max(math.ceil(y - 0.5 - reach), 0), min(int(y + 0.5 + reach), len(marks))):
        for column in range(max(math.ceil(x - 0.5 - reach), 0), min(int(x + 0.5 + reach), len(marks))):
            if marks[row, column] and (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2 <= reach * reach:
                return True
    return False
