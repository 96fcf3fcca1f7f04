"""Cut gradients and soft shadows along their lines of equal colour. Merging alone leaves their bands ragged."""

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.picture import NOISY, Picture
from vectorark.tracing.pieces import borders_of, joined, pieces_of
from vectorark.tracing.segment import Regions

SOFT = 0.35  # a boundary only cuts a gradient if its pixels differ by less than this share of its regions' difference
LEAST_AREA = 400  # pixels
MOST_GRADIENTS, MOST_BANDS = 24, 48
LEAST_STEP = 10.0  # levels between two bands
CALM = 30  # levels; a pixel whose neighbours span more is at an edge, and says nothing of the gradient
SLACK = 1.5  # times the error, and the number of pieces, that a gradient had before


def with_smooth_bands(regions: Regions, rgba: Array, picture: Picture, zoom: int) -> Regions:
    """Regions that soft boundaries join make up a gradient. Each of its pixels takes the nearest of their colours."""
    labels, colours, areas, _ = regions
    gradients = _gradients(labels, colours, rgba, SOFT / zoom)
    sizes = np.bincount(gradients, areas) * (np.bincount(gradients) > 1)
    numbers, sigma = labels.copy(), zoom * (1.5 + 1.5 * min(picture.noise / NOISY, 3))
    for gradient in np.argsort(-sizes, kind="stable")[:MOST_GRADIENTS]:
        if sizes[gradient] > LEAST_AREA * zoom**2:
            inside = (gradients == gradient)[labels]
            x, y, width, height = cv2.boundingRect(inside.view(np.uint8))
            box = np.s_[y : y + height, x : x + width]
            _recut(numbers[box], inside[box], rgba[box], np.flatnonzero(gradients == gradient), regions, sigma)
    changed = np.isin(gradients, gradients[labels[numbers != labels]])
    if not changed.any():
        return regions
    labels = pieces_of(numbers)
    sources = np.empty(labels.max() + 1, int)
    sources[labels] = numbers
    # Any other region stays whole, though it may hang together by corners alone.
    _, firsts, renumbered = np.unique(
        np.where(changed[sources], -1 - np.arange(len(sources)), sources), return_index=True, return_inverse=True
    )
    labels = renumbered.astype(np.int32)[labels]
    return Regions(labels, colours[sources[firsts]], np.bincount(labels.ravel()), borders_of(labels, rgba))


def _recut(numbers: Array, inside: Array, rgba: Array, members: Array, regions: Regions, sigma: float) -> None:
    """Change `numbers`, unless that makes the gradient much less true or less simple, as it would a photograph."""
    colours = regions.colours
    bands = _distinct(members[np.argsort(-regions.areas[members], kind="stable")], colours)
    spread = cv2.morphologyEx(rgba, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    calm = inside & (cv2.inRange(spread, (0,) * 4, (CALM,) * 4) > 0)
    if len(bands) > MOST_BANDS or calm.sum() < inside.sum() / 2:
        return
    weights = np.where(calm, 1, 1e-3 * inside).astype(np.float32)
    sums, totals = (cv2.GaussianBlur(image, (0, 0), sigma)[inside] for image in (rgba * weights[..., None], weights))
    recut = np.full_like(numbers, -1)
    recut[inside] = bands[_nearest(sums / totals[:, None], colours[bands])]
    before, after = (np.square(colours[cut[calm]] - rgba[calm]).sum() for cut in (numbers, recut))
    if after < SLACK * before and len(np.unique(pieces_of(recut)[inside])) <= SLACK * len(members) + 4:
        numbers[inside] = recut[inside]


def _distinct(members: Array, colours: Array) -> Array:
    bands: list[int] = []
    while len(members) and len(bands) <= MOST_BANDS:
        bands.append(members[0])
        members = members[np.linalg.norm(colours[members] - colours[members[0]], axis=1) >= LEAST_STEP]
    return np.array(bands)


@kernel
def _nearest(pixels: Array, colours: Array) -> Array:
    nearest = np.zeros(len(pixels), np.int32)
    for i in range(len(pixels)):
        least = np.inf
        for k in range(len(colours)):
            square = 0.0
            for c in range(4):
                square += (pixels[i, c] - colours[k, c]) ** 2
            if square < least:
                nearest[i], least = k, square
    return nearest


def _gradients(labels: Array, colours: Array, rgba: Array, soft: float) -> Array:
    """For each region, one that stands for all that soft boundaries join it to."""
    a, b, length, contrast = borders_of(labels, rgba).T
    is_soft = (contrast < soft * length * np.abs(colours[a] - colours[b]).sum(axis=1)) & (length > 3)
    return joined(len(colours), np.column_stack([a, b])[is_soft])
