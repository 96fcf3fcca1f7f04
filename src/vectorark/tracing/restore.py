"""Undo blur and noise, and enlarge a small picture, on the assumption that its colours are flat between edges.

This minimises  Σ trust·(camera(u) − picture)² + weight·Σ φ(|∇u|)  by the alternating direction method. The camera
blurs, and averages blocks of u into pixels. The gradient is taken over all planes together, so chroma follows luma's
edges, and φ is concave, so a step costs less than a ramp. The linear part is solved under the cosine transform.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.picture import FROM_PLANES, TO_PLANES, Picture, to_planes
from vectorark.tracing.rim import commonest_on_rim

ROUNDS = 14
ENOUGH_SIDE = 200  # a smaller picture is enlarged
MAX_ZOOM = 8
STIFFNESS = 0.05  # how strongly u is held to its shrunken gradient
LEAST_STEP, NOISE_STEP = 24.0, 6.0  # a gradient below the sum, with noise in levels, shrinks to nothing
CONCAVITY = 0.6
FLAT = 4  # levels
CONFINING = 0.5  # how strongly u is held to colours that exist, against its gradient


class Axis(NamedTuple):
    """For each frequency of u along one axis."""

    folded: Array  # the picture's frequency that it is seen as
    response: Array  # how strongly
    laplacian: Array


def restored(picture: Picture) -> tuple[Array, int]:
    """Premultiplied RGBA with sharp, anti-aliased edges, and how many times larger than the picture it is."""
    height, width = picture.pixels.shape[:2]
    zoom = min(math.ceil(ENOUGH_SIDE / max(height, width)), MAX_ZOOM)
    if zoom == 1 and not picture.blur and not picture.noise:
        return picture.pixels, zoom
    margin = 2 * (zoom > 1 and not picture.blur)  # an icon that touches its page's edge has an edge there
    planes = to_planes(_padded(picture.pixels, margin))
    rows, columns = planes.shape[:2]
    count = 3 if picture.pixels[..., 3].min() == 255 else 4
    seen = [cv2.dct(np.ascontiguousarray(planes[..., plane])) for plane in range(count)]
    axes = [(_axis(rows, zoom, blur), _axis(columns, zoom, blur)) for blur in picture.blurs]
    u = np.array(cv2.split(cv2.resize(planes, None, fx=zoom, fy=zoom))[:count])
    pull, slack, excess = np.empty_like(u), np.zeros((2, *u.shape), np.float32), np.zeros_like(u)
    threshold = LEAST_STEP + NOISE_STEP * min(picture.noise, 4)
    for done in range(ROUNDS):
        _confine(u, excess, pull, CONFINING / zoom**2, TO_PLANES, FROM_PLANES)
        if done:
            _shrink(u, slack, pull, threshold)
        for plane in range(count):
            spectrum = cv2.dct(pull[plane])
            _solve(spectrum, seen[plane], *axes[plane], STIFFNESS / zoom / picture.trust[plane])
            u[plane] = cv2.idct(spectrum)
    full = cv2.merge([*u, *[np.full_like(u[0], planes[0, 0, 3])] * (4 - count)])
    if zoom > 1:  # or a level edge would keep a ledge, one of the picture's pixels wide
        full = cv2.GaussianBlur(full, (0, 0), 0.2 * zoom)
    rgba = cv2.transform(full[margin * zoom :, margin * zoom :][: height * zoom, : width * zoom], FROM_PLANES).clip(
        0, 255
    )
    return np.minimum(rgba, rgba[..., 3:]).round().astype(np.uint8), zoom


def _padded(rgba: Array, margin: int) -> Array:
    """With a margin, and then to a size that the cosine transform is quick at."""
    page = commonest_on_rim(rgba)
    for _ in range(4 if margin else 0):
        beyond = np.where(_runs_off(rgba, page)[:, None], rgba[0], page)
        rgba = np.rot90(np.concatenate([[beyond] * margin, rgba]))
    below, beside = (2 * cv2.getOptimalDFTSize((side + 1) // 2) - side for side in rgba.shape[:2])
    return cv2.copyMakeBorder(rgba, 0, below, 0, beside, cv2.BORDER_REPLICATE)


def _runs_off(rgba: Array, page: Array) -> Array:
    """Where a shape is cut by the top of the page, and so goes on. Beyond one that only touches it lies the page."""
    top = np.ascontiguousarray(rgba[:2])
    flat = cv2.morphologyEx(top, cv2.MORPH_GRADIENT, np.ones((3, 5), np.uint8))[:1].max(axis=2) <= FLAT
    solid = flat & (np.abs(top[:1].astype(int) - page).max(axis=2) > FLAT)
    return cv2.dilate(solid.astype(np.uint8), np.ones((1, 11), np.uint8))[0] > 0


def _axis(side: int, zoom: int, blur: float) -> Axis:
    """Averaging `zoom` pixels into one folds frequency 2·j·side ± k onto k, with the sign (−1)ʲ."""
    k = np.arange(side * zoom)
    angle, turns = np.pi * k / len(k), (k + side) // (2 * side)
    folded = np.abs(k - 2 * side * turns)
    response = np.sinc(k / (2 * side)) / np.sinc(k / (2 * len(k))) * np.exp(-((blur * zoom * angle) ** 2) / 2)
    response *= (folded < side) * (-1.0) ** turns / math.sqrt(zoom)
    return Axis(folded % side, response, 2 - 2 * np.cos(angle) + CONFINING / zoom**2 / 2)


@kernel
def _solve(spectrum: Array, seen: Array, down: Axis, across: Axis, stiffness: float) -> None:
    """Turn the pull's spectrum into u's. With the Laplacian L, the camera A and v = pull / L, by Woodbury's identity:

    u = v + L⁻¹Aᵀ · (seen − A·v) / (stiffness + A·L⁻¹·Aᵀ), where the divisor is diagonal.
    """
    missing, divisors = seen.astype(np.float64), np.full(seen.shape, stiffness)
    for finishing in (False, True):
        for i in range(spectrum.shape[0]):
            for j in range(spectrum.shape[1]):
                y, x, response = down.folded[i], across.folded[j], down.response[i] * across.response[j]
                ease = 1 / (down.laplacian[i] + across.laplacian[j])
                if finishing:
                    spectrum[i, j] = ease * (spectrum[i, j] + response * missing[y, x] / divisors[y, x])
                else:
                    missing[y, x] -= response * ease * spectrum[i, j]
                    divisors[y, x] += response * response * ease


@kernel
def _confine(u: Array, excess: Array, pull: Array, weight: float, to_planes: Array, from_planes: Array) -> None:
    """With g = u + excess, and c the nearest premultiplied colour:  excess = g − c  and  pull = weight·(c − excess)."""
    planes, height, width = u.shape
    for y in range(height):
        for x in range(width):
            luma, blue, red = u[0, y, x] + excess[0, y, x], u[1, y, x] + excess[1, y, x], u[2, y, x] + excess[2, y, x]
            g, alpha = (luma, blue, red), 255.0
            if planes == 4:
                wanted = u[3, y, x] + excess[3, y, x]
                alpha = min(max(wanted * from_planes[3, 3], 0.0), 255.0)
                excess[3, y, x] = wanted - alpha * to_planes[3, 3]
                pull[3, y, x] = weight * (wanted - 2 * excess[3, y, x])
            excess[0, y, x] = excess[1, y, x] = excess[2, y, x] = 0.0
            for channel in range(3):
                level = from_planes[channel, 0] * luma + from_planes[channel, 1] * blue + from_planes[channel, 2] * red
                for c in range(3):
                    excess[c, y, x] += to_planes[c, channel] * (level - min(max(level, 0.0), alpha))
            for c in range(3):
                pull[c, y, x] = weight * (g[c] - 2 * excess[c, y, x])


@kernel
def _shrink(u: Array, slack: Array, pull: Array, threshold: float) -> None:
    """With g = ∇u + slack:  slack = g · min((threshold / |g|)^(1 + CONCAVITY), 1)  and  pull += ∇ᵀ(g − 2·slack)."""
    planes, height, width = u.shape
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
