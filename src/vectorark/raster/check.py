"""Does an outline show its drawing? It is compared with the edges of a sharp render, in both directions."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.pixels import contrast, packed

PLAIN_EDGE = 36  # contrast between neighbouring pixels that must be outlined
FAINT_EDGE = 4  # and that may be
# In pixels of the render. An anti-aliased edge marks pixels up to 1.5 away, on both sides.
EDGE_TO_INK = 2.0
INK_TO_EDGE = 1.5
SEAM_CONTRAST = 200
SEAM_SIDE = 3  # pixels from a seam to plain paint
INK = 128


class Mismatch(NamedTuple):
    missed: float  # the share of the drawing's edges that have no line near them
    stray: float  # the share of the outline that has no edge near it


def mismatch(outline: Array, rgba: Array) -> Mismatch:
    """Alpha counts as a colour, so white art has edges too. A blank outline misses everything."""
    ink = outline < INK
    if not len(inked := np.flatnonzero(ink)):
        return Mismatch(1.0, 0.0)
    pixels = packed(rgba)
    edges = _edges(pixels)
    plain = np.flatnonzero(edges >= PLAIN_EDGE)
    missed = _apart(plain, len(rgba), ink, EDGE_TO_INK * len(outline) / len(rgba))
    stray = _apart(inked, len(outline), edges >= FAINT_EDGE, INK_TO_EDGE)
    seams = _count_seams(pixels, edges, missed)
    wanted = len(plain) - seams
    return Mismatch((len(missed) - seams) / max(wanted, 1), len(stray) / len(inked))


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
def _count_seams(pixels: Array, edges: Array, places: Array) -> int:
    """How many of the places lie on a seam: a faint hairline with the same paint on both sides.

    Where two shapes abut, anti-aliasing lets up to a quarter of what lies below show through. That is no edge.
    """
    seams = 0
    for place in range(len(places)):
        x, y = places[place, 0], places[place, 1]
        if edges[y, x] < SEAM_CONTRAST and min(x, y) >= SEAM_SIDE and max(x, y) < len(pixels) - SEAM_SIDE:
            for dx, dy in ((SEAM_SIDE, 0), (0, SEAM_SIDE)):
                before, after = pixels[y - dy, x - dx], pixels[y + dy, x + dx]
                crosses = max(edges[y - dy, x - dx], edges[y + dy, x + dx]) < PLAIN_EDGE
                if crosses and before != 0 and contrast(before, after) < FAINT_EDGE:
                    seams += 1
                    break
    return seams


@kernel
def _apart(places: Array, side: int, others: Array, reach: float) -> Array:
    """(x, y) of the places with none of the mask `others` within `reach` of its pixels.

    Places are rising indices into a square of pixels. Both it and the mask cover the frame.
    """
    scale = len(others) / side
    apart, count, y = np.empty((len(places), 2), np.int32), 0, 0
    for place in places:
        while place >= (y + 1) * side:
            y += 1
        x = place - y * side
        u, v = (x + 0.5) * scale, (y + 0.5) * scale
        apart[count, 0], apart[count, 1] = x, y
        count += not (others[int(v), int(u)] or _any_near(others, u, v, reach))
    return apart[:count]


@inner
def _any_near(marks: Array, x: float, y: float, reach: float) -> bool:
    for row in range(max(math.ceil(y - 0.5 - reach), 0), min(int(y + 0.5 + reach), len(marks))):
        for column in range(max(math.ceil(x - 0.5 - reach), 0), min(int(x + 0.5 + reach), len(marks))):
            if marks[row, column] and (column + 0.5 - x) ** 2 + (row + 0.5 - y) ** 2 <= reach * reach:
                return True
    return False
