"""Merge away the regions that blur, noise and anti-aliasing leave behind.

Regions form a forest: `parents` leads to each one's root, where `areas` holds its size. A border is a row of
(region, region, length, contrast summed along it). Contrast is taken at the border, not between mean colours, so a
line that fades as it thins stays one region.
"""

import numpy as np

from vectorark.kernels import Array, kernel

SAME_COLOUR = 14  # a border with less contrast is no edge
SLIGHT_CONTRAST = 60  # what a sliver needs, or a tick across a thin line, whose colour wavers under blur
SLIVER_WIDTH = 2.0
TICK_LENGTH = 8
SPECK_AREA = 6
SPECK_WEIGHT = 2400  # contrast × area


@kernel
def root(parents: Array, region: int) -> int:
    while parents[region] != region:
        parents[region] = parents[parents[region]]
        region = parents[region]
    return region


@kernel
def merge_regions(parents: Array, areas: Array, borders: Array) -> None:
    """In rounds, let each region that cannot stand apart join its most alike neighbour, if that is larger.

    A region that has grown waits for the next round, when its borders have been measured again. Otherwise the faint
    tip of a line could carry the whole line into the page.
    """
    regions = len(parents)
    nearest, faintest, perimeters = np.empty(regions, np.int32), np.empty(regions), np.empty(regions, np.int32)
    grown = np.empty(regions, np.bool_)
    merging = True
    while merging:
        borders = pool_borders(parents, borders)
        for border in range(len(borders)):
            for region in (borders[border, 0], borders[border, 1]):
                faintest[region], perimeters[region], grown[region] = np.inf, 0, False
        for border in range(len(borders)):
            mean = borders[border, 3] / borders[border, 2]
            for side in range(2):
                region = borders[border, side]
                perimeters[region] += borders[border, 2]
                if mean < faintest[region]:
                    faintest[region], nearest[region] = mean, borders[border, 1 - side]
        merging = False
        for border in range(len(borders)):
            for side in range(2):
                region, other = borders[border, side], borders[border, 1 - side]
                free = parents[region] == region and parents[other] == other and not grown[region]
                faint = faintest[region] < _needed(areas[region], perimeters[region], borders[border, 2])
                if free and faint and nearest[region] == other and areas[region] <= areas[other]:
                    parents[region], grown[other], merging = other, True, True
                    areas[other] += areas[region]


@kernel
def _needed(area: int, perimeter: int, length: int) -> float:
    """The contrast at which a region stands apart across a border. A band's width is about 2·area / perimeter."""
    if area < SPECK_AREA:
        return np.inf
    slight = 2 * area < SLIVER_WIDTH * perimeter or length <= TICK_LENGTH
    return max(SLIGHT_CONTRAST if slight else SAME_COLOUR, SPECK_WEIGHT / area)


@kernel
def pool_borders(parents: Array, borders: Array) -> Array:
    """One border for each pair of roots, found through an open-addressed hash table."""
    pooled, count = np.zeros((len(borders), 4), np.int32), 0
    slots = np.full(2 * len(borders) + 1, -1, np.int32)
    for border in range(len(borders)):
        a, b = root(parents, borders[border, 0]), root(parents, borders[border, 1])
        if a == b:
            continue
        a, b = min(a, b), max(a, b)
        slot = (a * 2654435761 + b * 40503) % len(slots)
        while slots[slot] >= 0 and (pooled[slots[slot], 0] != a or pooled[slots[slot], 1] != b):
            slot = (slot + 1) % len(slots)
        if slots[slot] < 0:
            slots[slot], pooled[count, 0], pooled[count, 1] = count, a, b
            count += 1
        pooled[slots[slot], 2] += borders[border, 2]
        pooled[slots[slot], 3] += borders[border, 3]
    return pooled[:count]
