"""How far two renders of one picture differ, relative to the contrast at the spot.

A fixed threshold would miss hairlines and pale shapes, or else trip on anti-aliasing. Against the local contrast,
a feature that is missing or added scores about 1 however faint it is, while an edge that is out by a fraction of a
pixel scores that fraction.
"""

from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, kernel

NOISE = 4  # levels of 255, lost to rounding as layers are blended


class Difference(NamedTuple):
    score: float
    x: int
    y: int


def difference(a: Array, b: Array, noise: int = NOISE) -> Difference:
    """The worst spot of two premultiplied RGBA images. Alpha is compared like any other channel."""
    return Difference(*_worst(a, b, noise))


@kernel
def _worst(a: Array, b: Array, noise: int) -> tuple[float, int, int]:
    """The greatest (|a − b| − noise) / contrast, where contrast is the range of both images within one pixel."""
    height, width = a.shape[0], a.shape[1]
    worst, worst_x, worst_y = 0.0, 0, 0
    for y in range(height):
        for x in range(width):
            apart = 0
            for c in range(4):
                apart = max(apart, abs(np.int64(a[y, x, c]) - b[y, x, c]))
            if apart <= noise:
                continue
            contrast, on_border = 0, x in (0, width - 1) or y in (0, height - 1)
            for c in range(4):
                low, high = 0 if on_border else 255, 0  # beyond the image there is no ink
                for v in range(max(y - 1, 0), min(y + 2, height)):
                    for u in range(max(x - 1, 0), min(x + 2, width)):
                        low, high = min(low, a[v, u, c], b[v, u, c]), max(high, a[v, u, c], b[v, u, c])
                contrast = max(contrast, high - low)
            if apart - noise > worst * contrast:
                worst, worst_x, worst_y = (apart - noise) / contrast, x, y
    return worst, worst_x, worst_y
