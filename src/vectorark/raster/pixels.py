"""Pixels as single words, which kernels compare in one step."""

import cv2
import numpy as np

from vectorark.kernels import Array, kernel


def packed(image: Array) -> Array:
    """An RGB or RGBA picture as (height, width) uint32."""
    rgba = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA) if image.shape[2] == 3 else np.ascontiguousarray(image)
    return rgba.view("<u4")[..., 0]


@kernel
def contrast(a: int, b: int) -> int:
    """|Δred| + |Δgreen| + |Δblue| + |Δalpha| between two packed pixels."""
    total = 0
    for shift in (0, 8, 16, 24):
        total += abs((a >> shift & 255) - (b >> shift & 255))
    return total
