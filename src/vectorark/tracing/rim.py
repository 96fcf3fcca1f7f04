"""The outermost pixels of a picture, which say what its page is."""

import numpy as np

from vectorark.kernels import Array
from vectorark.raster.pixels import packed


def rim_of(image: Array) -> Array:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def commonest_on_rim(rgba: Array) -> Array:
    colours, counts = np.unique(rim_of(packed(rgba)), return_counts=True)
    return colours[[counts.argmax()]].view(np.uint8)
