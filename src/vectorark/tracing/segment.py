"""Divide a sharp picture into regions that are each worth a shape.

Pieces of nearly one colour are merged wherever the squared error that this adds is less than the price of keeping
them apart: so much for a shape, and so much for each pixel of boundary (Mumford and Shah's energy).
"""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.merge import pool_borders, root
from vectorark.raster.pixels import packed
from vectorark.raster.regions import find_runs, join_runs, number_regions
from vectorark.raster.sharpen import sharpened
from vectorark.recover.picture import NOISY, TO_PLANES, Picture

MAX_REGIONS, MAX_BOUNDARY = 3000, 240_000  # prices rise until a picture is within both
SOFT_PRICE = 12.0  # times the price, for a boundary that only cuts a gradient in two
HAIRLINE, FAINT = 1.25, 22.0  # a narrower region, with less contrast, is a renderer's seam or ringing


class Prices(NamedTuple):
    shape: float
    boundary: float
    blend_width: float  # a narrower region, in a blend of its neighbours' colours, is only their soft edge


class Regions(NamedTuple):
    labels: Array  # (height, width) int32
    colours: Array  # (regions, 4) premultiplied RGBA, float
    areas: Array
    borders: Array  # rows of (region, region, length, summed contrast)


def segment(rgba: Array, picture: Picture, zoom: int) -> Regions:
    height, width = rgba.shape[:2]
    starts, colours = find_runs(sharpened(packed(rgba)))
    parents, areas, borders = join_runs(starts, colours, width)
    to_planes = np.sqrt(picture.trust)[:, None] * TO_PLANES
    sums = _sums(parents, np.diff(starts), colours.view(np.uint8).reshape(-1, 4) @ to_planes.T)
    noise = min(picture.noise / NOISY, 3)
    prices = Prices((4000 + 6000 * noise) * zoom, (40 + 160 * noise) * zoom, (1.4 + 0.5 * picture.blur) * zoom**0.6)
    level, limit = 1 / 64, 1 / (1 + noise)
    while True:
        borders = _merge(parents, areas, sums, borders, prices, level)
        regions = np.count_nonzero(parents == np.arange(len(parents)))
        if level >= 1 and regions <= MAX_REGIONS * limit and borders[:, 2].sum() <= MAX_BOUNDARY * limit:
            break
        level *= 4 if level < 1 else 1.5
    labels, numbered_areas = number_regions(starts, parents, areas)
    numbers, roots = labels[starts[:-1]], np.flatnonzero(parents == np.arange(len(parents)))
    means = np.empty((regions, 4))
    means[numbers[roots]] = sums[roots] / areas[roots, None] @ np.linalg.inv(to_planes).T
    borders[:, :2] = numbers[borders[:, :2]]
    return Regions(labels.reshape(height, width), means.clip(0, 255), numbered_areas, borders)


@kernel
def _sums(parents: Array, lengths: Array, colours: Array) -> Array:
    sums = np.zeros((len(parents), 4))
    for run in range(len(parents)):
        for c in range(4):
            sums[root(parents, run), c] += lengths[run] * colours[run, c]
    return sums


@inner
def _dot(sums: Array, areas: Array, a: int, b: int, origin: int) -> float:
    """Of two regions' mean colours, each taken from a third's."""
    total = 0.0
    for c in range(4):
        base = sums[origin, c] / areas[origin]
        total += (sums[a, c] / areas[a] - base) * (sums[b, c] / areas[b] - base)
    return total


@inner
def _is_blend(sums: Array, areas: Array, region: int, a: int, b: int, faint: float) -> bool:
    """Whether the region's colour is near the line between a's and b's."""
    span, along = _dot(sums, areas, b, b, a), _dot(sums, areas, region, b, a)
    t = min(max(along / (span + 1e-9), 0.0), 1.0)
    off = _dot(sums, areas, region, region, a) - 2 * t * along + t * t * span
    return off < (0.2 * math.sqrt(span) + faint) ** 2


@inner
def _worth(sums: Array, areas: Array, border: Array, prices: Prices) -> float:
    """The error that merging across a border would add, over the price of the border."""
    a, b, length, contrast = border[0], border[1], border[2], border[3]
    apart = _dot(sums, areas, a, a, b)
    softness = max(1 - 1.5 * contrast / length / (math.sqrt(apart) + 1e-9), 0.0)
    price = prices.shape + prices.boundary * length * (1 + SOFT_PRICE * softness)
    return apart / (1 / areas[a] + 1 / areas[b]) / price


@kernel
def _merge(parents: Array, areas: Array, sums: Array, borders: Array, prices: Prices, level: float) -> Array:
    """In rounds, each region joins its best larger neighbour if their border is worth less than `level`."""
    count = len(parents)
    perimeters, grown = np.empty(count, np.int64), np.empty(count, np.bool_)
    longest, lengths = np.empty((count, 2), np.int64), np.empty((count, 2), np.int64)
    target, least = np.empty(count, np.int64), np.empty(count)
    merging = True
    while merging:
        borders, merging = pool_borders(parents, borders), False
        for i in range(len(borders)):
            for r in (borders[i, 0], borders[i, 1]):
                perimeters[r], grown[r], least[r], lengths[r, 0], lengths[r, 1] = 0, False, level, 0, 0
        for i in range(len(borders)):
            worth, length = _worth(sums, areas, borders[i], prices), borders[i, 2]
            for side in range(2):
                r, other = borders[i, side], borders[i, 1 - side]
                perimeters[r] += length
                if worth < least[r]:
                    least[r], target[r] = worth, other
                if length > lengths[r, 0]:
                    longest[r, 1] = longest[r, 0] if lengths[r, 0] else other
                    lengths[r, 1], lengths[r, 0], longest[r, 0] = lengths[r, 0], length, other
                elif length > lengths[r, 1]:
                    lengths[r, 1], longest[r, 1] = length, other
        for i in range(len(borders)):
            for r in (borders[i, 0], borders[i, 1]):
                if grown[r] or parents[r] != r:
                    continue
                other, width = target[r] if least[r] < level else -1, 2 * areas[r] / perimeters[r]
                if other < 0 and level >= 0.25 and width < prices.blend_width:
                    a, b = longest[r, 0], longest[r, 1]
                    if _is_blend(sums, areas, r, a, b, FAINT if width < HAIRLINE else 0.0):
                        other = a if _dot(sums, areas, r, r, a) <= _dot(sums, areas, r, r, b) else b
                        if parents[other] == other:  # its colour is no evidence of the neighbour's
                            for c in range(4):
                                sums[r, c] = sums[other, c] / areas[other] * areas[r]
                elif other >= 0 and areas[r] > areas[other]:
                    other = -1
                if other >= 0 and parents[other] == other:
                    parents[r], grown[other], merging = other, True, True
                    areas[other] += areas[r]
                    for c in range(4):
                        sums[other, c] += sums[r, c]
    return borders
