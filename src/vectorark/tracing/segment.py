"""Divide a sharp picture into regions that are each worth a shape."""

from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.merge import root
from vectorark.raster.pixels import packed
from vectorark.raster.regions import find_runs, join_runs, number_regions
from vectorark.raster.sharpen import sharpened
from vectorark.recover.picture import NOISY, TO_PLANES, Picture
from vectorark.tracing.merging import Prices, merge_pieces
from vectorark.tracing.pieces import NEIGHBOURS
from vectorark.tracing.rim import commonest_on_rim

MAX_REGIONS, MAX_BOUNDARY = 6000, 600_000  # prices rise until a picture is within both; noise lowers them
FINE_ROOM = 4  # times both, for fine print: its letters are worth the same, and would all go at once


class Regions(NamedTuple):
    labels: Array  # (height, width) int32
    colours: Array  # (regions, 4) premultiplied RGBA, float
    areas: Array
    borders: Array  # rows of (region, region, length, summed contrast)


def segment(rgba: Array, picture: Picture, zoom: int) -> Regions:
    height, width = rgba.shape[:2]
    page = commonest_on_rim(rgba)
    sharp = sharpened(np.pad(packed(rgba), 1, constant_values=page.view(np.uint32)))[1:-1, 1:-1].copy()
    starts, colours = find_runs(sharp)
    parents, areas, borders = join_runs(starts, colours, width)
    to_planes = np.sqrt(picture.trust)[:, None] * TO_PLANES
    sums = _sums(parents, np.diff(starts), colours.view(np.uint8).reshape(-1, 4) @ to_planes.T)
    page_planes, noise = to_planes @ page, min(picture.noise / NOISY, 3)
    soft = (1.4 + 0.5 * picture.blur) * zoom**0.9
    blends = soft, soft * (2 if picture.blur else 1), 0.05 + 0.12 * min(noise + zoom - 1, 1)
    prices = Prices((4000 + 6000 * noise) * zoom**1.5, (40 + 160 * noise) * zoom, *blends)
    level, limit = 1 / 64, FINE_ROOM if picture.fine else 1 / (1 + 2 * noise)
    while True:
        borders = merge_pieces(parents, areas, sums, borders, page_planes, prices, level)
        regions = int(np.count_nonzero(parents == np.arange(len(parents))))
        if level >= 1 and regions <= MAX_REGIONS * limit and borders[:, 2].sum() <= MAX_BOUNDARY * limit:
            break
        level *= 4 if level < 1 else 1.5
    labels, numbered_areas = number_regions(starts, parents, areas)
    borders[:, :2] = labels[starts[borders[:, :2]]]
    labels = labels.reshape(height, width)
    inner_colours = _inner_colours(sharp.view(np.uint8).reshape(rgba.shape), labels, _depths(labels) / zoom, regions)
    return Regions(labels, inner_colours, numbered_areas, borders)


def _depths(labels: Array) -> Array:
    """Each pixel's distance from the nearest that touches another region."""
    inside = np.ones(labels.shape, np.uint8)
    for before, after in NEIGHBOURS:
        same = labels[before] == labels[after]
        inside[before] &= same
        inside[after] &= same
    return cv2.distanceTransform(inside, cv2.DIST_L2, 3)


@kernel
def _inner_colours(rgba: Array, labels: Array, depths: Array, regions: int) -> Array:
    """Mean colours that lean on each region's broadest parts, where blur has faded it least."""
    colours, weights = np.zeros((regions, 4)), np.zeros((regions, 1))
    for y in range(labels.shape[0]):
        for x in range(labels.shape[1]):
            weight = (0.3 + min(depths[y, x], 3.0)) ** 4
            weights[labels[y, x], 0] += weight
            for c in range(4):
                colours[labels[y, x], c] += weight * rgba[y, x, c]
    return colours / weights


@kernel
def _sums(parents: Array, lengths: Array, colours: Array) -> Array:
    sums = np.zeros((len(parents), 4))
    for run in range(len(parents)):
        for c in range(4):
            sums[root(parents, run), c] += lengths[run] * colours[run, c]
    return sums
