"""A picture as a stack of cropped layers, so that the effect of changing one costs only that layer's area."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, kernel

Box = tuple[slice, slice]


class Layer(NamedTuple):
    box: Box
    pixels: Array  # uint8 premultiplied RGBA of the box

    def paint(self, page: Array) -> Array:
        """Lay it over a float RGB page, and give how far each channel of its box moved."""
        return _paint(page, self.box[0].start, self.box[1].start, self.pixels)


def ink_box(coverage: Array) -> Box:
    """The smallest box that holds every non-zero pixel; empty if there is none."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(coverage))
    return slice(y, y + height), slice(x, x + width)


def white_page(size: int) -> Array:
    return np.full((size, size, 3), 255, np.float32)


def exposures(top_down: Iterable[Layer], size: int) -> list[Array]:
    """For each layer, from the bottom up: the share of each pixel of its box that shows through all that follows."""
    clear, found = np.ones((size, size), np.float32), []
    for box, pixels in top_down:
        found.append(clear[box].copy())
        clear[box] *= 1 - pixels[..., 3] / np.float32(255)
    return found[::-1]


@kernel
def _paint(page: Array, top: int, left: int, pixels: Array) -> Array:
    height, width = pixels.shape[:2]
    moved = np.empty((height, width, 3), np.float32)
    for y in range(height):
        row = page[top + y, left:]
        for x in range(width):
            alpha = pixels[y, x, 3] * np.float32(1 / 255)
            for channel in range(3):
                step = pixels[y, x, channel] - alpha * row[x, channel]
                row[x, channel] += step
                moved[y, x, channel] = abs(step)
    return moved
