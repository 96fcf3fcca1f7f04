"""Measure what has happened to a picture of flat colours: blur, noise, or the lack of anti-aliasing."""

import math

import cv2
import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.pixels import contrast, packed

STRONG_EDGE = 40.0  # in planes' units
TAIL = 0.015  # of an edge's steepest step; a smaller step is no longer part of it
SHARP_VARIANCE = 1 / 6  # of the steps across an edge that is only anti-aliased
LEAST_BLUR = 0.35  # anti-aliasing alone can measure this much
SPREAD = 2.0  # one blur gives a median σ of less than this times that of the sharpest tenth of edges
CALM = 24  # levels; the most that noise spans in three pixels by three
LEAST_NOISE, MOST_NOISE = 0.15, 8.0
RESTLESS = 0.97  # a picture with so large a share of edges is all noise


def edge_blur(planes: Array, first: int, second: int) -> float:
    """The σ of a Gaussian blur in two of the planes, from the median variance of the steps across edges."""
    across = _edge_variances(planes, first, second), _edge_variances(cv2.transpose(planes), first, second)
    variances = np.concatenate(across)
    if not len(variances):
        return 0.0
    sharpest, usual = np.sqrt((np.percentile(variances, (10, 50)) - SHARP_VARIANCE).clip(0))
    sigma = float(min(usual, SPREAD * sharpest))  # shadows and glows are soft in a sharp picture too
    return sigma if sigma > LEAST_BLUR else 0.0


@kernel
def _edge_variances(p: Array, first: int, second: int) -> Array:
    """For each place where a row crosses a strong edge at 45° or more, the variance along the edge's normal."""
    height, width = p.shape[:2]
    variances, n = np.empty(height * width // 2 + 1), 0
    for y in range(1, height - 1):
        for x in range(1, width - 2):
            u, v = p[y, x + 1, first] - p[y, x, first], p[y, x + 1, second] - p[y, x, second]
            if u * u + v * v < 9:
                continue
            peak = math.sqrt(u * u + v * v)
            way = first, second, u / peak, v / peak
            if _change(p, y, x - 1, y, x, way) >= peak * 0.999 or _change(p, y, x + 1, y, x + 2, way) > peak * 1.001:
                continue
            total, moment, square, down = peak, 0.0, 0.0, 0.0
            for side in (-1, 1):
                at, last = x + side, peak
                while 0 <= at < width - 1:
                    step = _change(p, y, at, y, at + 1, way)
                    if not TAIL * peak < step < last * 1.1:
                        break
                    total, moment, square = total + step, moment + step * (at - x), square + step * (at - x) ** 2
                    at, last = at + side, step
            for at in (x, x + 1):
                down += _change(p, y - 1, at, y + 1, at, way)
            slope = down / (_change(p, y, x - 1, y, x + 1, way) + _change(p, y, x, y, x + 2, way) + 1e-6)
            if total > STRONG_EDGE and abs(slope) <= 1.05 and n < len(variances):
                variances[n] = (square / total - (moment / total) ** 2 - 1 / 12) / (1 + slope * slope) + 1 / 12
                n += 1
    return variances[:n]


@inner
def _change(p: Array, y0: int, x0: int, y1: int, x1: int, way: tuple[int, int, float, float]) -> float:
    first, second, u, v = way
    return (p[y1, x1, first] - p[y0, x0, first]) * u + (p[y1, x1, second] - p[y0, x0, second]) * v


def noise_level(pixels: Array) -> float:
    """The mean departure from the local median, in calm places near edges: that is where lossy formats ring."""
    square = np.ones((3, 3), np.uint8)
    spread = _largest(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, square))
    edges = (spread > CALM).astype(np.uint8)
    near = cv2.dilate(edges, square, iterations=5) > cv2.dilate(edges, square)
    if edges.mean() > RESTLESS and min(edges.shape) > 128:
        return MOST_NOISE
    if near.sum() < 50:
        near = edges == 0
    departures = _largest(cv2.absdiff(pixels, cv2.medianBlur(pixels, 5)))[near]
    level = float(np.minimum(departures, MOST_NOISE).mean()) if (departures > 0).sum() > 0.1 * len(departures) else 0.0
    return level if level > LEAST_NOISE else 0.0


def _largest(channels: Array) -> Array:
    red, green, blue, alpha = cv2.split(channels)
    return cv2.max(cv2.max(red, green), cv2.max(blue, alpha))


def is_jagged(pixels: Array) -> bool:
    """Whether slanted edges are staircases of whole pixels."""
    edges, blends, stairs = _count_steps(packed(pixels))
    return blends < 0.05 * edges and stairs > max(0.1 * edges, 16)


@kernel
def _count_steps(p: Array) -> tuple[int, int, int]:
    """Along rows: strong changes, those beside another, and those that lie one pixel from the last row's."""
    edges = blends = stairs = 0
    for y in range(1, p.shape[0]):
        for x in range(2, p.shape[1] - 1):
            if p[y, x] != p[y, x - 1] and contrast(p[y, x], p[y, x - 1]) > STRONG_EDGE:
                edges += 1
                blends += p[y, x - 2] != p[y, x - 1] and p[y, x - 2] != p[y, x]
                blends += p[y, x + 1] != p[y, x] and p[y, x + 1] != p[y, x - 1]
                stairs += p[y - 1, x] == p[y - 1, x - 1] and p[y - 1, x - 2] != p[y - 1, x + 1]
    return edges, blends, stairs
