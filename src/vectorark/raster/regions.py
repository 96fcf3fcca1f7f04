"""Divide a picture into regions of one colour, from its pixels alone."""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.merge import SAME_COLOUR, merge_regions, root
from vectorark.raster.pixels import contrast, packed
from vectorark.raster.sharpen import sharpened

HAIRLINE_PIECE = 12  # pixels


def find_regions(rgb: Array) -> Array:
    """Each pixel's region, as (height, width) int32 counted from 0."""
    height, width = rgb.shape[:2]
    starts, colours = find_runs(sharpened(packed(rgb)))
    parents, areas, borders = join_runs(starts, colours, width)
    merge_regions(parents, areas, borders)
    labels, areas = number_regions(starts, parents, areas)
    _bridge_corners(labels, areas, starts, width)
    return labels.reshape(height, width)


@kernel
def find_runs(pixels: Array) -> tuple[Array, Array]:
    """The stretches of a row that have nearly one colour: their first pixels, then the pixel count; their colours."""
    height, width = pixels.shape
    starts, colours, count = np.empty(pixels.size + 1, np.int32), np.empty(pixels.size, np.uint32), 0
    for y in range(height):
        row = pixels[y]
        colour = row[0]
        starts[count], colours[count] = y * width, colour
        count += 1
        for x in range(1, width):
            if row[x] != colour and 3 * contrast(row[x], colour) > SAME_COLOUR:
                colour = row[x]
                starts[count], colours[count] = y * width + x, colour
                count += 1
    starts[count] = pixels.size
    return starts[: count + 1], colours[:count]


@kernel
def join_runs(starts: Array, colours: Array, width: int) -> tuple[Array, Array, Array]:
    """Join touching runs of nearly one colour. Returns the forest, areas and borders that `merge_regions` takes.

    A group is compared by the colour of its root, not of its nearest run, so it cannot creep along a fading line.
    """
    runs = len(colours)
    parents, areas = np.empty(runs, np.int32), np.empty(runs, np.int32)
    borders, count, first = np.empty((5 * runs, 4), np.int32), 0, 0
    for run in range(runs):
        start, end = starts[run], starts[run + 1]
        parents[run], areas[run] = run, end - start
        if start % width:
            count = _add_border(borders, count, run, run - 1, 1, colours)
        # The pixels above, and those at the corners: a slanted hairline hangs together by its corners alone.
        left, right = start - width - (start % width > 0), end - width + (end % width > 0)
        while starts[first + 1] <= left:
            first += 1
        above = first
        while start >= width and starts[above] < right:
            a, b = root(parents, above), root(parents, run)
            overlap = min(end, starts[above + 1] + width) - max(start, starts[above] + width)
            if a != b and 2 * contrast(colours[a], colours[b]) <= SAME_COLOUR:
                larger, smaller = (a, b) if areas[a] >= areas[b] else (b, a)
                parents[smaller] = larger
                areas[larger] += areas[smaller]
            elif a != b and (overlap > 0 or max(areas[a], areas[b]) < HAIRLINE_PIECE):
                count = _add_border(borders, count, run, above, max(overlap, 1), colours)
            above += 1
    return parents, areas, borders[:count]


@kernel
def _add_border(borders: Array, count: int, a: int, b: int, length: int, colours: Array) -> int:
    borders[count, 0], borders[count, 1] = a, b
    borders[count, 2], borders[count, 3] = length, length * contrast(colours[a], colours[b])
    return count + 1


@kernel
def number_regions(starts: Array, parents: Array, areas: Array) -> tuple[Array, Array]:
    """Number the roots in reading order. Returns each pixel's number, and each number's area."""
    labels, numbers, count = np.empty(starts[-1], np.int32), np.full(len(parents), -1, np.int32), 0
    numbered_areas = np.empty_like(areas)
    for run in range(len(parents)):
        region = root(parents, run)
        if numbers[region] < 0:
            numbers[region], numbered_areas[count] = count, areas[region]
            count += 1
        labels[starts[run] : starts[run + 1]] = numbers[region]
    return labels, numbered_areas[:count]


@kernel
def _bridge_corners(labels: Array, areas: Array, starts: Array, width: int) -> None:
    """Where a region hangs together by a corner, give it a pixel of its larger neighbour: VTracer drops lone pixels."""
    for run in range(len(starts) - 1):
        start = np.int64(starts[run])
        if start > width and start % width:
            for end, beside in ((start, start - 1), (start - 1, start)):
                region, other = labels[end], labels[beside]
                if labels[beside - width] == region != labels[end - width] and areas[region] < areas[other]:
                    labels[beside] = region
