"""Undo blur and noise, and enlarge a small picture, on the assumption that its colours are flat between edges.

This minimises  Σ trust·(blur(u) − picture)² + weight·Σ φ(|∇u|)  by the alternating direction method. The gradient is
taken over all planes together, so chroma follows luma's edges, and φ is concave, so a step costs less than a ramp.
Blur and the Laplacian are both diagonal under the cosine transform.
"""

import math

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.picture import FROM_PLANES, Picture, to_planes

ROUNDS = 14
ENOUGH_SIDE = 200  # a smaller picture is enlarged
MAX_ZOOM = 8
STIFFNESS = 0.05  # how strongly u is held to its shrunken gradient
LEAST_STEP, NOISE_STEP = 14.0, 10.0  # a gradient below the sum, with noise in levels, shrinks to nothing
CONCAVITY = 0.6


def restored(picture: Picture) -> tuple[Array, int]:
    """Premultiplied RGBA with sharp, anti-aliased edges, and how many times larger than the picture it is."""
    height, width = picture.pixels.shape[:2]
    zoom = min(math.ceil(ENOUGH_SIDE / max(height, width)), MAX_ZOOM)
    if zoom == 1 and not picture.blur and not picture.noise:
        return picture.pixels, zoom
    rows, columns = (2 * cv2.getOptimalDFTSize((side + 1) // 2) for side in (height, width))
    planes = to_planes(cv2.copyMakeBorder(picture.pixels, 0, rows - height, 0, columns - width, cv2.BORDER_REPLICATE))
    count = 3 if picture.pixels[..., 3].min() == 255 else 4
    data, gains = np.empty((2, count, rows * zoom, columns * zoom), np.float32)
    for plane in range(count):
        data[plane], gains[plane] = _spectra(planes[..., plane], picture.blurs[plane], picture.trust[plane], zoom)
    u, pull, slack = np.empty_like(data), np.zeros_like(data), np.zeros((2, *data.shape), np.float32)
    threshold = LEAST_STEP + NOISE_STEP * min(picture.noise, 4)
    for done in range(ROUNDS):
        if done:
            _shrink(u, slack, pull, threshold)
        for plane in range(count):
            u[plane] = cv2.idct(data[plane] + gains[plane] * cv2.dct(pull[plane]))
    full = cv2.merge([*u, *[np.full_like(u[0], planes[0, 0, 3])] * (4 - count)])
    rgba = cv2.transform(full[: height * zoom, : width * zoom], FROM_PLANES).clip(0, 255)
    return np.minimum(rgba, rgba[..., 3:]).round().astype(np.uint8), zoom


def _spectra(plane: Array, blur: float, trust: float, zoom: int) -> tuple[Array, Array]:
    """u's spectrum is data + gain · (the pull's spectrum). Frequencies beyond the picture's own are unobserved."""
    rows, columns = plane.shape
    down, across = (np.pi * np.arange(side * zoom) / (side * zoom) for side in plane.shape)
    variance = (blur**2 + 1 / 12) * zoom**2 - 1 / 12
    response, observed = np.zeros((2, len(down), len(across)))
    response[:rows, :columns] = np.outer(*(np.exp(-variance * w**2 / 2) for w in (down[:rows], across[:columns])))
    observed[:rows, :columns] = cv2.dct(np.ascontiguousarray(plane)) * zoom
    stiffness = STIFFNESS * zoom
    total = trust * response**2 + stiffness * np.add.outer(2 - 2 * np.cos(down), 2 - 2 * np.cos(across))
    return trust * response * observed / total, stiffness / total


@kernel
def _shrink(u: Array, slack: Array, pull: Array, threshold: float) -> None:
    """With g = ∇u + slack:  slack = g · min((threshold / |g|)^(1 + CONCAVITY), 1)  and  pull = ∇ᵀ(g − 2·slack)."""
    planes, height, width = u.shape
    pull[:] = 0
    for y in range(height):
        below = min(y + 1, height - 1)
        for x in range(width):
            right, square = min(x + 1, width - 1), 0.0
            for c in range(planes):
                slack[0, c, y, x] += u[c, y, right] - u[c, y, x]
                slack[1, c, y, x] += u[c, below, x] - u[c, y, x]
                square += slack[0, c, y, x] ** 2 + slack[1, c, y, x] ** 2
            lost = (threshold**2 / square) ** ((1 + CONCAVITY) / 2) if square > threshold**2 else 1.0
            for c in range(planes):
                across, down = slack[0, c, y, x] * (1 - 2 * lost), slack[1, c, y, x] * (1 - 2 * lost)
                slack[0, c, y, x] *= lost
                slack[1, c, y, x] *= lost
                pull[c, y, x] -= across + down
                pull[c, y, right] += across
                pull[c, below, x] += down
