"""Settle each opaque colour on the level that its own pixels show most often."""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.cells import Cells
from vectorark.recover.stack import Stack, sort_layers

_REACH = 10  # levels of 255
_SHARE = 0.15  # of the pixels within reach
_EXACT = 0.95  # of them are at their modes in a picture without noise
_CLIPPED = 3  # levels that JPEG may move black or white by


def settle_colours(cells: Cells, stack: Stack, rgba: Array) -> None:
    """Noise is clipped at 0 and 255 and blur has long tails, so a mean is never quite black or white. A mode is."""
    inks = stack.inks.reshape(-1, 4)[:, :3]
    levels = (255 * inks).round().astype(np.int64)
    counts = _count_levels(cells, stack, rgba, levels)
    clear = counts.max(axis=2) > np.maximum(_SHARE * counts.sum(axis=2), 4)
    levels += clear * (counts.argmax(axis=2) - _REACH)
    if counts.max(axis=2).sum() < _EXACT * counts.sum():
        levels[levels <= _CLIPPED], levels[levels >= 255 - _CLIPPED] = 0, 255
    opaque = stack.inks[..., 3].ravel() == 1
    inks[opaque] = levels[opaque] / 255


@kernel
def _count_levels(cells: Cells, stack: Stack, rgba: Array, levels: Array) -> Array:
    """For each fill and stroke and each channel, a histogram about `levels` of the pixels where it alone shows."""
    shown = np.full(len(cells.weights), -1)
    for cell in range(len(shown)):
        sort_layers(cells, stack.heights, cell)
        for layer in range(cells.starts[cell], cells.starts[cell + 1]):
            for part in range(2):
                opacity = cells.covers[layer, part] * stack.inks[cells.shapes[layer], part, 3]
                if opacity > 0:
                    shown[cell] = 2 * cells.shapes[layer] + part if opacity == 1 else -1
    counts = np.zeros((len(levels), 3, 2 * _REACH + 1), np.int64)
    for y in range(len(rgba)):
        for x in range(len(rgba)):
            ink = shown[cells.labels[y, x]]
            if ink < 0:
                continue
            for channel in range(3):
                offset = rgba[y, x, channel] - levels[ink, channel]
                if abs(offset) <= _REACH:
                    counts[ink, channel, offset + _REACH] += 1
    return counts
