"""The `canny` tracer: ridges of the colour gradient, with no notion of a region. Its lines may break or stop short."""

import cv2
import numpy as np

from vectorark.kernels import Array

WEAK, STRONG = 12, 24  # Sobel's response in the channel that changes most, which is four times a sharp step
_NEIGHBOURS = (1, 0), (0, 1), (1, 1), (-1, 1)


def trace_canny(rgb: Array) -> Array:
    """A line (x0, y0, x1, y1) between the centres of every two edge pixels that touch."""
    edges = np.pad(cv2.Canny(rgb, WEAK, STRONG, L2gradient=True), 1).astype(bool)
    y, x = np.divmod(np.flatnonzero(edges), edges.shape[1])
    pairs = [np.stack([x, y, x + dx, y + dy], axis=1)[edges[y + dy, x + dx]] for dx, dy in _NEIGHBOURS]
    return np.concatenate(pairs) - 0.5
