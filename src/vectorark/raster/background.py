"""Put a picture with transparency on a page against which its silhouette shows."""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.svg.geometry.rasterise import over

# In order of preference. No art is near all of them along much of its rim.
PAGES = np.array([(255, 255, 255), (0, 0, 0), (128, 128, 128), (255, 0, 255), (0, 255, 0), (0, 128, 255)])
AMPLE_CONTRAST = 90
RIM_DEPTH = 2  # pixels: past the anti-aliasing


def on_contrasting_page(rgba: Array) -> Array:
    """Premultiplied RGBA as RGB: on white, unless another page shows the rim of the art better."""
    red, green, blue = PAGES[_faintness(rgba, PAGES).argmin()].tolist()
    return over(rgba, (red, green, blue))


@kernel
def _faintness(rgba: Array, pages: Array) -> Array:
    """For each page, Σ (shortfall from ample contrast)² over the fully covered pixels beside the page."""
    height, width = rgba.shape[:2]
    faintness = np.zeros(len(pages), np.int64)
    for y in range(RIM_DEPTH, height - RIM_DEPTH):
        for x in range(RIM_DEPTH + y % 4, width - RIM_DEPTH, 4):  # a sample that meets every row and column
            alpha = np.int64(rgba[y, x, 3])
            if alpha == 0:
                continue
            above, below = rgba[y - RIM_DEPTH, x, 3], rgba[y + RIM_DEPTH, x, 3]
            left, right = rgba[y, x - RIM_DEPTH, 3], rgba[y, x + RIM_DEPTH, 3]
            if not min(above, below, left, right) < alpha >= max(above, below, left, right):
                continue
            for page in range(len(pages)):
                shown = 0
                for channel in range(3):
                    shown += abs(rgba[y, x, channel] - pages[page, channel] * alpha // 255)
                faintness[page] += max(AMPLE_CONTRAST - shown, 0) ** 2
    return faintness
