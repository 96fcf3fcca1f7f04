"""Give regions the picture's few colours: broad regions set them, and narrow ones, which blur has faded, adopt them."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.merge import pool_borders
from vectorark.recover.picture import NOISY, TO_PLANES, Picture
from vectorark.tracing.pieces import joined
from vectorark.tracing.segment import Regions

CLEAR, OPAQUE = 6, 245  # alpha beyond these is none, or full
MOST_FADED = 0.45  # the least share of its colour's contrast that a hairline shows


def with_palette(regions: Regions, picture: Picture, zoom: int) -> Regions:
    """Neighbours that come to share a colour become one region."""
    labels, colours, areas, borders = regions
    perimeters, around = np.full(len(areas), 1e-9), np.zeros_like(colours)
    for side in range(2):
        np.add.at(perimeters, borders[:, side], borders[:, 2])
        np.add.at(around, borders[:, side], borders[:, 2:3] * colours[borders[:, 1 - side]])
    widths = np.minimum(2 * areas / perimeters, areas) / zoom
    shown = np.clip(widths / (2.0 + 2.0 * picture.blur), MOST_FADED, 1.0)
    noise = min(picture.noise / NOISY, 2)
    slack = 2.0 + 1.5 * noise + (10.0 + 16.0 * noise) / np.maximum(widths, 1.0)
    to_planes = (np.sqrt(picture.trust)[:, None] * TO_PLANES).T
    order = np.argsort(-areas * widths**2, kind="stable")
    leaders = _leaders(colours @ to_planes, around / perimeters[:, None] @ to_planes, shown, slack, order)
    parents = joined(len(areas), borders[leaders[borders[:, 0]] == leaders[borders[:, 1]], :2].astype(int, order="C"))
    kept, numbers = np.unique(parents, return_inverse=True)
    borders = pool_borders(parents, borders)
    borders[:, :2] = numbers[borders[:, :2]]
    return Regions(
        numbers.astype(np.int32)[labels], _settled(colours[leaders[kept]]), np.bincount(numbers, areas), borders
    )


def _settled(colours: Array) -> Array:
    alpha = colours[:, 3:]
    return np.where(alpha < CLEAR, 0, np.where(alpha > OPAQUE, colours * 255 / alpha.clip(1), colours)).clip(0, 255)


@inner
def _mismatch(colour: Array, around: Array, entry: Array, shown: float) -> float:
    """The squared distance from `colour` to `entry` as it may look: faded towards `around`, to the share `shown`."""
    along = span = 1e-9
    for c in range(4):
        along, span = along + (colour[c] - around[c]) * (entry[c] - around[c]), span + (entry[c] - around[c]) ** 2
    share = min(max(along / span, shown), 1 + (1 - shown) / 4)
    total = 0.002 * (1 - share) ** 2 * span  # of two that fit, the nearer wins
    for c in range(4):
        total += (around[c] + share * (entry[c] - around[c]) - colour[c]) ** 2
    return total


@kernel
def _leaders(colours: Array, around: Array, shown: Array, slack: Array, order: Array) -> Array:
    """For each region, the one whose colour it takes. None takes a colour that would hide it in its surroundings."""
    leaders, palette, size = np.empty(len(order), np.int64), np.empty(len(order), np.int64), 0
    for region in order:
        contrast = _mismatch(colours[region], around[region], around[region], 1.0)
        leaders[region], least = region, min(slack[region] ** 2, max(contrast / 4, 4.0))
        for entry in palette[:size]:
            mismatch = _mismatch(colours[region], around[region], colours[entry], shown[region])
            if mismatch < least:
                leaders[region], least = entry, mismatch
        if leaders[region] == region:
            palette[size] = region
            size += 1
    return leaders
