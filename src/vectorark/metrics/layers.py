"""A picture as a stack of cropped layers, so that the effect of changing one costs only that layer's area."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array

Box = tuple[slice, slice]


class Layer(NamedTuple):
    box: Box
    pixels: Array  # premultiplied RGBA of the box, from 0 to 255

    def over(self, backdrop: Array) -> Array:
        return self.pixels[..., :3] + backdrop * self.transparency()

    def transparency(self) -> Array:
        return 1 - self.pixels[..., 3:] / np.float32(255)


def ink_box(coverage: Array) -> Box:
    """The smallest box that holds every non-zero pixel; empty if there is none."""
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(coverage))
    return slice(y, y + height), slice(x, x + width)


def white_page(size: int) -> Array:
    return np.full((size, size, 3), 255, np.float32)


def overlays(top_down: Iterable[Layer], size: int) -> list[Layer]:
    """For each layer, from the bottom up: all that is painted after it, merged and cut to its box."""
    above = np.zeros((size, size, 4), np.float32)
    found = []
    for box, pixels in top_down:
        found.append(Layer(box, above[box].round().astype(np.uint8)))
        above[box] += pixels * Layer(box, above[box]).transparency()
    return found[::-1]
