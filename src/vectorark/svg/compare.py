"""Where two renders of one picture differ, relative to the contrast at the spot.

A fixed threshold would miss hairlines and pale shapes, or else trip on anti-aliasing. Against the local contrast,
a feature that is missing or added scores about 1 however faint it is, while an edge that is out by a fraction of a
pixel scores that fraction.
"""

import numpy as np

from vectorark.kernels import Array, kernel

NOISE = 4  # levels of 255, lost to rounding as layers are blended
LIMIT = 0.35


@kernel
def differing_pixels(a: Array, b: Array) -> Array:
    """Where |a − b| − NOISE exceeds LIMIT times the range of both images within one pixel.

    The images are premultiplied RGBA, and alpha is compared like any other channel.
    """
    height, width = a.shape[0], a.shape[1]
    whole_a, whole_b = a.view(np.uint32), b.view(np.uint32)
    differs = np.zeros((height, width), np.bool_)
    for y in range(height):
        for x in range(width):
            if whole_a[y, x, 0] == whole_b[y, x, 0]:
                continue
            apart = 0
            for c in range(4):
                apart = max(apart, abs(np.int64(a[y, x, c]) - b[y, x, c]))
            if apart <= NOISE:
                continue
            contrast, on_border = 0, x in (0, width - 1) or y in (0, height - 1)
            for c in range(4):
                low, high = 0 if on_border else 255, 0  # beyond the image there is no ink
                for v in range(max(y - 1, 0), min(y + 2, height)):
                    for u in range(max(x - 1, 0), min(x + 2, width)):
                        low, high = min(low, a[v, u, c], b[v, u, c]), max(high, a[v, u, c], b[v, u, c])
                contrast = max(contrast, high - low)
            differs[y, x] = apart - NOISE > LIMIT * contrast
    return differs
