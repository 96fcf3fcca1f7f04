"""Merge pieces of a picture wherever the squared error that this adds is less than the price of keeping them apart.

The price is so much for a shape, and so much for each pixel of boundary (Mumford and Shah's energy). Regions form a
forest, as in `vectorark.raster.merge`; `sums` holds each one's total colour.
"""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.raster.merge import pool_borders

SOFT_PRICE = 12.0  # times the price, for a boundary that only cuts a gradient in two
HAIRLINE, FAINT = 1.25, 22.0  # a narrower region, with less contrast, is a renderer's seam or ringing
SPECK_AREA, SPECK_ERROR = 5, 70_000  # the tip of a fine wedge breaks up into regions that are less than both
OVERSHOOT = 0.12  # of an edge's contrast; resizing and sharpening leave a rim this far beyond either colour
SEAM = 0.26  # two shapes that only meet let up to a quarter of the page through
WAVERING = 0.1  # a thin line's colour wavers, so the difference between two parts of it counts this little

SURVEY = np.dtype(
    [(name, "i8") for name in ("perimeter", "grown", "best", "first", "second")]
    + [(name, "f8") for name in ("width", "least", "first_length", "second_length")]
)


class Prices(NamedTuple):
    shape: float
    boundary: float
    blend_width: float  # a narrower region, in a blend of its neighbours' colours, is only their soft edge
    halo_width: float  # likewise, if its colour is nearly that of one of them
    blend_slack: float  # how far it may be from a blend, as a share of their contrast


@inner
def _apart(sums: Array, areas: Array, a: int, b: int) -> float:
    """The squared distance between two regions' mean colours."""
    total = 0.0
    for c in range(4):
        total += (sums[a, c] / areas[a] - sums[b, c] / areas[b]) ** 2
    return total


@inner
def _off_blend(sums: Array, areas: Array, region: int, a: int, b: int, page: Array, leak: float) -> float:
    """How far the region's colour is from any between a's and b's, through which the share `leak` of the page shows."""
    span = along = off = 0.0
    for c in range(4):
        colour = (sums[region, c] / areas[region] - leak * page[c]) / (1 - leak) - sums[a, c] / areas[a]
        way = sums[b, c] / areas[b] - sums[a, c] / areas[a]
        span, along, off = span + way * way, along + colour * way, off + colour * colour
    t = min(max(along / (span + 1e-9), -OVERSHOOT), 1 + OVERSHOOT)
    return math.sqrt(abs(off - 2 * t * along + t * t * span))


@inner
def _worth(sums: Array, areas: Array, border: Array, prices: Prices) -> float:
    """The error that merging across a border would add, over the price of the border."""
    a, b, length, contrast = border[0], border[1], border[2], border[3]
    apart = _apart(sums, areas, a, b)
    softness = max(1 - 1.5 * contrast / length / (math.sqrt(apart) + 1e-9), 0.0)
    price = prices.shape + prices.boundary * length * (1 + SOFT_PRICE * softness)
    return apart / (1 / areas[a] + 1 / areas[b]) / price


@inner
def _survey(survey: Array, areas: Array, sums: Array, borders: Array, prices: Prices, level: float) -> None:
    """For each region: its width, its best neighbour worth less than `level`, and two broad ones that it lies along."""
    for i in range(len(borders)):
        for r in (borders[i, 0], borders[i, 1]):
            row = survey[r]
            row.perimeter, row.grown, row.least, row.best, row.first_length, row.second_length = 0, 0, level, -1, 0, 0
    for i in range(len(borders)):
        for r in (borders[i, 0], borders[i, 1]):
            survey[r].perimeter += borders[i, 2]
            survey[r].width = 2 * areas[r] / survey[r].perimeter
    for i in range(len(borders)):
        worth = _worth(sums, areas, borders[i], prices)
        if max(survey[borders[i, 0]].width, survey[borders[i, 1]].width) < prices.blend_width:
            worth *= WAVERING
        for side in range(2):
            row, other = survey[borders[i, side]], borders[i, 1 - side]
            if worth < row.least:
                row.least, row.best = worth, other
            length = borders[i, 2] * (1.0 if survey[other].width >= prices.blend_width else 0.01)
            if length > row.first_length:
                row.second = row.first if row.first_length >= 1 else other
                row.second_length, row.first_length, row.first = row.first_length, length, other
            elif length > max(row.second_length, 0.99):
                row.second_length, row.second = length, other


@inner
def _absorber(survey: Array, areas: Array, sums: Array, region: int, page: Array, prices: Prices) -> int:
    """The neighbour that a narrow region is only the soft edge of, or a seam beside; −1 if it is a line of its own."""
    a, b, hairline = survey[region].first, survey[region].second, survey[region].width < HAIRLINE
    nearer = a if _apart(sums, areas, region, a) <= _apart(sums, areas, region, b) else b
    if survey[region].width >= prices.blend_width:
        return nearer if _apart(sums, areas, region, nearer) < OVERSHOOT**2 * _apart(sums, areas, a, b) else -1
    slack = prices.blend_slack * math.sqrt(_apart(sums, areas, a, b)) + FAINT * hairline
    if areas[region] < SPECK_AREA:
        slack = max(slack, math.sqrt(SPECK_ERROR / areas[region]))
    for step in range(5 if hairline else 1):
        if _off_blend(sums, areas, region, a, b, page, SEAM * step / 4) < slack:
            return nearer
    return -1


@kernel
def merge_pieces(
    parents: Array, areas: Array, sums: Array, borders: Array, page: Array, prices: Prices, level: float
) -> Array:
    """In rounds, each region joins its best neighbour if that is larger. One that has grown waits a round."""
    survey, merged = np.empty(len(parents), SURVEY), len(borders)
    while merged > len(borders) // 300:  # in a noisy picture, the last few are not worth a round
        borders, merged = pool_borders(parents, borders), 0
        _survey(survey, areas, sums, borders, prices, level)
        for i in range(len(borders)):
            for r in (borders[i, 0], borders[i, 1]):
                if survey[r].grown or parents[r] != r:
                    continue
                other = survey[r].best
                if other >= 0 and areas[r] > areas[other]:
                    continue
                source = int(r)  # of the colour that is added: a soft edge says nothing of its neighbour's
                if other < 0 and level >= 0.25 and survey[r].width < prices.halo_width:
                    other = source = _absorber(survey, areas, sums, r, page, prices)
                if other >= 0 and parents[other] == other:
                    for c in range(4):
                        sums[other, c] += sums[source, c] / areas[source] * areas[r]
                    parents[r], survey[other].grown, merged = other, 1, merged + 1
                    areas[other] += areas[r]
    return pool_borders(parents, borders)
